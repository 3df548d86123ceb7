engine_sources += files(
  'option-entries.c',
  'option-table.c',
  'options.c',
  'watch.c',
)
