engine_sources += files(
  'chrome.c',
  'event-file.c',
  'import-cliloader.c',
  'import-riffle.c',
  'import.c',
  'lane.c',
  'reader.c',
  'record.c',
  'store.c',
  'timeline.c',
)
