install_environment = test_environment + {'RIFFLE_PROGRAMS': ' '.join(programs)}
install_depends = [riffle]
if mpi.found()
  install_depends += riffle_mpi
endif
if adwaita.found()
  install_depends += workbench
endif

test(
  'install-files',
  executable('test-install-files', 'files.c', dependencies: harness),
  depends: install_depends,
  env: install_environment,
  protocol: 'tap',
  timeout: 900,
)
