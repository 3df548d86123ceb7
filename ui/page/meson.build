window_sources += files(
  'file-check.c',
  'file-checker.c',
  'job-panel.c',
  'option-purpose.c',
  'option-row.c',
  'page-save.c',
  'page.c',
)
