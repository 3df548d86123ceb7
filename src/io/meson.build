engine_sources += files(
  'byte-buffer.c',
  'gzip-stream.c',
  'input-path.c',
  'output.c',
  'replace.c',
  'source.c',
)
