/* Shares the rows of a large lattice among threads.
 *
 * Each thread takes a strip of every band for a batch of some dozens of rows. A cell depends on
 * cells a shift away, so a strip starts wider than its share and narrows as it goes: the overlap is
 * worked out twice, and threads need meet only between batches. */
#include "solve/latency/lattice.h"

#include <sched.h>
#include <stdlib.h>
enum {
    LEAST_CELLS = 1000000,
    LEAST_STRIP = 128,
    LEAST_BATCH = 4,
    MOST_BATCH = 128,
    MOST_STRIPS = 16
};

struct span {
    int low, high;
};

struct job {
    struct lattice *lattice;
    int first, end;
    bool keep;
    int batch_rows, batches;
    double *scratch; /* Two rows where batches meet, then three rows' worth for each thread. */
    atomic_int next, done;
    atomic_bool stopped;
};

int strips_worth_cutting(const struct lattice *lattice)
{
    if (lattice->cells < LEAST_CELLS)
        return 1;
    int by_width = (int)(lattice->cells / (size_t)lattice->node->count / LEAST_STRIP);
    return int_max(int_min(int_min(lattice->threads, MOST_STRIPS), by_width), 1);
}

static double *scratch_row(const struct job *job, int k)
{
    return job->scratch + (size_t)k * 2 * (size_t)job->lattice->widest;
}

static struct lines as_row(const struct job *job, double *cells, int t)
{
    return (struct lines){cells, cells + job->lattice->rows[t].width};
}

static bool is_stored(const struct job *job, int t)
{
    return job->keep || job->lattice->rows[t].starts_block;
}

/* Where all threads find row t, if it is stored or is the last that `batch` works out. */
static struct lines shared_row(const struct job *job, int t, int batch)
{
    if (is_stored(job, t))
        return lattice_lines(job->lattice, t, job->lattice->rows[t].from);
    return as_row(job, scratch_row(job, batch % 2), t);
}

/* A whole number of the row's groups. */
static struct span share_of(const struct lattice *lattice, int t, int strip)
{
    int low = lattice_first_cell(lattice, t);
    int groups = (lattice->node->steps[t].high - low + GROUP) / GROUP;
    return (struct span){low + groups * strip / lattice->strips * GROUP,
                         low + groups * (strip + 1) / lattice->strips * GROUP - 1};
}

static void publish(const struct job *job, int t, int strip, struct lines own, struct lines shared)
{
    const struct row *row = &job->lattice->rows[t];
    struct span share = share_of(job->lattice, t, strip);
    int first = strip == 0 ? 0 : share.low - row->from;
    int end = strip == job->lattice->strips - 1 ? row->width : share.high + 1 - row->from;
    memcpy(shared.least + first, own.least + first, (size_t)(end - first) * sizeof(double));
    memcpy(shared.most + first, own.most + first, (size_t)(end - first) * sizeof(double));
}

static void find_needs(const struct lattice *lattice, int first, int end, int strip,
                       struct span *needs)
{
    struct span need = share_of(lattice, first, strip);
    for (int t = first; t < end; t++) {
        struct span share = share_of(lattice, t, strip);
        need = (struct span){int_min(need.low, share.low), int_max(need.high, share.high)};
        needs[t - first] = need;
        need.low += int_min(lattice->node->steps[t].shift, 0);
        need.high += int_max(lattice->node->steps[t].shift, 0);
    }
}

static bool run_strip(const struct job *job, int thread, int batch, int strip)
{
    const struct lattice *lattice = job->lattice;
    int end = job->end - batch * job->batch_rows,
        first = int_max(end - job->batch_rows, job->first);
    struct span needs[MOST_BATCH];
    find_needs(lattice, first, end, strip, needs);
    uint16_t *choices = (uint16_t *)scratch_row(job, 2 + 3 * thread + 2);
    struct lines next = shared_row(job, end, batch + 1);
    uint64_t work = 0;
    for (int t = end - 1; t >= first; t--) {
        struct lines own = as_row(job, scratch_row(job, 2 + 3 * thread + t % 2), t);
        struct span need = needs[t - first], share = share_of(lattice, t, strip);
        work += lattice_solve_cells(lattice, t, need.low, need.high, own, next, choices);
        int group = (share.low - lattice_first_cell(lattice, t)) / GROUP;
        memcpy(lattice->choices + lattice->rows[t].choices_at + group, choices + group,
               (size_t)(share.high + 1 - share.low) / GROUP * sizeof *choices);
        if (t == first || is_stored(job, t))
            publish(job, t, strip, own, shared_row(job, t, batch));
        next = own;
    }
    return search_spend(lattice->slots->search, work);
}

/* Strips are claimed in order, so whatever a thread waits for is already in a running thread. */
static void run_strips(void *context, int thread)
{
    struct job *job = context;
    int strips = job->lattice->strips;
    for (int k = job->next++; k < job->batches * strips; k = job->next++) {
        while (job->done < k - k % strips && !job->stopped)
            sched_yield();
        if (job->stopped || !run_strip(job, thread, k / strips, k % strips)) {
            job->stopped = true;
            return;
        }
        job->done++;
    }
}

/* Long enough to make meetings rare, and short enough to keep the overlap to a twentieth or so. */
static int batch_rows(const struct lattice *lattice, int first, int end)
{
    double shifts = 1, cells = 0;
    for (int t = first; t < end; t++) {
        shifts += abs(lattice->node->steps[t].shift);
        cells += lattice->rows[t].width;
    }
    return (int)smaller(larger(cells / shifts / 8 / lattice->strips, LEAST_BATCH), MOST_BATCH);
}

bool strips_solve(struct lattice *lattice, int first, int end, bool keep)
{
    struct search *search = lattice->slots->search;
    struct job job = {.lattice = lattice,
                      .first = first,
                      .end = end,
                      .keep = keep,
                      .batch_rows = batch_rows(lattice, first, end)};
    job.batches = (end - first + job.batch_rows - 1) / job.batch_rows;
    job.scratch = lattice_scratch(lattice, &lattice->strip_memory,
                                  (size_t)(2 + 3 * lattice->strips) * 2 * (size_t)lattice->widest);
    if (!job.scratch)
        return false;
    search_in_parallel(search, lattice->strips, run_strips, &job);
    return !job.stopped;
}
