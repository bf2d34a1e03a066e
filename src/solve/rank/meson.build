library_sources += files('blocks.c', 'rank.c', 'series_parallel.c')
