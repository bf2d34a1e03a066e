executable('bench_general', 'bench_general.c', dependencies: core_dep)
