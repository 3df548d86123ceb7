window_sources += files(
  'appearance.c',
  'application.c',
  'launch.c',
  'menus.c',
  'workbench.c',
)
