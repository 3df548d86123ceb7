# What every loader layer is built with. It takes only types from GLib's headers, and the linker refuses any symbol that
# is not in a library which the layer names.
loader_layer = declare_dependency(
  link_whole: static_library(
    'loader-layer',
    files('driver.c', 'entry.c', 'lock.c', 'table.c'),
    include_directories: '..',
    dependencies: [
      gio.partial_dependency(compile_args: true, includes: true),
      opencl.partial_dependency(compile_args: true, includes: true),
    ],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '..',
  dependencies: [
    gio.partial_dependency(compile_args: true, includes: true),
    opencl.partial_dependency(compile_args: true, includes: true),
    dependency('threads'),
    dependency('dl'),
  ],
  link_args: '-Wl,-z,nodelete',
)
