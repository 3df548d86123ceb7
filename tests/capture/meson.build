capture_subject = executable(
  'capture-subject',
  files('subject-contents.c', 'subject-details.c', 'subject-endings.c', 'subject-memory.c', 'subject-order.c', 'subject.c'),
  include_directories: '../../src',
  dependencies: [gio, opencl],
)
test_environment += {'RIFFLE_SUBJECT': capture_subject.full_path(), 'RIFFLE_LAYER': capture_layer.full_path()}

foreach name : ['layer', 'launcher', 'command', 'dispatch', 'endings', 'stored']
  tests += {
    'name': 'capture-' + name,
    'sources': files(name + '.c', 'perfetto.c', 'recording.c'),
    'depends': [capture_subject, simcard],
  }
endforeach

tests += {
  'name': 'capture-details',
  'sources': files('../../src/capture/layer/build-log.c', 'details.c', 'perfetto.c', 'recording.c'),
  'depends': [capture_subject],
}

subdir('sites')
