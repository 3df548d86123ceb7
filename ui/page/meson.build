window_sources += files(
  'array-question.c',
  'file-check.c',
  'file-checker.c',
  'job-panel.c',
  'option-purpose.c',
  'option-row.c',
  'page-save.c',
  'page.c',
)
