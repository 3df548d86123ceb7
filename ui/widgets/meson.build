window_sources += files(
  'choice-row.c',
  'data-table.c',
  'file-chooser.c',
  'file-row.c',
  'labels.c',
  'notices.c',
  'stale-banner.c',
  'status-line.c',
  'timing-bar.c',
  'welcome.c',
)
