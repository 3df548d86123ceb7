window_sources += files(
  'compare-page.c',
  'comparison.c',
  'gallery-part.c',
  'ranking-export.c',
  'ranking.c',
)
