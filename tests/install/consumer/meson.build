# The test puts placer in subprojects/ and docs/examples/solve.c beside this file.
project('consumer', 'c')

executable('solve', 'solve.c', dependencies: dependency('placer', fallback: 'placer'))
