library_sources += files('chain.c', 'fixed.c', 'greedy.c', 'path.c', 'sweep.c', 'tree.c')
