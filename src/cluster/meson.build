engine_sources += files('gather.c')
