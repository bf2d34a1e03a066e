library_sources += files('anneal.c', 'fill.c', 'forest.c', 'general.c', 'graph.c', 'labels.c',
  'outlook.c', 'reasons.c', 'relax.c', 'sequence.c', 'sets.c', 'steps.c', 'tariff.c')
