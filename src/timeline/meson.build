engine_sources += files(
  'event-log.c',
  'holdings.c',
  'lane-set.c',
  'lane.c',
  'row.c',
  'timeline.c',
)
