/* Each service has a home processor, and only the few that are split enter the matrix, which is as
 * small as the number of rows with a multiplier. A pivot moves the multipliers along a
 * line. On the way services change home, each change flattening the gain, and the step ends where
 * the gain stops. */
#include "solve/period/simplex.h"

#include "solve/period/room.h"
#include "util/random.h"

#define LEAST_PIVOT 1e-11
#define SHARE_TOLERANCE 1e-7
#define TIE_BREAK 1e-8 /* Spread over the costs, so that steps of length 0 cannot cycle. */

bool simplex_init(struct simplex *simplex, struct scope *scope, int n, int rows, const double *drop,
                  const double *log_size)
{
    int m = scope->search->model->m;
    *simplex = (struct simplex){scope, n, m, rows, drop, .log_size = log_size};
    ALLOCATE(scope, simplex->matrix, rows * rows);
    ALLOCATE(scope, simplex->swaps, rows);
    ALLOCATE(scope, simplex->vector, rows);
    ALLOCATE(scope, simplex->rate, cell(n, m, 0));
    ALLOCATE(scope, simplex->entry_drop, m + 1);
    ALLOCATE(scope, simplex->entry_size, m + 1);
    ALLOCATE(scope, simplex->home_rate, n);
    ALLOCATE(scope, simplex->urgency, n);
    ALLOCATE(scope, simplex->heap, n);
    return !scope->failed;
}

struct basis *basis_new(const struct simplex *simplex)
{
    size_t n = (size_t)simplex->n;
    size_t m = (size_t)simplex->m;
    size_t rows = (size_t)simplex->most_rows;
    size_t bytes = sizeof(struct basis) + rows * (sizeof(struct row) + sizeof(struct share)) +
                   (rows * n + n * m + 2 * m) * sizeof(double) + 2 * n * sizeof(int) + n * m;
    struct basis *basis = scope_alloc(simplex->scope, bytes, 1);
    if (!basis)
        return NULL;
    basis->weight = (double *)(basis + 1);
    basis->row = (struct row *)(basis->weight + rows * n);
    basis->share = (struct share *)(basis->row + rows);
    basis->reduced = (double *)(basis->share + rows);
    basis->least_drop = basis->reduced + n * m;
    basis->most_drop = basis->least_drop + m;
    basis->home = (int *)(basis->most_drop + m);
    basis->shares = basis->home + n;
    basis->allow = (unsigned char *)(basis->shares + n);
    return basis;
}

void basis_copy(const struct simplex *simplex, struct basis *to, const struct basis *from)
{
    const unsigned char *end = from->allow + cell(simplex->n, simplex->m, 0);
    to->rows = from->rows;
    to->settled = from->settled;
    memcpy(to->weight, from->weight, cell(simplex->n, from->rows, 0) * sizeof(double));
    memcpy(to->row, from->row, (size_t)(end - (const unsigned char *)from->row));
}

/* Moves the service's home to its cheapest place. False if it has none. */
static bool go_to_cheapest(const struct simplex *simplex, struct basis *basis, int i)
{
    int n = simplex->n;
    double least = INFINITY;
    for (int u = 0; u < simplex->m; u++) {
        if (basis->reduced[cell(n, u, i)] < least) {
            least = basis->reduced[cell(n, u, i)];
            basis->home[i] = u;
        }
    }
    for (int u = 0; least < INFINITY && u < simplex->m; u++)
        basis->reduced[cell(n, u, i)] -= least;
    return least < INFINITY;
}

void basis_start(const struct simplex *simplex, struct basis *basis)
{
    int n = simplex->n;
    uint64_t random = 0;
    for (size_t at = 0; at < cell(n, simplex->m, 0); at++)
        basis->reduced[at] = basis->allow[at] ? random_unit(&random) * TIE_BREAK / n : INFINITY;
    for (int i = 0; i < n; i++) {
        basis->shares[i] = 0;
        basis->weight[i] = 0;
        go_to_cheapest(simplex, basis, i);
    }
    basis->rows = 1;
    basis->row[0] = (struct row){.kind = ROW_START, .limit = 1, .give = 1, .multiplier = 1};
}

bool basis_forbid(const struct simplex *simplex, struct basis *basis, int i, int u)
{
    int n = simplex->n;
    basis->allow[cell(n, u, i)] = false;
    if (basis->home[i] != u || !basis->shares[i])
        basis->reduced[cell(n, u, i)] = INFINITY;
    if (!basis->shares[i])
        return basis->home[i] != u || go_to_cheapest(simplex, basis, i);
    bool has_place = false;
    for (int v = 0; v < simplex->m; v++)
        has_place |= basis->allow[cell(n, v, i)];
    return has_place;
}

/* The first processor on which the row's weights count. */
static int first_weighted(const struct row *row)
{
    return row->kind == ROW_AFTER ? 0 : row->u;
}

static double entry(const struct simplex *simplex, const struct basis *basis, int r, int i, int u)
{
    const struct row *row = &basis->row[r];
    if (u > row->u)
        return 0;
    if (u >= first_weighted(row))
        return basis->weight[cell(simplex->n, r, i)];
    return row->slope * simplex->drop[i] +
           (simplex->log_size ? row->size_slope * simplex->log_size[i] : 0);
}

/* Row r of the matrix: its entry for z, then what each share changes. */
static void write_matrix_row(const struct simplex *simplex, const struct basis *basis, int r,
                             double *out)
{
    out[0] = -basis->row[r].give;
    for (int k = 1; k < basis->rows; k++) {
        struct share share = basis->share[k - 1];
        out[k] = entry(simplex, basis, r, share.i, share.u) -
                 entry(simplex, basis, r, share.i, basis->home[share.i]);
    }
}

static void swap_numbers(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

/* Gaussian elimination in place, with the largest pivot of each column. */
static bool factor(double *matrix, int *swaps, int size)
{
    for (int k = 0; k < size; k++) {
        int best = k;
        for (int r = k + 1; r < size; r++) {
            if (fabs(matrix[r * size + k]) > fabs(matrix[best * size + k]))
                best = r;
        }
        swaps[k] = best;
        for (int c = 0; best != k && c < size; c++)
            swap_numbers(&matrix[k * size + c], &matrix[best * size + c]);
        const double *restrict top = &matrix[k * size];
        if (!(fabs(top[k]) > 1e-14))
            return false;
        double inverse = 1 / top[k];
        for (int r = k + 1; r < size; r++) {
            double *restrict row = &matrix[r * size];
            if (row[k] == 0)
                continue;
            double multiple = row[k] *= inverse;
            for (int c = k + 1; c < size; c++)
                row[c] -= multiple * top[c];
        }
    }
    return true;
}

static void solve_columns(const double *matrix, const int *swaps, int size, double *x)
{
    for (int k = 0; k < size; k++)
        swap_numbers(&x[k], &x[swaps[k]]);
    for (int c = 0; c < size; c++) {
        double known = x[c];
        for (int r = c + 1; r < size; r++)
            x[r] -= matrix[r * size + c] * known;
    }
    for (int c = size - 1; c >= 0; c--) {
        double known = x[c] /= matrix[c * size + c];
        for (int r = 0; r < c; r++)
            x[r] -= matrix[r * size + c] * known;
    }
}

static void solve_rows(const double *matrix, const int *swaps, int size, double *x)
{
    for (int r = 0; r < size; r++) {
        double known = x[r] /= matrix[r * size + r];
        for (int c = r + 1; c < size; c++)
            x[c] -= matrix[r * size + c] * known;
    }
    for (int r = size - 1; r >= 0; r--) {
        double known = x[r];
        for (int c = 0; c < r; c++)
            x[c] -= matrix[r * size + c] * known;
    }
    for (int k = size - 1; k >= 0; k--)
        swap_numbers(&x[k], &x[swaps[k]]);
}

/* For each processor, the sum over the services whose home is an earlier one. */
static void sum_before(const struct simplex *simplex, const struct basis *basis, const double *term,
                       double *sum)
{
    memset(sum, 0, ((size_t)simplex->m + 1) * sizeof *sum);
    for (int i = 0; i < simplex->n; i++)
        sum[basis->home[i] + 1] += term[i];
    for (int u = 0; u < simplex->m; u++)
        sum[u + 1] += sum[u];
}

bool simplex_solve_basis(struct simplex *simplex, struct basis *basis)
{
    int n = simplex->n;
    int rows = basis->rows;
    sum_before(simplex, basis, simplex->drop, simplex->entry_drop);
    if (simplex->log_size)
        sum_before(simplex, basis, simplex->log_size, simplex->entry_size);

    /* A list of services for each home, threaded through the idle heap. */
    struct heap_entry *next = simplex->heap;
    int *first = simplex->swaps;
    memset(first, -1, (size_t)simplex->m * sizeof *first);
    for (int i = 0; i < n; i++) {
        next[i].index = first[basis->home[i]];
        first[basis->home[i]] = i;
    }
    for (int r = 0; r < rows; r++) {
        const struct row *row = &basis->row[r];
        double left = row->limit - row->slope * simplex->entry_drop[row->u] -
                      row->size_slope * simplex->entry_size[row->u];
        for (int u = first_weighted(row); u <= row->u; u++) {
            for (int i = first[u]; i >= 0; i = next[i].index)
                left -= basis->weight[cell(n, r, i)];
        }
        simplex->vector[r] = left;
        write_matrix_row(simplex, basis, r, &simplex->matrix[r * rows]);
    }
    if (!factor(simplex->matrix, simplex->swaps, rows))
        return false;
    solve_columns(simplex->matrix, simplex->swaps, rows, simplex->vector);
    simplex->z = simplex->vector[0];
    for (int k = 1; k < rows; k++)
        basis->share[k - 1].amount = simplex->vector[k];
    return isfinite(simplex->z);
}

static void add_multiple(double *restrict sum, double times, const double *restrict term, int n)
{
    for (int i = 0; i < n; i++)
        sum[i] += times * term[i];
}

static void combine_size_slopes(struct simplex *simplex, const struct basis *basis,
                                const double *multiple, int rows)
{
    double slope = 0;
    for (int u = simplex->m - 2; u >= 0; u--) {
        for (int r = 0; r < rows; r++)
            slope += basis->row[r].u == u + 1 ? multiple[r] * basis->row[r].size_slope : 0;
        add_multiple(&simplex->rate[cell(simplex->n, u, 0)], slope, simplex->log_size, simplex->n);
    }
}

/* What each placing adds to the rows, each taken `multiple[r]` times. */
static void combine_rows(struct simplex *simplex, const struct basis *basis, const double *multiple,
                         int rows)
{
    int n = simplex->n;
    const double *restrict drop = simplex->drop;
    double *later_slope = simplex->entry_drop;
    memset(later_slope, 0, ((size_t)simplex->m + 1) * sizeof *later_slope);
    for (int r = 0; r < rows; r++)
        later_slope[basis->row[r].u] += multiple[r] * basis->row[r].slope;
    double slope = 0;
    for (int u = simplex->m - 1; u >= 0; u--) {
        double *restrict rate = &simplex->rate[cell(n, u, 0)];
        for (int i = 0; i < n; i++)
            rate[i] = slope * drop[i];
        slope += later_slope[u];
    }
    if (simplex->log_size)
        combine_size_slopes(simplex, basis, multiple, rows);
    for (int r = 0; r < rows; r++) {
        for (int u = first_weighted(&basis->row[r]); u <= basis->row[r].u; u++)
            add_multiple(&simplex->rate[cell(n, u, 0)], multiple[r], &basis->weight[cell(n, r, 0)],
                         n);
    }
}

/* Lists the services that would change home within a step of `longest`, soonest on top. */
static int list_breakpoints(struct simplex *simplex, const struct basis *basis, double longest)
{
    int n = simplex->n;
    double *restrict home_rate = simplex->home_rate;
    double *restrict urgency = simplex->urgency;
    for (int i = 0; i < n; i++) {
        home_rate[i] = simplex->rate[cell(n, basis->home[i], i)] - LEAST_PIVOT;
        urgency[i] = 0;
    }
    for (int u = 0; u < simplex->m; u++) {
        const double *restrict rate = &simplex->rate[cell(n, u, 0)];
        const double *restrict reduced = &basis->reduced[cell(n, u, 0)];
        for (int i = 0; i < n; i++)
            urgency[i] = larger((home_rate[i] - rate[i]) / (fabs(reduced[i]) + 1e-18), urgency[i]);
    }
    int count = 0;
    for (int i = 0; i < n; i++) {
        if (urgency[i] > 1 / longest)
            simplex->heap[count++] = (struct heap_entry){1 / urgency[i], {i}};
    }
    heap_build(simplex->heap, count);
    return count;
}

/* The place that first becomes as cheap as the service's home, and at which step; or -1. */
static int next_home(const struct simplex *simplex, const struct basis *basis, int i, double *step)
{
    int n = simplex->n;
    size_t home = cell(n, basis->home[i], i);
    int found = -1;
    *step = INFINITY;
    for (int u = 0; u < simplex->m; u++) {
        double closing = simplex->rate[home] - simplex->rate[cell(n, u, i)];
        double apart = basis->reduced[cell(n, u, i)] - basis->reduced[home];
        if (closing > LEAST_PIVOT && apart < *step * closing) {
            *step = apart / closing;
            found = u;
        }
    }
    return found;
}

static void move_multipliers(struct simplex *simplex, struct basis *basis, double step)
{
    int n = simplex->n;
    for (int r = 0; r < basis->rows; r++)
        basis->row[r].multiplier = larger(0, basis->row[r].multiplier + step * simplex->vector[r]);
    double *restrict home_cost = simplex->home_rate;
    for (int i = 0; i < n; i++) {
        size_t home = cell(n, basis->home[i], i);
        home_cost[i] = basis->reduced[home] + step * simplex->rate[home];
    }
    for (int u = 0; u < simplex->m; u++) {
        const double *restrict rate = &simplex->rate[cell(n, u, 0)];
        double *restrict reduced = &basis->reduced[cell(n, u, 0)];
        for (int i = 0; i < n; i++)
            reduced[i] = reduced[i] + step * rate[i] - home_cost[i];
    }
}

static void drop_row(const struct simplex *simplex, struct basis *basis, int r)
{
    int n = simplex->n;
    int last = --basis->rows;
    basis->row[r] = basis->row[last];
    memmove(&basis->weight[cell(n, r, 0)], &basis->weight[cell(n, last, 0)], n * sizeof(double));
}

/* Moves the multipliers along simplex->vector, which at first gains `gain` for each unit of step.
 * There are two shares fewer than rows, until a share enters or a row leaves. */
static enum pivot take_step(struct simplex *simplex, struct basis *basis, double gain)
{
    int n = simplex->n;
    double longest = INFINITY;
    int leaving = -1;
    for (int r = 0; r < basis->rows; r++) {
        double fall = -simplex->vector[r];
        if (fall > LEAST_PIVOT && basis->row[r].multiplier < longest * fall) {
            longest = basis->row[r].multiplier / fall;
            leaving = r;
        }
    }
    combine_rows(simplex, basis, simplex->vector, basis->rows);
    struct heap_entry *heap = simplex->heap;
    for (int count = list_breakpoints(simplex, basis, longest); count > 0;) {
        int i = heap[0].index;
        double step = 0;
        int u = next_home(simplex, basis, i, &step);
        if (u >= 0 && step < longest) {
            gain -= simplex->rate[cell(n, basis->home[i], i)] - simplex->rate[cell(n, u, i)];
            if (gain <= 0 || basis->shares[i]) {
                move_multipliers(simplex, basis, larger(step, 0));
                basis->reduced[cell(n, u, i)] = INFINITY;
                basis->share[basis->rows - 2] = (struct share){i, u, 0};
                basis->shares[i]++;
                return PIVOT_DONE;
            }
            basis->home[i] = u;
            u = next_home(simplex, basis, i, &heap[0].key);
        }
        if (u < 0 || step >= longest || heap[0].key >= longest)
            heap[0] = heap[--count];
        heap_sift_down(heap, count, 0);
    }
    if (leaving < 0)
        return PIVOT_FAILED;
    move_multipliers(simplex, basis, longest);
    drop_row(simplex, basis, leaving);
    return PIVOT_DONE;
}

enum pivot simplex_add_row(struct simplex *simplex, struct basis *basis, double excess)
{
    int rows = basis->rows;
    write_matrix_row(simplex, basis, rows, simplex->vector);
    solve_rows(simplex->matrix, simplex->swaps, rows, simplex->vector);
    for (int r = 0; r < rows; r++)
        simplex->vector[r] = -simplex->vector[r];
    simplex->vector[rows] = 1;
    basis->row[basis->rows++].multiplier = 0;
    return take_step(simplex, basis, excess);
}

struct fault {
    int share;    /* Whose service it concerns, or -1. */
    bool at_home; /* It is the service's home that must go, not that share. */
    double amount;
    double urgency;
};

static void consider(struct fault *worst, struct fault fault, bool allowed)
{
    fault.urgency = allowed ? -fault.amount : 1e30;
    if (fault.urgency > worst->urgency)
        *worst = fault;
}

static struct fault worst_share(struct simplex *simplex, const struct basis *basis)
{
    int n = simplex->n;
    double *at_home = simplex->home_rate;
    for (int k = 0; k < basis->rows - 1; k++)
        at_home[basis->share[k].i] = 1;
    for (int k = 0; k < basis->rows - 1; k++)
        at_home[basis->share[k].i] -= basis->share[k].amount;
    struct fault worst = {.share = -1, .urgency = SHARE_TOLERANCE};
    for (int k = 0; k < basis->rows - 1; k++) {
        int i = basis->share[k].i;
        consider(&worst, (struct fault){k, false, basis->share[k].amount, 0},
                 basis->allow[cell(n, basis->share[k].u, i)]);
        consider(&worst, (struct fault){k, true, at_home[i], 0},
                 basis->allow[cell(n, basis->home[i], i)]);
    }
    return worst;
}

enum pivot simplex_mend_shares(struct simplex *simplex, struct basis *basis)
{
    struct fault fault = worst_share(simplex, basis);
    if (fault.share < 0)
        return PIVOT_NOT_NEEDED;
    int n = simplex->n;
    int i = basis->share[fault.share].i;
    int gone = fault.at_home ? basis->home[i] : basis->share[fault.share].u;
    bool allowed = basis->allow[cell(n, gone, i)];
    /* Make the place that goes dearer than the service's others or, if it is forbidden but still
     * wanted, cheaper. */
    double dearer = fault.amount < 0 ? 1 : -1;
    simplex->vector[0] = 0;
    for (int k = 0; k < basis->rows - 1; k++) {
        double change = fault.at_home ? -(basis->share[k].i == i) : k == fault.share;
        simplex->vector[k + 1] = dearer * change;
    }
    solve_rows(simplex->matrix, simplex->swaps, basis->rows, simplex->vector);
    if (fault.at_home) {
        basis->home[i] = basis->share[fault.share].u;
        basis->reduced[cell(n, basis->home[i], i)] = 0;
    }
    basis->reduced[cell(n, gone, i)] = allowed ? 0 : INFINITY;
    basis->share[fault.share] = basis->share[basis->rows - 2];
    basis->shares[i]--;
    enum pivot outcome = take_step(simplex, basis, fabs(fault.amount));
    bool stranded = !basis->shares[i] && !basis->allow[cell(n, basis->home[i], i)];
    if (outcome == PIVOT_DONE && stranded)
        basis_forbid(simplex, basis, i, basis->home[i]);
    return outcome;
}

double simplex_certify(struct simplex *simplex, const struct basis *basis)
{
    int n = simplex->n;
    double excess = 0;
    double size = 0;
    double slopes = 0;
    double size_slopes = 0;
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        simplex->vector[r] = row->multiplier;
        excess -= row->multiplier * row->limit;
        /* The weights of `after` can cancel in a sum, and none is above 1. */
        size += row->multiplier * (fabs(row->limit) + (row->kind == ROW_AFTER));
        size_slopes += row->multiplier * fabs(row->size_slope);
        slopes += row->multiplier * fabs(row->slope);
    }
    combine_rows(simplex, basis, simplex->vector, basis->rows);
    double *restrict least = simplex->home_rate;
    for (int i = 0; i < n; i++)
        least[i] = INFINITY;
    for (int u = 0; u < simplex->m; u++) {
        double *restrict rate = &simplex->rate[cell(n, u, 0)];
        const unsigned char *restrict allow = &basis->allow[cell(n, u, 0)];
        for (int i = 0; i < n; i++) {
            rate[i] = allow[i] ? rate[i] : INFINITY;
            least[i] = smaller(rate[i], least[i]);
        }
    }
    for (int i = 0; i < n; i++) {
        excess += least[i];
        size += fabs(least[i]) + slopes * fabs(simplex->drop[i]);
        size += simplex->log_size ? size_slopes * fabs(simplex->log_size[i]) : 0;
    }
    excess -= RELAXATION_ERROR * size;
    return isfinite(excess) ? excess : -INFINITY;
}
