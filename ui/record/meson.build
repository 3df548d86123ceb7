window_sources += files(
  'invocation.c',
  'loading.c',
  'program-fields.c',
  'program-panel.c',
  'trace-page.c',
  'tracing.c',
  'unsaved.c',
)
