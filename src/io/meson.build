engine_sources += files(
  'output.c',
  'pile.c',
  'replace.c',
  'source.c',
)
