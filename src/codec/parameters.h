/* Flags and query parameters, as changes to an instance's JSON form. */
#ifndef CODEC_PARAMETERS_H
#define CODEC_PARAMETERS_H

#include "codec/codec.h"

#include <jansson.h>

/* Lays `base` under the object `document` and the other parameters over it. */
void parameters_apply(const struct codec_input *input, const struct codec_limits *limits,
                      json_t *document, struct codec_error *error);

/* Applies `replicas`, `prices`, `split` and `occupies`. For JSON, parameters_apply has done so; a
 * table's columns may name the processors, so they must be read first. */
void parameters_amend_chain(const struct codec_input *input, json_t *document,
                            struct codec_error *error);

/* '.' or ',' as `decimal` says, else 0. */
char parameters_decimal_mark(const struct codec_input *input);

/* Whether the body is a sample, for the services that `base` gives. */
bool parameters_name_a_sample(const struct codec_input *input);

#endif
