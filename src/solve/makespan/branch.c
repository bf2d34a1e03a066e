/* Give every job a worth, and let each machine choose the jobs worth most that fit. If the choices
 * together are worth less than all the jobs, the jobs cannot fit. Otherwise the surplus limits how
 * far any machine may stray from its choice, which closes places to jobs. Subgradient steps lower
 * the worth of jobs chosen twice and raise that of jobs chosen by none. */
#include "solve/makespan/branch.h"

#include "solve/makespan/knapsack.h"
#include "solve/makespan/prices.h"

#include <string.h>

enum { MOST_JOBS = 2000, MOST_DEPTH = 500, MOST_OFFERS = 100000 };
enum { ROOT_STEPS = 40, NODE_STEPS = 5, STALLED = 4 };

#define TOLERANCE 1e-10 /* Of the jobs' total worth. */

struct node {
    struct offer *offers; /* Machine u has those from start[u] up to start[u + 1]. */
    double *worths;       /* 0 once a job is placed. */
    double *rooms;
    int *start;
    int *hosts;
};

struct job {
    int places, chosen;
    int host; /* A machine that chose it; after probing, the one where it loses least. */
    double direction;
    double loss_elsewhere; /* If every machine has to leave it. */
    double least_loss, second_loss;
};

struct brancher {
    const struct shop *shop;
    struct allowance *allowance;
    struct job *jobs;
    double *best_worths, *bounds;
    int *hosts;
    double total, surplus;
    int free_jobs;
};

static bool node_init(struct node *node, const struct shop *shop, int offers)
{
    size_t n = (size_t)shop->n;
    size_t m = (size_t)shop->m;
    size_t bytes = (size_t)offers * sizeof(struct offer) + (n + m) * sizeof(double) +
                   (n + m + 1) * sizeof(int);
    node->offers = search_alloc(shop->search, 1, bytes);
    if (!node->offers)
        return false;
    node->worths = (double *)(node->offers + offers);
    node->rooms = node->worths + n;
    node->start = (int *)(node->rooms + m);
    node->hosts = node->start + m + 1;
    return true;
}

static bool node_copy(struct node *copy, const struct node *node, const struct shop *shop)
{
    int offers = node->start[shop->m];
    if (!node_init(copy, shop, offers))
        return false;
    memcpy(copy->offers, node->offers, (size_t)offers * sizeof *node->offers);
    memcpy(copy->worths, node->worths,
           (size_t)((char *)(node->hosts + shop->n) - (char *)node->worths));
    return true;
}

static void place(const struct shop *shop, struct node *node, int i, int u)
{
    node->hosts[i] = u;
    node->worths[i] = 0;
    node->rooms[u] -= shop_size(shop, i, u);
}

static void close_offer(struct offer *offer)
{
    offer->size = INFINITY;
}

/* Drops the offers that no longer apply, and places the jobs left with one. False on a dead end. */
static bool propagate(struct brancher *brancher, struct node *node)
{
    const struct shop *shop = brancher->shop;
    struct job *jobs = brancher->jobs;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < shop->n; i++)
            jobs[i].places = 0;
        int kept = 0;
        for (int u = 0, k = 0; u < shop->m; node->start[++u] = kept) {
            if (node->rooms[u] < 0)
                return false;
            for (; k < node->start[u + 1]; k++) {
                const struct offer *offer = &node->offers[k];
                if (node->hosts[offer->job] >= 0 || offer->size > node->rooms[u])
                    continue;
                jobs[offer->job].places++;
                jobs[offer->job].host = u;
                node->offers[kept++] = *offer;
            }
        }
        brancher->free_jobs = 0;
        for (int i = 0; i < shop->n; i++) {
            if (node->hosts[i] >= 0)
                continue;
            if (jobs[i].places == 0)
                return false;
            if (jobs[i].places == 1)
                place(shop, node, i, jobs[i].host);
            changed |= jobs[i].places == 1;
            brancher->free_jobs++;
        }
        allowance_spend(brancher->allowance, 3 * shop->n + 5 * kept);
    }
    return true;
}

/* Lets every machine choose, and sets the surplus. */
static enum verdict choose(struct brancher *brancher, struct node *node, double margin)
{
    const struct shop *shop = brancher->shop;
    struct job *jobs = brancher->jobs;
    brancher->total = 0;
    for (int i = 0; i < shop->n; i++) {
        brancher->total += node->worths[i];
        jobs[i].chosen = 0;
    }
    brancher->surplus = brancher->total * (TOLERANCE - 1);
    int covered = 0;
    for (int u = 0; u < shop->m; u++) {
        struct offer *offers = node->offers + node->start[u];
        int count = node->start[u + 1] - node->start[u];
        int64_t work = 20 + 4 * shop->n / shop->m;
        brancher->bounds[u] =
            solve_knapsack(offers, count, node->worths, node->rooms[u], margin, &work);
        brancher->surplus += brancher->bounds[u];
        for (int k = 0; k < count; k++) {
            struct job *job = &jobs[offers[k].job];
            covered += offers[k].chosen && !job->chosen;
            job->chosen += offers[k].chosen;
            job->host = offers[k].chosen ? u : job->host;
        }
        if (!allowance_spend(brancher->allowance, work))
            return UNDECIDED;
    }
    if (covered < brancher->free_jobs)
        return brancher->surplus < 0 ? CANNOT_FIT : UNDECIDED;
    for (int i = 0; i < shop->n; i++)
        brancher->hosts[i] = node->hosts[i] >= 0 ? node->hosts[i] : jobs[i].host;
    return FITS;
}

/* Jobs of little worth take small steps, or their noise would drown the others. */
static void step_worths(struct brancher *brancher, struct node *node, double drop)
{
    int n = brancher->shop->n;
    double *worths = node->worths;
    double ample = brancher->total / brancher->free_jobs / 3;
    double norm = 0;
    for (int i = 0; i < n; i++) {
        struct job *job = &brancher->jobs[i];
        job->direction = node->hosts[i] < 0 ? 1 - job->chosen + job->direction / 2 : 0;
        norm += job->direction * job->direction * smaller(worths[i], ample);
    }
    double step = drop / larger(norm, ample);
    double total = 0;
    for (int i = 0; i < n; i++) {
        double change = step * brancher->jobs[i].direction * smaller(worths[i], ample);
        total += worths[i] = larger(worths[i] + change, worths[i] / 2);
    }
    for (int i = 0; i < n; i++)
        worths[i] *= brancher->total / total;
}

/* Leaves the worths, and the surplus, of the best step. */
static enum verdict lower_surplus(struct brancher *brancher, struct node *node, int steps)
{
    size_t bytes = (size_t)brancher->shop->n * sizeof(double);
    for (int i = 0; i < brancher->shop->n; i++)
        brancher->jobs[i].direction = 0;
    double least = INFINITY;
    double pace = 1.4;
    for (int step = 0, stalls = 0; step < steps; step++) {
        enum verdict verdict = choose(brancher, node, 0);
        if (verdict != UNDECIDED || brancher->allowance->left <= 0)
            return verdict;
        if (brancher->surplus < least) {
            least = brancher->surplus;
            memcpy(brancher->best_worths, node->worths, bytes);
            stalls = 0;
        } else if (++stalls % STALLED == 0) {
            pace /= 2;
        }
        double mean = brancher->total / brancher->free_jobs;
        step_worths(brancher, node, pace * (brancher->surplus + mean / 25));
    }
    memcpy(node->worths, brancher->best_worths, bytes);
    brancher->surplus = least;
    return UNDECIDED;
}

/* Closes each place whose use would cost the machines more than the surplus; true if there is one.
 */
static bool close_dear_places(struct brancher *brancher, struct node *node)
{
    const struct shop *shop = brancher->shop;
    for (int i = 0; i < shop->n; i++) {
        brancher->jobs[i].loss_elsewhere = 0;
        brancher->jobs[i].least_loss = brancher->jobs[i].second_loss = INFINITY;
    }
    for (int u = 0; u < shop->m; u++) {
        for (int k = node->start[u]; k < node->start[u + 1]; k++)
            brancher->jobs[node->offers[k].job].loss_elsewhere +=
                brancher->bounds[u] - node->offers[k].without;
    }
    bool closed = false;
    for (int u = 0; u < shop->m; u++) {
        for (int k = node->start[u]; k < node->start[u + 1]; k++) {
            struct offer *offer = &node->offers[k];
            struct job *job = &brancher->jobs[offer->job];
            double loss = job->loss_elsewhere + offer->without - offer->with;
            if (loss > brancher->surplus) {
                close_offer(offer);
                closed |= --job->places <= 1;
                continue;
            }
            job->host = loss < job->least_loss ? u : job->host;
            job->second_loss = smaller(job->second_loss, larger(loss, job->least_loss));
            job->least_loss = smaller(job->least_loss, loss);
        }
    }
    return closed;
}

/* A large job whose two best places both cost much of the surplus. */
static int pick_job(const struct brancher *brancher, const struct node *node)
{
    int picked = -1;
    double best = -1;
    double offset = brancher->surplus / 3;
    for (int i = 0; i < brancher->shop->n; i++) {
        const struct job *job = &brancher->jobs[i];
        if (node->hosts[i] >= 0 || job->places < 2)
            continue;
        double share = node->worths[i] / brancher->total;
        double score = (job->least_loss + offset) * (job->second_loss + offset) * share * share;
        if (picked < 0 || score > best) {
            picked = i;
            best = score;
        }
    }
    return picked;
}

static enum verdict explore(struct brancher *brancher, struct node *node, int depth);

static enum verdict try_place(struct brancher *brancher, const struct node *node, int i, int u,
                              int depth)
{
    struct node child;
    if (depth == MOST_DEPTH || !node_copy(&child, node, brancher->shop))
        return UNDECIDED;
    place(brancher->shop, &child, i, u);
    enum verdict verdict = explore(brancher, &child, depth + 1);
    search_free(brancher->shop->search, child.offers);
    return verdict;
}

static enum verdict explore(struct brancher *brancher, struct node *node, int depth)
{
    for (int steps = depth ? NODE_STEPS : ROOT_STEPS;; steps = NODE_STEPS) {
        if (!propagate(brancher, node))
            return CANNOT_FIT;
        enum verdict verdict = lower_surplus(brancher, node, steps);
        if (verdict == UNDECIDED && brancher->allowance->left > 0)
            verdict = choose(brancher, node, brancher->surplus * 1.001 + DBL_MIN);
        if (verdict != UNDECIDED || brancher->allowance->left <= 0)
            return verdict;
        if (close_dear_places(brancher, node))
            continue;
        int i = pick_job(brancher, node);
        int u = brancher->jobs[i].host;
        verdict = try_place(brancher, node, i, u, depth);
        if (verdict != CANNOT_FIT)
            return verdict;
        for (int k = node->start[u]; k < node->start[u + 1]; k++) {
            if (node->offers[k].job == i)
                close_offer(&node->offers[k]);
        }
    }
}

/* Writes the offers, if there is room for them, and returns their number. A place is left out if
 * its extra cost alone is more than all the capacity to spare, at the machines' prices. */
static int list_offers(const struct shop *shop, const double *prices, struct node *root, bool write)
{
    double spare = 0;
    for (int u = 0; u < shop->m; u++)
        spare += prices[u] * root->rooms[u] * (1 + TOLERANCE);
    for (int i = 0; i < shop->n; i++)
        spare -= root->worths[i];
    int count = 0;
    for (int u = 0; u < shop->m && count <= MOST_OFFERS; root->start[++u] = count) {
        for (int i = 0; i < shop->n; i++) {
            double size = shop_size(shop, i, u);
            if (root->hosts[i] >= 0 || size > root->rooms[u] ||
                prices[u] * size - root->worths[i] > spare)
                continue;
            if (write)
                root->offers[count] = (struct offer){.size = size, .job = i};
            count++;
        }
    }
    return count;
}

static void set_root(const struct shop *shop, const double *prices, double period, const int *hosts,
                     struct node *root)
{
    for (int u = 0; u < shop->m; u++)
        root->rooms[u] = shop_capacity(shop, u, period);
    for (int i = 0; i < shop->n; i++) {
        int host = hosts[i];
        for (int u = 0; u < shop->m && host < 0; u++)
            host = shop_size(shop, i, u) == 0 ? u : -1;
        root->hosts[i] = -1;
        if (host >= 0)
            place(shop, root, i, host);
        else
            root->worths[i] = cheapest(shop, prices, i);
    }
}

static enum verdict explore_root(struct brancher *brancher, const double *prices, double period)
{
    const struct shop *shop = brancher->shop;
    struct node root;
    if (!node_init(&root, shop, 0))
        return UNDECIDED;
    set_root(shop, prices, period, brancher->hosts, &root);
    int count = list_offers(shop, prices, &root, false);
    search_free(shop->search, root.offers);
    if (count > MOST_OFFERS || !node_init(&root, shop, count))
        return UNDECIDED;
    set_root(shop, prices, period, brancher->hosts, &root);
    list_offers(shop, prices, &root, true);
    enum verdict verdict = explore(brancher, &root, 0);
    search_free(shop->search, root.offers);
    return verdict;
}

enum verdict assign_exactly(const struct shop *shop, const double *prices, double period,
                            int *hosts, struct allowance *allowance)
{
    if (shop->n > MOST_JOBS || !allowance_spend(allowance, 6 * (int64_t)shop->n * shop->m))
        return UNDECIDED;
    struct search *search = shop->search;
    size_t n = (size_t)shop->n;
    struct brancher brancher = {.shop = shop,
                                .allowance = allowance,
                                .hosts = hosts,
                                .jobs = search_alloc(search, n, sizeof(struct job)),
                                .best_worths =
                                    search_alloc(search, n + (size_t)shop->m, sizeof(double))};
    enum verdict verdict = UNDECIDED;
    if (brancher.jobs && brancher.best_worths) {
        brancher.bounds = brancher.best_worths + n;
        verdict = explore_root(&brancher, prices, period);
    }
    search_free(search, brancher.best_worths);
    search_free(search, brancher.jobs);
    return verdict;
}
