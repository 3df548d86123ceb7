window_sources += files(
  'blocks-paint.c',
  'blocks.c',
  'chart.c',
  'marks.c',
  'overview.c',
  'palette.c',
  'pen.c',
  'plot.c',
  'ruler.c',
  'span.c',
  'strips.c',
  'words.c',
)
