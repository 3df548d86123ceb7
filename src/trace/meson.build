engine_sources += files(
  'chrome.c',
  'core-wait.c',
  'import/event-file.c',
  'import/import-cliloader.c',
  'import/import-foreign.c',
  'import/import-riffle.c',
  'import/import.c',
  'import/lookahead.c',
  'import/stored-event.c',
  'reader.c',
  'record.c',
  'store.c',
)
