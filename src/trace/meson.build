engine_sources += files(
  'chrome.c',
  'lane.c',
  'reader.c',
  'record.c',
  'store.c',
  'timeline.c',
)
