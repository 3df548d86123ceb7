window_sources += files(
  'background-free.c',
  'browser/match-browser.c',
  'browser/pair-view.c',
  'browser/result-rows.c',
  'browser/result-table.c',
  'key-sort.c',
  'match-index.c',
  'match-list.c',
  'match-table.c',
  'results-page.c',
  'threshold/score-chart.c',
  'threshold/threshold-pane.c',
)
