engine_sources += files(
  'arguments.c',
  'choices.c',
  'error.c',
  'json.c',
  'parallel.c',
  'printable.c',
  'progress.c',
  'random.c',
  'units.c',
)
