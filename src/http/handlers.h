/* The handlers of the routes; request.h says what one must do. */
#ifndef PLACER_HTTP_HANDLERS_H
#define PLACER_HTTP_HANDLERS_H

#include "http/request.h"

/* handle_jobs.c */
void handle_submit(struct request *request);
void handle_list(struct request *request);
void handle_job(struct request *request);
void handle_instance(struct request *request);
void handle_cancel(struct request *request);
void handle_delete(struct request *request);

/* handle_events.c */
void handle_events(struct request *request);

/* handle_solve.c */
void handle_solve(struct request *request);
void handle_evaluate(struct request *request);
void handle_validate(struct request *request);

/* handle_batch.c */
void handle_batch(struct request *request);

/* handle_site.c */
void handle_health(struct request *request);
void handle_readiness(struct request *request);
void handle_metrics(struct request *request);
void handle_description(struct request *request);
void handle_asset(struct request *request);

#endif
