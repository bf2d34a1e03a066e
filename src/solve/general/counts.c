#include "solve/general/counts.h"

#include "solve/general/sweeps.h"
#include "solve/period/room.h"
#include "solve/search/limits.h"
#include "solve/search/relay.h"

bool counts_suit(const struct search *search)
{
    const struct model *model = search->model;
    bool has_other_costs = search->traits & TRAIT_PLACE_PRICE;
    for (int i = 0; i < model->n; i++)
        has_other_costs |= service_price(model, i) > 0;
    if (!(search->traits & TRAIT_SIZING) || search->traits & TRAIT_REPLICA_CAP ||
        model->m > COUNTS_MOST_PROCESSORS)
        return false;
    return model->objective == PLACER_COST
               ? !has_other_costs
               : model->objective == PLACER_PERIOD && !(search->traits & TRAIT_MAX_COST);
}

struct walk {
    struct counts *counts;
    struct scope *scope;
    const struct problem *problem;
    struct search *search;
    uint64_t end;        /* Of the budget's work. */
    double rent_ceiling; /* Counts whose rent reaches it are of no interest. */
    bool only_counts;    /* It tries none, and finds how many there are. */
    int seen;
};

static bool is_refuted(const struct walk *walk)
{
    const struct counts *counts = walk->counts;
    int m = walk->search->model->m;
    search_spend(walk->search, cell(m, counts->refuted_count, 0) / 2);
    for (int k = 0; k < counts->refuted_count; k++) {
        bool is_within = true;
        for (int u = 0; u < m; u++)
            is_within &= counts->processors[u].replicas <= counts->refuted[k * m + u];
        if (is_within)
            return true;
    }
    return false;
}

/* False if out of memory. */
static bool note_refuted(struct walk *walk)
{
    struct counts *counts = walk->counts;
    int m = walk->problem->m;
    counts->refuted = scope_reserve(walk->scope, counts->refuted,
                                    cell(m, (counts->refuted_count | 63) + 1, 0), sizeof(double));
    counts->is_out = !counts->refuted;
    if (counts->is_out)
        return false;
    for (int u = 0; u < m; u++)
        counts->refuted[cell(m, counts->refuted_count, u)] = counts->processors[u].replicas;
    counts->refuted_count++;
    return true;
}

/* REFUTED if no better plan is left with the counts on trial. */
static enum verdict try_these(struct walk *walk)
{
    struct search *search = walk->search;
    struct model model = *search->model;
    bool by_period = model.objective == PLACER_PERIOD;
    model.processors = walk->counts->processors;
    model.objective = PLACER_PERIOD;
    model.has_ranges = false;
    model.max_period = model.max_cost = INFINITY;
    struct search child;
    if (search_work(search) >= walk->end ||
        !search_init_child(&child, search, &model, walk->end - search_work(search)))
        return UNDECIDED;
    child.cutoff = by_period ? value_ceiling(search) : limit_ceiling(search->model->max_period);
    child.settings.threads = 1;
    child.settings.needs_no_reason = true;
    child.settings.gap = by_period ? child.settings.gap : OPTIMAL_GAP;
    struct relay relay = {.parent = search};
    relay_connect(&relay, &child);
    child.settings.solve(&child);
    double needed = by_period ? smaller(child.cutoff, value_ceiling(search)) : child.cutoff;
    bool is_cheaper = !by_period && value_ceiling(search) < walk->rent_ceiling;
    enum verdict verdict = search_bound(&child) >= needed ? REFUTED
                           : is_cheaper                   ? FOUND
                                                          : UNDECIDED;
    search_release(&child);
    return verdict;
}

/* Whether a quick test rules the target out, for the counts before processor u and any others. */
static bool misses_target(struct walk *walk, int u, double spare)
{
    struct counts *counts = walk->counts;
    const struct model *model = walk->search->model;
    for (int v = u; v < model->m; v++)
        counts->processors[v].replicas =
            smaller(model->processors[v].replicas, least_replicas(model, v) + spare);
    search_spend(walk->search, 100 * (uint64_t)model->m);
    return !fluid_allows(&counts->fluid, counts->target) ||
           cuts_rule_out(&counts->cuts, walk->problem, counts->processors, u, spare,
                         counts->target);
}

/* Whether new cuts rule the target out for the counts on trial. */
static bool cut_off(struct walk *walk)
{
    struct counts *counts = walk->counts;
    while ((double)counts->cut_work <= CUTS_SHARE * (double)counts->trial_work) {
        uint64_t start = search_work(walk->search);
        bool is_added =
            add_cut(&counts->cuts, walk->scope, walk->problem, counts->processors, counts->target);
        counts->cut_work += search_work(walk->search) - start;
        if (!is_added)
            return false;
        if (misses_target(walk, walk->problem->m, 0))
            return true;
    }
    return false;
}

static enum verdict visit(struct walk *walk, double spare, double rent)
{
    struct counts *counts = walk->counts;
    const struct model *model = walk->search->model;
    for (int u = 0; u < model->m; u++) {
        if (spare >= 1 && counts->processors[u].replicas < model->processors[u].replicas &&
            rent + processor_rent(model, u) < walk->rent_ceiling)
            return REFUTED; /* Along with the counts that have this replica too. */
    }
    if (walk->only_counts)
        return ++walk->seen <= COUNTS_MOST ? REFUTED : UNDECIDED;
    if (is_refuted(walk) || (counts->has_targets && cut_off(walk)))
        return REFUTED;
    uint64_t start = search_work(walk->search);
    enum verdict verdict =
        counts->refuted_count < COUNTS_MOST_REFUTED ? try_these(walk) : UNDECIDED;
    counts->trial_work += search_work(walk->search) - start;
    return verdict != REFUTED || note_refuted(walk) ? verdict : UNDECIDED;
}

/* Shares out `spare` optional replicas among the processors from u on, with `rent` due so far. */
static enum verdict share_from(struct walk *walk, int u, double spare, double rent)
{
    const struct model *model = walk->search->model;
    if (walk->counts->has_targets && misses_target(walk, u, spare))
        return REFUTED;
    if (u == model->m)
        return visit(walk, spare, rent);
    double each = processor_rent(model, u);
    int most = (int)smaller(model->processors[u].optional_replicas, spare);
    enum verdict verdict = REFUTED;
    /* With fewer, replicas would be left over that this processor could have. */
    double unplaced = walk->counts->has_targets ? spare : 0;
    for (int v = u + 1; v < model->m; v++)
        unplaced -= model->processors[v].optional_replicas;
    for (int more = (int)clamp(unplaced, 0, most);
         verdict == REFUTED && more <= most && rent + more * each < walk->rent_ceiling; more++) {
        walk->counts->processors[u].replicas = least_replicas(model, u) + more;
        bool may_go_on = search_spend(walk->search, 20) && search_work(walk->search) < walk->end;
        verdict = may_go_on ? share_from(walk, u + 1, spare - more, rent + more * each) : UNDECIDED;
    }
    return verdict;
}

static enum verdict walk_all(struct walk *walk)
{
    const struct model *model = walk->search->model;
    walk->rent_ceiling = model->objective == PLACER_COST ? value_ceiling(walk->search) : INFINITY;
    return share_from(walk, 0, model->max_replicas - model_least_replicas(model),
                      total_rent(model));
}

static void rule_out_all(struct walk *walk)
{
    enum verdict verdict = FOUND;
    while (verdict == FOUND)
        verdict = walk_all(walk);
    if (verdict == REFUTED)
        search_raise_bound(walk->search, smaller(value_ceiling(walk->search), walk->rent_ceiling));
}

static bool targets_suit(const struct search *search, uint64_t effort)
{
    const struct model *model = search->model;
    double spare = model->max_replicas - model_least_replicas(model);
    double lists = 1; /* At most. */
    for (int k = 1; k < model->m; k++)
        lists *= (spare + k) / k;
    /* Rules make each trial far dearer, and without filters the sweeps finish sooner. */
    bool would_pay = lists <= TARGETS_MOST_LISTS && effort >= TARGETS_LEAST_EFFORT &&
                     cell(model->n, model->m, 0) <= TARGETS_MOST_CELLS &&
                     search->traits & TRAIT_SELECTIVITY &&
                     !(search->traits & (PERIOD_RULES | TRAIT_REMOTE));
    return model->objective == PLACER_PERIOD && !model->sample &&
           (would_pay || search->settings.no_shortcuts);
}

static bool open_targets(struct counts *counts, struct scope *scope, const struct problem *problem)
{
    counts->model = *problem->model;
    counts->model.processors = counts->processors;
    counts->problem = *problem;
    counts->problem.model = &counts->model;
    return counts->has_targets = fluid_init(&counts->fluid, scope, &counts->problem);
}

/* Raises the bound a target at a time. A trial is always of the ceiling, which costs little more,
 * and is then never needed again. */
static void rule_out_targets(struct walk *walk)
{
    struct counts *counts = walk->counts;
    struct search *search = walk->search;
    while (search_has_plan(search) && search_spend(search, 0) && search_work(search) < walk->end) {
        double ceiling = value_ceiling(search);
        double bound = search_bound(search);
        if (counts->target <= bound)
            counts->target =
                bound + larger(TARGET_SHARE * (ceiling - bound), TARGET_LEAST_STEP * ceiling);
        counts->target = smaller(counts->target, ceiling);
        if (walk_all(walk) != REFUTED)
            return;
        search_raise_bound(search, smaller(counts->target, value_ceiling(search)));
    }
}

void try_counts(struct counts *counts, struct scope *scope, const struct problem *problem,
                uint64_t effort)
{
    struct search *search = scope->search;
    const struct model *model = search->model;
    if (!counts->is_out && !counts->processors) {
        counts->is_out = !ALLOCATE(scope, counts->processors, model->m);
        for (int u = 0; !counts->is_out && u < model->m; u++) {
            counts->processors[u] = model->processors[u];
            counts->processors[u].optional_replicas = 0;
        }
    }
    if (counts->is_out)
        return;
    /* There are fewer as the rent falls, so too many now may be few enough later. */
    uint64_t end = search_work(search) + COUNTS_LISTING_WORK;
    struct walk walk = {counts, scope, problem, search, end, .only_counts = true};
    bool are_few = !counts->has_targets && walk_all(&walk) != UNDECIDED;
    if (!counts->has_targets && (!are_few || search->settings.no_shortcuts) &&
        targets_suit(search, effort))
        counts->is_out = !open_targets(counts, scope, problem);
    walk = (struct walk){counts, scope, problem, search, .end = search_work(search) + effort};
    if (counts->has_targets)
        rule_out_targets(&walk);
    else if (are_few)
        rule_out_all(&walk);
}
