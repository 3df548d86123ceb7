toolkit = declare_dependency(
  dependencies: [engine, adwaita],
  include_directories: '.',
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

window_sources = files(
  'launch.c',
  'match-page.c',
  'model/demo.c',
  'model/engine-thread.c',
  'model/export.c',
  'model/match-list.c',
  'model/row-model.c',
  'model/run.c',
  'widgets/choice-row.c',
  'widgets/file-chooser.c',
  'widgets/file-row.c',
  'widgets/job-panel.c',
  'widgets/labels.c',
  'widgets/match-table.c',
  'widgets/notices.c',
  'widgets/option-row.c',
  'widgets/run-view.c',
  'widgets/timeline-view.c',
  'widgets/totals.c',
  'workbench.c',
)
subdir('chart')
subdir('trace-view')
window_sources += gnome.compile_resources(
  'window-resources',
  'resources/resources.xml',
  source_dir: 'resources',
  c_name: 'window',
)

# Linked whole, since no symbol refers to the resources.
window = declare_dependency(
  link_whole: static_library('window', window_sources, dependencies: toolkit),
  dependencies: toolkit,
)

workbench = executable('riffle-workbench', 'main.c', dependencies: window)
