application_id = 'local.riffle.Workbench'
schema_folder = datadir / 'glib-2.0' / 'schemas'

# The program's folder may not be on the desktop's PATH.
desktop_file = configure_file(
  input: application_id + '.desktop.in',
  output: '@BASENAME@',
  configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
  install_dir: datadir / 'applications',
)
install_data(application_id + '.metainfo.xml', install_dir: datadir / 'metainfo')
install_data(application_id + '.mime.xml', rename: application_id + '.xml', install_dir: datadir / 'mime' / 'packages')
install_data(application_id + '.svg', install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps')
install_data(application_id + '-symbolic.svg', install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps')
install_data(application_id + '.gschema.xml', install_dir: schema_folder)

# These serve a window that is not installed.
icon_resources = gnome.compile_resources('icon-resources', 'icons.gresource.xml', c_name: 'icons')
compiled_schema = gnome.compile_schemas(build_by_default: true, depend_files: application_id + '.gschema.xml')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', native: true, required: false).found(),
  update_desktop_database: find_program('update-desktop-database', native: true, required: false).found(),
  update_mime_database: find_program('update-mime-database', native: true, required: false).found(),
)
