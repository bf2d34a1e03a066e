cli_sources = files('main.c')
cli_deps = [codec_dep]
