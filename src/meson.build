engine_sources = [kernel_resources]
subdir('support')
subdir('trace')
subdir('capture')
subdir('diagnose')
subdir('formats')
subdir('device')
subdir('transfer')
subdir('match')
subdir('bench')
subdir('cli')

engine_dependencies = [gio, opencl, json_c, libcsv, zlib, libm]
engine = declare_dependency(
  link_with: static_library('engine', engine_sources, dependencies: engine_dependencies),
  include_directories: '.',
  dependencies: engine_dependencies,
)
