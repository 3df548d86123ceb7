window_sources += files(
  'key-sort.c',
  'match-browser.c',
  'match-index.c',
  'match-list.c',
  'match-table.c',
  'pair-view.c',
  'result-rows.c',
  'result-table.c',
  'results-page.c',
  'score-chart.c',
  'threshold-pane.c',
)
