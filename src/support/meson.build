engine_sources += files(
  'arguments.c',
  'choices.c',
  'error.c',
  'json.c',
  'parallel.c',
  'progress.c',
  'random.c',
  'units.c',
)
