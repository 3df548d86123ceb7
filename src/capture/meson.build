# It takes only types from GLib's headers, and the linker refuses any symbol that is not libc's.
capture_layer = shared_library(
  'riffle-capture',
  files(
    '../trace/core-wait.c',
    'layer/calls/allocate.c',
    'layer/calls/buffer.c',
    'layer/calls/command.c',
    'layer/calls/compute.c',
    'layer/calls/extensions.c',
    'layer/calls/image.c',
    'layer/calls/svm.c',
    'layer/calls/transfer.c',
    'layer/call.c',
    'layer/device.c',
    'layer/event.c',
    'layer/harvest.c',
    'layer/intern.c',
    'layer/layer.c',
    'layer/log.c',
    'layer/memory.c',
    'layer/queue.c',
    'layer/table.c',
  ),
  include_directories: '..',
  dependencies: [
    gio.partial_dependency(compile_args: true, includes: true),
    opencl.partial_dependency(compile_args: true, includes: true),
    dependency('threads'),
    dependency('dl'),
  ],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: get_option('libdir') / 'riffle',
)

engine_sources += configure_file(
  output: 'places.h',
  configuration: {
    # From bindir, unless they are absolute.
    'CAPTURE_LAYER_FOLDER': '"@0@"'.format('..' / get_option('libdir') / 'riffle'),
    'CAPTURE_LIBDIR': '"@0@"'.format('..' / get_option('libdir')),
    'CAPTURE_LOADER_FOLDER': '"@0@"'.format(opencl.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')),
  },
)
engine_sources += files(
  'capture.c',
  'decoder.c',
  'environment.c',
  'loader.c',
  'program.c',
  'scratch.c',
  'tail.c',
)
