engine_sources += files(
  'blocks.c',
  'feed.c',
  'free-memory.c',
  'memory.c',
  'mode.c',
  'pages.c',
  'placement.c',
  'readback.c',
  'segment.c',
  'stream.c',
  'updater.c',
  'updates.c',
)
