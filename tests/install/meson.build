test_environment += {'RIFFLE_PROGRAMS': ' '.join(programs)}
install_depends = []
if mpi.found()
  install_depends += riffle_mpi
endif
if adwaita.found()
  install_depends += workbench
endif
tests += {'name': 'install-files', 'sources': files('files.c'), 'depends': install_depends}
