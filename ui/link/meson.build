window_sources += files(
  'answers.c',
  'curves.c',
  'link-page.c',
  'rate-chart.c',
  'rate-view.c',
  'survey.c',
)
