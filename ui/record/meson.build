window_sources += files(
  'cure-question.c',
  'cure-trial.c',
  'cure-view.c',
  'invocation.c',
  'loading.c',
  'output-pane.c',
  'program-fields.c',
  'program-panel.c',
  'trace-page.c',
  'tracing.c',
  'unsaved.c',
)
