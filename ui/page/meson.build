window_sources += files(
  'job-panel.c',
  'option-row.c',
  'page-save.c',
  'page.c',
)
