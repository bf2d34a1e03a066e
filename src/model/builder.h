/* What the files that turn a draft into a model share. A faulty value is reported and replaced by a
 * harmless one, so that the faults after it are found too. */
#ifndef PLACER_MODEL_BUILDER_H
#define PLACER_MODEL_BUILDER_H

#include "model/instance.h"

enum { MOST_WHOLE = 1000 * 1000 * 1000 };

struct builder {
    placer_instance *instance;
    const struct draft *draft;
    struct arena *arena;
    struct faults *faults;
    long suggestion_effort;
    int *last_follower; /* For each service, the last one seen to name it in `after`. */
};

/* False, with a fault, if the value is out of range. */
bool builder_check(struct builder *builder, struct pointer where, enum field_type range,
                   double value);

/* Checks the numbers given, fills in the rest, and stores them all in `owner` and in `out`. */
void builder_read(struct builder *builder, const char *list, int index,
                  const struct field_table *table, unsigned given, const double *numbers,
                  double *out, void *owner);

/* The place of a service's, a processor's or a quota's name; -1, with a fault, if it is unknown. */
int builder_resolve(struct builder *builder, const struct names *names, const char *name,
                    struct pointer where);

/* Adds a fault unless service i was given this number. `why` ends the message. */
void builder_require(struct builder *builder, int i, placer_service_field field, const char *why);

/* Builds the quotas, the sample, and what prices and remote calls add to the services. */
void build_web_services(struct builder *builder);

/* Like builder_resolve(), but an unknown name goes to `faults`. */
int builder_look_up(struct builder *builder, const struct names *names, const char *name,
                    struct pointer where, struct faults *faults);

#endif
