/* A dual simplex for the relaxation: share each service out among the processors, under a few rows.
 *
 * A row of processor u says: the sum of weight[i] over the services on u, plus slope times the drop
 * at which data enters u, is at most limit + give * z. Drop is -ln(volume / input size), a sum over
 * the services on earlier processors; size_slope counts their size factors likewise. Here z is how
 * far the rows are broken, and `give` how much of that this row may take. The least z is sought;
 * above 0, no plan keeps the rows. Only rows with a multiplier are kept: the caller makes a row
 * again when it is broken again. */
#ifndef PLACER_SOLVE_PERIOD_SIMPLEX_H
#define PLACER_SOLVE_PERIOD_SIMPLEX_H

#include "solve/search/search.h"
#include "util/heap.h"

enum row_kind {
    ROW_START,
    ROW_LOAD,
    ROW_WINDOW,
    ROW_CUT,
    /* The rest hardly give. */
    ROW_CAPACITY, /* Memory, or min_services. */
    ROW_SETTLED,  /* The load of a processor with nothing left to choose. */
    ROW_LINK,     /* With overlap. */
    ROW_CALLS,    /* The rows that a remote service can take. */
    ROW_SUM,      /* The latency, or a quota. */
    ROW_AFTER     /* Its weights count on the earlier processors too. */
};

struct row {
    enum row_kind kind;
    int u;
    double slope, limit, give;
    double multiplier;
    double size_slope;
    int leader, follower; /* The only services that have a weight in a ROW_AFTER. */
};

/* A service's share of a processor other than its home. */
struct share {
    int i, u;
    double amount;
};

/* One block of memory, which is all that a node of the search tree needs to carry on. */
struct basis {
    int rows;    /* There is one share fewer than there are rows. */
    int settled; /* On so many of the first processors nothing is left to choose. Only carried
                    along. */
    struct row *row;
    struct share *share;
    double *weight;       /* A row of n for each row. */
    double *reduced;      /* For each processor and service; INFINITY if it cannot enter. */
    double *least_drop;   /* Each processor's window on its peak drop, */
    double *most_drop;    /* which the simplex only carries along. */
    int *home;            /* The processor that has what a service's shares leave of it. */
    int *shares;          /* How many shares a service has. */
    unsigned char *allow; /* For each processor and service. */
};

struct simplex {
    struct scope *scope;
    int n, m, most_rows;
    const double *drop;     /* What each service adds to the drop, */
    const double *log_size; /* and to the logarithm of a row's size; NULL if that is always 0. */

    double z; /* With each share's amount, set by simplex_solve_basis(). */

    double *matrix; /* The basis, factored. */
    int *swaps;
    double *vector;
    double *rate; /* For each processor and service. */
    double *entry_drop, *entry_size, *home_rate, *urgency;
    struct heap_entry *heap; /* Services, by the step at which each would change home. */
};

/* For n services and up to `rows` rows. False if out of memory. */
bool simplex_init(struct simplex *simplex, struct scope *scope, int n, int rows, const double *drop,
                  const double *log_size);

/* NULL if out of memory. */
struct basis *basis_new(const struct simplex *simplex);
void basis_copy(const struct simplex *simplex, struct basis *to, const struct basis *from);
/* Starts afresh from basis->allow, in which every service must have a place. */
void basis_start(const struct simplex *simplex, struct basis *basis);
/* Keeps service i off processor u. False if it then has nowhere to run. */
bool basis_forbid(const struct simplex *simplex, struct basis *basis, int i, int u);

/* Finds z and the shares; false if the basis is singular. */
bool simplex_solve_basis(struct simplex *simplex, struct basis *basis);

enum pivot { PIVOT_DONE, PIVOT_NOT_NEEDED, PIVOT_FAILED };

/* Each needs a solved basis. The first drives out a share that is negative or forbidden. The second
 * brings in the row that the caller wrote after the last one, which is broken by `excess`. */
enum pivot simplex_mend_shares(struct simplex *simplex, struct basis *basis);
enum pivot simplex_add_row(struct simplex *simplex, struct basis *basis, double excess);

/* Adds up the rows by their multipliers: into simplex->rate, what each placing then costs; and
 * returns how far the cheapest placings pass the limits, less an allowance for rounding. This rests
 * on no step of the simplex: any multipliers of 0 or more prove that a plan's rows pass their
 * limits by at least that much. Leaves each service's least cost in simplex->home_rate. */
double simplex_certify(struct simplex *simplex, const struct basis *basis);

#endif
