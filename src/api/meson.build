engine_sources += files(
  'devices.c',
  'matcher.c',
  'option-entries.c',
  'option-table.c',
  'options.c',
  'progress.c',
  'watch.c',
)
