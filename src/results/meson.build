engine_sources += files(
  'results-grid.c',
  'results-text.c',
  'results.c',
)
