window_sources += files(
  'array-question.c',
  'file-check.c',
  'file-checker.c',
  'groups-row.c',
  'job-layout.c',
  'job-panel.c',
  'option-purpose.c',
  'option-row.c',
  'page-save.c',
  'page.c',
)
