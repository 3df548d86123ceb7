engine_sources += files(
  'event-log.c',
  'lane-set.c',
  'lane.c',
  'memory-usage.c',
  'row.c',
  'timeline.c',
)
