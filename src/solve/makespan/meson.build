library_sources += files('branch.c', 'chains.c', 'counting.c', 'dive.c', 'knapsack.c', 'makespan.c',
  'packing.c', 'pairs.c', 'patterns.c', 'prices.c', 'rebuild.c', 'shop.c', 'tableau.c')
