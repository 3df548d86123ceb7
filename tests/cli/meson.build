gate = shared_library('gate', 'gate.c', dependencies: [gio, opencl], include_directories: '../../src')
localised = executable(
  'riffle-localised',
  'localised.c',
  objects: riffle.extract_all_objects(recursive: false),
  dependencies: [commands, engine],
)
test_environment += {
  'RIFFLE_GATE': gate.full_path(),
  'RIFFLE_LOCALISED': localised.full_path(),
}

foreach name : ['reports', 'samples']
  tests += {'name': 'cli-' + name, 'sources': files(name + '.c'), 'dependencies': [search_setup]}
endforeach
foreach name : [
  'cache',
  'changed-files',
  'compressed-traces',
  'damaged-traces',
  'failures',
  'full-disk',
  'locale',
  'lost-device',
  'low-memory',
  'match',
  'names',
  'sample-formats',
  'signals',
  'streams',
  'terminal',
  'updates',
]
  tests += {'name': 'cli-' + name, 'script': files(name + '.sh'), 'depends': [gate, localised, simcard]}
endforeach
if mpi.found()
  mpi_spied = executable(
    'riffle-mpi-spied',
    'mpi-spy.c',
    objects: riffle_mpi.extract_all_objects(recursive: false),
    dependencies: [commands, engine, mpi],
  )
  test_environment += {'RIFFLE_MPI_SPIED': mpi_spied.full_path()}
  tests += {'name': 'cli-mpi', 'script': files('mpi.sh'), 'depends': [riffle_mpi, mpi_spied]}
endif
