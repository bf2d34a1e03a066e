library_sources += files('diagnosis.c', 'explain.c', 'explain_limits.c', 'explain_sample.c',
  'frontier.c', 'methods.c', 'options.c', 'progress.c', 'result.c', 'solve.c', 'ties.c')
library_sources += files('fixed/chain.c', 'fixed/even.c', 'fixed/fixed.c', 'fixed/greedy.c',
  'fixed/path.c', 'fixed/sweep.c', 'fixed/tree.c')
library_sources += files('general/anneal.c', 'general/bottleneck.c', 'general/capacity.c',
  'general/completion.c', 'general/counts.c', 'general/cover.c', 'general/dear_rows.c',
  'general/first_fit.c', 'general/forest.c', 'general/general.c', 'general/greedy.c',
  'general/labels.c', 'general/lagrangian.c', 'general/multipliers.c', 'general/queues.c',
  'general/quick_ascent.c', 'general/sequence.c', 'general/sets.c', 'general/steps.c',
  'general/survivors.c', 'general/sweeps.c', 'general/tables.c')
library_sources += files('heuristics/bundle.c', 'heuristics/construction.c', 'heuristics/cuts.c',
  'heuristics/layout.c', 'heuristics/moves.c', 'heuristics/weights.c')
library_sources += files('latency/after.c', 'latency/ascent.c', 'latency/beam.c',
  'latency/charges.c', 'latency/descent.c', 'latency/kernel.c', 'latency/latency.c',
  'latency/lattice.c', 'latency/node.c', 'latency/pool.c', 'latency/rounding.c', 'latency/slots.c',
  'latency/split.c', 'latency/strips.c', 'latency/tightening.c', 'latency/trace.c',
  'latency/tree.c', 'latency/worker.c')
library_sources += files('makespan/bounds.c', 'makespan/branch.c', 'makespan/column_generation.c',
  'makespan/dive.c', 'makespan/ejection_chains.c', 'makespan/knapsack.c', 'makespan/lns.c',
  'makespan/makespan.c', 'makespan/packing.c', 'makespan/pairs.c', 'makespan/shop.c',
  'makespan/tableau.c')
library_sources += files('period/beam.c', 'period/branching.c', 'period/fill.c',
  'period/fill_rules.c', 'period/fluid.c', 'period/lp.c', 'period/period.c', 'period/primal.c',
  'period/rows.c', 'period/simplex.c', 'period/stages.c', 'period/transfers.c', 'period/tree.c',
  'period/vendors.c', 'period/workers.c')
library_sources += files('problem/obstacles.c', 'problem/problem.c', 'problem/reduction.c',
  'problem/relaxation.c', 'problem/symmetry.c', 'problem/weighted.c', 'problem/windows.c')
library_sources += files('rank/blocks.c', 'rank/ordering.c', 'rank/rank.c')
library_sources += files('search/budget.c', 'search/limits.c', 'search/memory.c', 'search/relay.c',
  'search/replicas.c', 'search/search.c', 'search/target.c', 'search/tolerances.c',
  'search/workers.c')
library_sources += files('../util/popcount.c', '../util/sort.c')
