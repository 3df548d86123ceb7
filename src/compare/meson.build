engine_sources += files(
  'change.c',
  'comparison-report.c',
  'run-comparison.c',
  'stats-run.c',
  'stored-run.c',
  'traced-run.c',
)
