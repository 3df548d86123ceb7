engine_sources += files(
  'byte-buffer.c',
  'gzip-stream.c',
  'output.c',
  'replace.c',
  'source.c',
)
