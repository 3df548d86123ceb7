toolkit = declare_dependency(
  dependencies: [engine, adwaita],
  include_directories: '.',
  compile_args: [
    '-DAPPLICATION_ID="@0@"'.format(application_id),
    '-DSCHEMA_FOLDER="@0@"'.format(schema_folder),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

window_sources = files(
  'appearance.c',
  'application.c',
  'compare/differences.c',
  'compare/ranking.c',
  'compare/side-by-side.c',
  'launch.c',
  'link/answers.c',
  'link/curves.c',
  'link/rate-chart.c',
  'link/rate-view.c',
  'menus.c',
  'model/command-line.c',
  'model/comparison.c',
  'model/demo.c',
  'model/engine-thread.c',
  'model/examples.c',
  'model/export.c',
  'model/fix.c',
  'model/gallery-part.c',
  'model/loading.c',
  'model/match-list.c',
  'model/recording.c',
  'model/row-model.c',
  'model/run.c',
  'model/session.c',
  'model/settings.c',
  'model/survey.c',
  'model/task.c',
  'model/tracing.c',
  'pages/compare-page.c',
  'pages/link-page.c',
  'pages/match-page.c',
  'pages/page-save.c',
  'pages/page.c',
  'pages/trace-page.c',
  'pages/unsaved.c',
  'widgets/choice-row.c',
  'widgets/file-chooser.c',
  'widgets/file-row.c',
  'widgets/job-panel.c',
  'widgets/labels.c',
  'widgets/match-table.c',
  'widgets/notices.c',
  'widgets/option-row.c',
  'widgets/program-panel.c',
  'widgets/run-view.c',
  'widgets/status-line.c',
  'widgets/timeline-view.c',
  'widgets/totals.c',
  'widgets/welcome.c',
  'workbench.c',
)
subdir('chart')
subdir('trace-view')
window_sources += [icon_resources, compiled_schema]
window_sources += gnome.compile_resources(
  'window-resources',
  'resources/resources.xml',
  source_dir: 'resources',
  c_name: 'window',
)
window_sources += gnome.compile_resources(
  'example-resources',
  '../data/examples/examples.gresource.xml',
  source_dir: '../data/examples',
  c_name: 'examples',
)

# Linked whole, since no symbol refers to the resources.
window = declare_dependency(
  link_whole: static_library('window', window_sources, dependencies: toolkit),
  dependencies: toolkit,
)

workbench = executable('riffle-workbench', 'main.c', dependencies: window, install: true)
