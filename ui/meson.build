toolkit = declare_dependency(
  dependencies: [engine, adwaita],
  include_directories: '.',
  compile_args: [
    '-DAPPLICATION_ID="@0@"'.format(application_id),
    '-DSCHEMA_FOLDER="@0@"'.format(schema_folder),
    '-DMANUAL_FOLDER="@0@"'.format(get_option('datadir') / 'doc' / 'riffle'),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

window_sources = []
subdir('chart')
subdir('model')
subdir('widgets')
subdir('trace-view')
subdir('page')
subdir('results')
subdir('runs')
subdir('match')
subdir('link')
subdir('compare')
subdir('record')
subdir('shell')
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

workbench = executable('riffle-workbench', 'shell' / 'main.c', dependencies: window, install: true)
