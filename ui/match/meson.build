window_sources += files(
  'export.c',
  'fix.c',
  'follow.c',
  'match-page.c',
  'run-view.c',
  'run.c',
  'totals.c',
)
