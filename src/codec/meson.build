jansson_dep = dependency('jansson')
csv_dep = cc.find_library('csv', has_headers: 'csv.h')

codec_sources = files(
  'about.c',
  'decode.c',
  'document.c',
  'encode.c',
  'errors.c',
  'guess.c',
  'long_numbers.c',
  'parameters.c',
  'quantities.c',
  'request.c',
  'request_options.c',
  'shape.c',
  'shortest.c',
  'table/cells.c',
  'table/column_units.c',
  'table/columns.c',
  'table/decoration.c',
  'table/grid.c',
  'table/heading.c',
  'table/names.c',
  'table/numerals.c',
  'table/rows.c',
  'table/sample.c',
  'table/services.c',
  'table/source.c',
  'table/table.c',
  'text.c',
  'units.c',
  'warnings.c',
  'writer.c',
)

codec_dep = declare_dependency(
  link_with: static_library('codec', codec_sources,
    dependencies: [core_dep, jansson_dep, csv_dep]),
  dependencies: [core_dep, jansson_dep])
