failing_allocations_dep = declare_dependency(link_args:
  '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup')

schema_dep = declare_dependency(compile_args:
  '-DINSTANCE_SCHEMA="@0@"'.format(meson.project_source_root() / 'api/instance.schema.json'))

check_programs += [
  ['codec_fields', files('test_fields.c', 'decoding.c'), [codec_dep, schema_dep]],
  ['codec_decode', files('test_decode.c', 'decoding.c'), codec_dep],
  ['codec_encode', files('test_encode.c', 'decoding.c'), codec_dep],
  ['codec_table', files('test_table.c', 'decoding.c'), codec_dep],
  ['codec_sample', files('test_sample.c', 'decoding.c'), codec_dep],
  ['codec_units', files('test_units.c', 'decoding.c'), codec_dep],
  ['codec_warnings', files('test_warnings.c', 'decoding.c'), codec_dep],
  ['codec_about', files('test_about.c', 'decoding.c'), codec_dep],
  ['codec_no_memory', files('test_no_memory.c', 'decoding.c'),
    [codec_dep, failing_allocations_dep]],
]
