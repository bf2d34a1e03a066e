/* Usage: bench_claim URL
 *
 * Prints the median milliseconds of one claim, commit included, from a PostgreSQL store that holds
 * 100 queued jobs, and then 100,000. The store must be empty. */
#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 100, CLAIMS = 301 };

static void apply(struct store *store, struct store_request *requests)
{
    store_apply(store, requests);
    for (struct store_request *request = requests; request; request = request->next) {
        if (request->reply.outcome != STORE_DONE || request->reply.count != 1) {
            fprintf(stderr, "a request failed: %s\n", store_status(store)->failure);
            exit(EXIT_FAILURE);
        }
        store_reply_release(&request->reply);
    }
}

static void enqueue(struct store *store, size_t count)
{
    static unsigned long serial;
    static const char body[1400];
    static char ids[BATCH][JOB_ID_SIZE];
    static struct store_request requests[BATCH];
    for (size_t i = 0; i < count; i++) {
        serial++;
        snprintf(ids[i], JOB_ID_SIZE, "%032lx", serial * 0x9e3779b97f4a7c15);
        requests[i] = (struct store_request){.next = i + 1 < count ? &requests[i + 1] : NULL,
                                             .action = STORE_INSERT,
                                             .id = ids[i],
                                             .owner = "",
                                             .lane = LANE_LONG,
                                             .priority = (int64_t)(serial % 5),
                                             .body = body,
                                             .body_length = sizeof body,
                                             .deadline_ms = STORE_NO_DEADLINE};
    }
    apply(store, requests);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_claim_ms(struct store *store)
{
    double times[CLAIMS];
    for (size_t i = 0; i < CLAIMS; i++) {
        struct store_request claim = {
            .action = STORE_CLAIM, .lane = LANE_LONG, .limit = 1, .priority = INT64_MIN};
        double start = now_ms();
        apply(store, &claim);
        times[i] = now_ms() - start;
        enqueue(store, 1);
    }
    qsort(times, CLAIMS, sizeof *times, compare);
    return times[CLAIMS / 2];
}

int main(int count, char **arguments)
{
    char error[STORE_ERROR_SIZE] = "usage: bench_claim URL";
    struct store_config config = {.url = arguments[count - 1], .queue_limit = 1000000};
    struct store *store = count == 2 ? store_open(&config, error) : NULL;
    if (!store) {
        fprintf(stderr, "%s\n", error);
        return EXIT_FAILURE;
    }
    enqueue(store, BATCH);
    printf("%.3f\n", median_claim_ms(store));
    for (size_t queued = BATCH; queued < 100000; queued += BATCH)
        enqueue(store, BATCH);
    printf("%.3f\n", median_claim_ms(store));
    store_close(store);
    return EXIT_SUCCESS;
}
