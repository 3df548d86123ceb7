window_sources += files(
  'compare-page.c',
  'comparison.c',
  'gallery-part.c',
  'ranking.c',
)
