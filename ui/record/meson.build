window_sources += files(
  'loading.c',
  'program-panel.c',
  'trace-page.c',
  'tracing.c',
  'unsaved.c',
)
