test_environment += {'RIFFLE_PROGRAMS': ' '.join(programs), 'RIFFLE_VERSION': meson.project_version()}
install_depends = []
if mpi.found()
  install_depends += riffle_mpi
endif
if adwaita.found()
  install_depends += workbench
endif
tests += {'name': 'install-files', 'script': files('files.sh'), 'depends': install_depends}
