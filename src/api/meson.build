engine_sources += files(
  'devices.c',
  'gallery.c',
  'matcher.c',
  'option-entries.c',
  'option-table.c',
  'options.c',
  'progress.c',
  'replace.c',
  'watch.c',
)
