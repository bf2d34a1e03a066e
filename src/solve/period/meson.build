library_sources += files('anneal.c', 'branching.c', 'crew.c', 'fill.c', 'fluid.c', 'layout.c',
  'lp.c', 'period.c', 'roster.c', 'simplex.c', 'tree.c')
