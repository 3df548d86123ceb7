engine_sources += files(
  'gather.c',
  'rank-merger.c',
)
