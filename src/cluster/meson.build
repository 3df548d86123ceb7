engine_sources += files(
  'team-gather.c',
  'team-relay.c',
)
