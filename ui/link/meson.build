window_sources += files(
  'advice.c',
  'answers.c',
  'bench-task.c',
  'curves.c',
  'link-page.c',
  'rate-chart.c',
  'rate-view.c',
)
