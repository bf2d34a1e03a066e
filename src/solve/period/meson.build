library_sources += files('anneal.c', 'beam.c', 'branching.c', 'crew.c', 'fill.c', 'fluid.c',
  'layout.c', 'lp.c', 'period.c', 'roster.c', 'scout.c', 'simplex.c', 'tree.c', 'trials.c')
