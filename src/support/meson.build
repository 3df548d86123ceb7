engine_sources += files(
  'arguments.c',
  'choices.c',
  'error.c',
  'json.c',
  'opencl-status.c',
  'parallel.c',
  'printable.c',
  'progress.c',
  'random.c',
  'shell.c',
  'sort.c',
  'units.c',
)
