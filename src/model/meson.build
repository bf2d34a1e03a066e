library_sources += files('words.c')
