engine_sources += files(
  'link.c',
  'meter.c',
  'pattern.c',
  'report.c',
)
