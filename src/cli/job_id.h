/* From what was typed to a job's whole id. */
#ifndef CLI_JOB_ID_H
#define CLI_JOB_ID_H

#include "cli/client.h"

/* Sets `*id`, to free, unless it reports that the operand could mean several jobs. An operand that
 * matches none is passed on as it is, for the daemon to refuse. */
enum outcome job_id_resolve(struct client *client, char **id);

#endif
