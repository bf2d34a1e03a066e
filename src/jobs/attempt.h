/* Runs the jobs that this node holds, and stores what comes of them. */
#ifndef JOBS_ATTEMPT_H
#define JOBS_ATTEMPT_H

#include "jobs/attempt_list.h"

struct attempt *attempt_new(struct jobs *jobs);
/* For one that was never started. Accepts NULL. */
void attempt_discard(struct attempt *attempt);
void attempt_start(struct attempt *attempt, const struct job *job);
/* Starts a claimed job, taking the row's texts. If memory ran out, its lease is left to lapse. */
bool attempt_resume(struct jobs *jobs, struct store_row *row, enum lane lane, bool holds_slot);
void attempts_stop(struct jobs *jobs, const char *id);
/* Asks the store whether the job is still wanted. */
void attempts_check(struct jobs *jobs, const char *id);
/* Saves better plans, renews leases and offers held results again. */
void attempts_tick(struct jobs *jobs);
void attempts_drain(struct jobs *jobs);
/* Counts and logs a job that has just ended. */
void note_ended(struct jobs *jobs, const struct job *job);

#endif
