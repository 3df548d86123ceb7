engine_sources += files(
  'byte-buffer.c',
  'output.c',
  'replace.c',
  'source.c',
)
