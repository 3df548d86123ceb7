engine_sources = [kernel_resources]
# Libraries that need flags of their own, and become part of the engine.
engine_parts = []
subdir('support')
subdir('io')
subdir('trace')
subdir('timeline')
subdir('layer')
subdir('capture')
subdir('cure')
subdir('diagnose')
subdir('compare')
subdir('gallery')
subdir('results')
subdir('device')
subdir('transfer')
subdir('engine')
subdir('api')
subdir('cluster')
subdir('job')
subdir('bench')
subdir('cli')

engine_dependencies = [gio, opencl, json_c, libcsv, zlib, libzip, libdl, libm]
engine_archive = static_library('engine', engine_sources, link_whole: engine_parts, dependencies: engine_dependencies)
# The launcher stays out of libriffle, whose users should not need what reads debug information.
capture_archive = static_library(
  'capture',
  capture_sources,
  cure_sources,
  capture_places,
  dependencies: engine_dependencies + symbol_dependencies,
)
engine = declare_dependency(
  link_with: [capture_archive, engine_archive],
  include_directories: '.',
  dependencies: engine_dependencies,
)

# The map is the list of exported symbols: it only ever grows.
libriffle = shared_library(
  'riffle',
  link_whole: engine_archive,
  dependencies: engine_dependencies,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'riffle.map', '-Wl,-z,nodelete'],
  link_depends: 'riffle.map',
  soversion: 0,
  install: not wheel,
)
if not wheel
  install_headers('riffle.h')
  import('pkgconfig').generate(
    name: 'riffle',
    description: 'Exact nearest-neighbour search on OpenCL devices',
    libraries: ['-L${libdir}', '-lriffle'],
    requires: 'gio-2.0',
  )
endif
public_api = declare_dependency(link_with: libriffle, include_directories: '.', dependencies: gio)
