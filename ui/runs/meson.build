window_sources += files(
  'run-list.c',
  'run-questions.c',
  'run-row.c',
)
