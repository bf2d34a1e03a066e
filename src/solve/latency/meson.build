library_sources += files('ascent.c', 'beam.c', 'bundle.c', 'descent.c', 'kernel.c', 'latency.c', 'lattice.c',
  'narrow.c', 'node.c', 'pool.c', 'rounding.c', 'slots.c', 'strips.c', 'tree.c', 'worker.c')
