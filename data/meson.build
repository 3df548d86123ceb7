datadir = get_option('datadir')

programs = ['riffle']
if mpi.found()
  programs += 'riffle-mpi'
endif
if adwaita.found()
  programs += 'riffle-workbench'
  subdir('desktop')
endif

foreach program : programs
  install_data('riffle.bash', rename: program, install_dir: datadir / 'bash-completion' / 'completions')
  configure_file(
    input: 'man' / program + '.1.in',
    output: '@BASENAME@',
    configuration: {'VERSION': meson.project_version(), 'MANUAL': get_option('prefix') / datadir / 'doc' / 'riffle'},
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

# Laid out as in the source, so that the links hold.
install_data('../README.md', '../CHANGELOG.md', install_dir: datadir / 'doc' / 'riffle')
install_subdir(
  '../docs',
  install_dir: datadir / 'doc' / 'riffle' / 'docs',
  strip_directory: true,
  exclude_files: ['examples/meson.build', 'images/remake-workbench.sh'],
)
