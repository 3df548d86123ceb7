window_sources += files(
  'match-list.c',
  'match-table.c',
)
