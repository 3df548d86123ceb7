engine_sources += files(
  'results-grid.c',
  'results-text.c',
  'results.c',
  'rows.c',
  'score-text.c',
)
