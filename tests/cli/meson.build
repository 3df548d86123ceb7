gate = shared_library('gate', 'gate.c', dependencies: [gio, opencl], include_directories: '../../src')
localised = executable(
  'riffle-localised',
  'localised.c',
  objects: riffle.extract_all_objects(recursive: false),
  dependencies: [commands, engine],
)
cure_subject = executable('cure-subject', 'cure-subject.c', dependencies: [gio, opencl])
wrong_cure = shared_library('wrong-cure', 'wrong-cure.c', dependencies: loader_layer, gnu_symbol_visibility: 'hidden')
test_environment += {
  'RIFFLE_CURE_SUBJECT': cure_subject.full_path(),
  'RIFFLE_DIGEST_LAYER': digest_layer.full_path(),
  'RIFFLE_GATE': gate.full_path(),
  'RIFFLE_LOCALISED': localised.full_path(),
  'RIFFLE_WRONG_CURE': wrong_cure.full_path(),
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
  'subjects',
  'terminal',
  'truth',
  'updates',
]
  tests += {'name': 'cli-' + name, 'script': files(name + '.sh'), 'depends': [gate, localised, simcard]}
endforeach
tests += {'name': 'cli-cure-gain', 'sources': files('cure-gain.c'), 'dependencies': [commands]}
tests += {'name': 'cli-cure', 'script': files('cure.sh'), 'depends': [cure_subject, simcard, wrong_cure]}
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
