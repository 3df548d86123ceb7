window_sources += files(
  'compare-page.c',
  'comparison.c',
  'differences.c',
  'gallery-part.c',
  'ranking.c',
  'side-by-side.c',
)
