# Python comes with meson, so embedding the page adds nothing to what a build needs.
web_asset_table = custom_target('web_asset_table',
  input: 'embed.py',
  output: 'asset_table.c',
  depfile: 'asset_table.d',
  command: [find_program('python3'), '@INPUT@', meson.current_source_dir() / 'page',
    meson.project_source_root() / 'api' / 'examples', '@OUTPUT@', '@DEPFILE@'])

web_dep = declare_dependency(
  link_with: static_library('web', 'assets.c', web_asset_table,
    include_directories: source_includes),
  include_directories: source_includes)
