window_sources += files(
  'appearance.c',
  'application.c',
  'help.c',
  'launch.c',
  'menus.c',
  'run-actions.c',
  'workbench.c',
)
