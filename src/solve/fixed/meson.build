library_sources += files('chain.c', 'fixed.c', 'path.c', 'sweep.c', 'tree.c')
