engine_sources += files(
  'chunk-log.c',
  'event-log.c',
  'lane-set.c',
  'lane.c',
  'memory-usage.c',
  'row.c',
  'timeline.c',
)
