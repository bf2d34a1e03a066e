/* A node is a window for each peak drop and a set of places for each service. It is closed when
 * the relaxation proves it empty, or when so little reduced cost is left that filling can try all
 * its plans. Otherwise it is split, after the root's windows have been tightened. */
#include "solve/period/tree.h"

bool tree_init(struct tree *tree, struct scope *scope, const struct problem *problem,
               const struct vendors *vendors, struct fill *fill)
{
    *tree = (struct tree){.fill = fill, .fill_reach = 1};
    if (!lp_init(&tree->lp, scope, problem, vendors) ||
        !branching_init(&tree->branching, scope, &tree->lp))
        return false;
    tree->path[0].basis = basis_new(&tree->lp.simplex);
    tree->scratch = basis_new(&tree->lp.simplex);
    tree->root = basis_new(&tree->lp.simplex);
    return tree->path[0].basis && tree->scratch && tree->root;
}

static struct node *push(struct tree *tree, int level, int side)
{
    struct node *node = &tree->path[tree->length++];
    *node = (struct node){
        .basis = node->basis, .level = level, .excess_before = -INFINITY, .side = side};
    return node;
}

static void close_node(struct tree *tree)
{
    tree->closed += ldexp(1, -tree->path[--tree->length].level);
}

void tree_start(struct tree *tree, double period, const double *least_volume)
{
    lp_set_period(&tree->lp, period);
    tree->length = 0;
    tree->closed = 0;
    struct basis *basis = push(tree, 0, -1)->basis;
    if (tree->has_root)
        basis_copy(&tree->lp.simplex, basis, tree->root);
    else if (!lp_start(&tree->lp, basis, least_volume))
        close_node(tree);
    assert(!search_known_below(tree->lp.problem->search, period) ||
           (tree->length && lp_holds_known(&tree->lp, basis)));
}

/* The side that moves the solution less comes first, as it is more likely to hold a plan. */
static void open_side(struct tree *tree, struct node *parent, bool learn)
{
    int side = (parent->branch.moved[1] <= parent->branch.moved[0]) ^ (parent->sides_left-- == 1);
    struct node *child = push(tree, parent->level + 1, learn ? side : -1);
    basis_copy(&tree->lp.simplex, child->basis, parent->basis);
    if (!branch_apply(&tree->lp, child->basis, parent->branch, side))
        close_node(tree);
}

void tree_hand_over(struct tree *busy, struct tree *idle)
{
    for (int k = 0; k < busy->length; k++) {
        struct node *node = &busy->path[k];
        if (node->stage == NODE_SPLIT && node->sides_left > 0) {
            lp_set_period(&idle->lp, busy->lp.period);
            open_side(idle, node, false);
            return;
        }
    }
}

static uint64_t work_done(const struct tree *tree)
{
    return tree->lp.work + (tree->fill ? tree->fill->meter.spent : 0);
}

/* A placing whose reduced cost alone is more than a plan can have is part of none. */
static void fix_by_reduced_cost(struct tree *tree, const struct node *node)
{
    const struct simplex *simplex = &tree->lp.simplex;
    for (int u = 0; u < simplex->m; u++) {
        for (int i = 0; i < tree->lp.problem->n; i++) {
            size_t at = cell(simplex->n, u, i);
            if (node->basis->allow[at] && simplex->rate[at] - simplex->home_rate[i] > -node->excess)
                basis_forbid(simplex, node->basis, i, u);
        }
    }
}

static enum verdict fill_node(struct tree *tree, const struct node *node, uint64_t work)
{
    fill_prepare_dual(tree->fill, &tree->lp, node->basis, node->excess);
    return fill_search(tree->fill, work);
}

/* Tries only where a try has a fair chance, which it learns as it goes. */
static enum verdict try_filling(struct tree *tree, const struct node *node)
{
    if (!tree->fill || -node->excess > tree->fill_reach ||
        tree->fill_waste > tree->lp.work * MOST_FILL_WASTE) {
        tree->fill_reach *= 1.002;
        return UNDECIDED;
    }
    const struct problem *problem = tree->lp.problem;
    uint64_t work = FILL_WORK_PER_CELL * cell(problem->n, problem->m, 0);
    enum verdict verdict = fill_node(tree, node, work);
    if (verdict == UNDECIDED) {
        tree->fill_waste += work;
        tree->fill_reach *= 0.8;
    } else {
        tree->fill_reach *= 1.05;
    }
    return verdict;
}

/* Only the root is tightened, where the whole tree profits: while the chords hide enough of the
 * excess, and the last round took enough off it. */
static bool tightening_pays(const struct node *node, double chord_gain)
{
    return node->level == 0 && chord_gain > TIGHTENING_LEAST_CHORDS * -node->excess &&
           node->excess > node->excess_before * TIGHTENING_MOST_LEFT;
}

static void split(struct tree *tree, struct node *node)
{
    const struct simplex *simplex = &tree->lp.simplex;
    if (node->level == 0 && !tree->has_root) {
        basis_copy(simplex, tree->root, node->basis);
        tree->has_root = true;
    }
    node->branch = branching_choose(&tree->branching, node->basis);
    node->sides_left = 2;
    bool can_split = node->branch.u >= 0 && tree->length <= TREE_MOST_LEVELS;
    if (can_split && !node[1].basis)
        node[1].basis = basis_new(simplex);
    node->stage = can_split && node[1].basis ? NODE_SPLIT : NODE_LEAF;
}

/* The root's windows hold for shorter periods too, and its excess says about how much shorter a
 * period must be for the relaxation alone to rule it out. */
static void bound_from_root(struct tree *tree, const struct node *root)
{
    struct lp *lp = &tree->lp;
    double period = lp->period;
    for (int k = 0; k < 3; k++) {
        double shorter = period * exp(root->excess * (1.05 + 0.25 * k * k));
        if (shorter <= larger(tree->ruled_out, search_bound(lp->problem->search)))
            break;
        lp_set_period(lp, shorter);
        basis_copy(&lp->simplex, tree->scratch, root->basis);
        if (!lp_propagate(lp, tree->scratch) || lp_solve(lp, tree->scratch) > 0)
            tree->ruled_out = shorter;
    }
    lp_set_period(lp, period);
}

static enum verdict solve_node(struct tree *tree, struct node *node)
{
    IN_CHECKED_BUILD bool holds_known = lp_holds_known(&tree->lp, node->basis);
    bool open = lp_propagate(&tree->lp, node->basis);
    assert(!holds_known || (open && lp_holds_known(&tree->lp, node->basis)));
    node->excess = open ? lp_solve(&tree->lp, node->basis) : INFINITY;
    assert(!holds_known || node->excess <= 0);
    if (node->side >= 0) {
        double reached = smaller(node->excess, 0.5 * -node[-1].excess);
        branching_learn(&tree->branching, node[-1].branch, node->side, reached - node[-1].excess);
        node->side = -1;
    }
    if (node->excess > 0)
        return REFUTED;
    fix_by_reduced_cost(tree, node);
    assert(!holds_known || lp_holds_known(&tree->lp, node->basis));
    enum verdict verdict = try_filling(tree, node);
    assert(!holds_known || verdict != REFUTED);
    if (verdict != UNDECIDED)
        return verdict;
    if (tightening_pays(node, branching_weigh_chords(&tree->branching, node->basis))) {
        node->stage = NODE_TIGHTENING;
        node->next_end = 0;
        node->excess_before = node->excess;
    } else {
        split(tree, node);
    }
    if (node->level == 0)
        bound_from_root(tree, node);
    return UNDECIDED;
}

/* Upper ends go from the first processor on, since each limits the next, and lower ends back. */
static enum verdict tighten_next_end(struct tree *tree, struct node *node)
{
    int m = tree->lp.problem->m;
    int end = node->next_end++;
    bool upper_end = end < m;
    int u = upper_end ? end : 2 * m - 1 - end;
    if (node->next_end == 2 * m)
        node->stage = NODE_UNSOLVED;
    if (end % m == 0)
        basis_copy(&tree->lp.simplex, tree->scratch, node->basis);
    const double *gain = tree->branching.chord_gain;
    double total = 0;
    for (int v = 0; v < m; v++)
        total += gain[v];
    if (gain[u] < TIGHTENING_LEAST_GAIN * total / m)
        return UNDECIDED;
    double tolerance = larger(0.03 * -node->excess + 0.05 * total, 1e-7);
    IN_CHECKED_BUILD bool holds_known = lp_holds_known(&tree->lp, node->basis);
    bool open = lp_tighten(&tree->lp, node->basis, tree->scratch, u, upper_end, tolerance);
    assert(!holds_known || (open && lp_holds_known(&tree->lp, node->basis)));
    return open ? UNDECIDED : REFUTED;
}

/* A node that cannot be split is left to filling, which must start afresh at each try. */
static enum verdict fill_leaf(struct tree *tree, struct node *node, uint64_t work)
{
    node->excess = lp_solve(&tree->lp, node->basis);
    if (node->excess > 0)
        return REFUTED;
    return tree->fill ? fill_node(tree, node, work) : UNDECIDED;
}

enum verdict tree_advance(struct tree *tree, uint64_t work)
{
    uint64_t end = work_done(tree) + work;
    while (tree->length > 0) {
        if (work_done(tree) >= end || !search_spend(tree->lp.problem->search, 0))
            return UNDECIDED;
        struct node *node = &tree->path[tree->length - 1];
        enum verdict verdict = UNDECIDED;
        if (node->stage == NODE_UNSOLVED)
            verdict = solve_node(tree, node);
        else if (node->stage == NODE_TIGHTENING)
            verdict = tighten_next_end(tree, node);
        else if (node->stage == NODE_LEAF)
            verdict = fill_leaf(tree, node, work);
        else if (node->sides_left > 0)
            open_side(tree, node, true);
        else
            tree->length--;
        if (verdict == FOUND)
            return verdict;
        if (verdict == REFUTED)
            close_node(tree);
    }
    return REFUTED;
}
