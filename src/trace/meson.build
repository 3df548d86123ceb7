engine_sources += files(
  'chrome.c',
  'event-file.c',
  'import-cliloader.c',
  'import-riffle.c',
  'import.c',
  'lane.c',
  'lookahead.c',
  'reader.c',
  'record.c',
  'store.c',
  'stored-event.c',
  'timeline.c',
)
