engine_sources += files(
  'results.c',
  'results_grid.c',
  'results_text.c',
)
