window_sources += files(
  'command-line.c',
  'demo.c',
  'diagnose-task.c',
  'engine-thread.c',
  'examples.c',
  'history.c',
  'option-words.c',
  'recording.c',
  'row-model.c',
  'session.c',
  'settings.c',
  'task.c',
)
