project(
  'riffle',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DRIFFLE_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  # The host's exact scorer must round as the kernels do.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wshadow',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

# As system headers, the libraries' own code draws no warnings.
gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
opencl = dependency('OpenCL', include_type: 'system')
json_c = dependency('json-c', include_type: 'system')
libcsv = cc.find_library('csv', has_headers: 'csv.h')
zlib = dependency('zlib', include_type: 'system')
libzip = dependency('libzip', include_type: 'system')
hdf5 = dependency('hdf5', version: '>= 1.10.5', method: 'pkg-config', required: get_option('hdf5'), include_type: 'system')
lzf = dependency('liblzf', required: get_option('hdf5'), include_type: 'system')
reads_hdf5 = hdf5.found() and lzf.found()
libdl = dependency('dl')
libm = cc.find_library('m')
mpi = dependency('ompi-c', required: get_option('mpi'), include_type: 'system')
adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('workbench'), include_type: 'system')

wheel = get_option('wheel')
layer_folder = get_option('libdir') / 'riffle'
if wheel
  # pip unpacks a wheel's data into the environment's root, so the layers end up where `riffle` looks for them.
  layer_folder = get_option('datadir') / layer_folder
endif

subdir('kernels')
subdir('src')

commands = declare_dependency(link_with: static_library('commands', cli_sources, dependencies: engine))
riffle = executable('riffle', 'src/cli/main.c', dependencies: [commands, engine], install: true)
if mpi.found()
  riffle_mpi = executable('riffle-mpi', 'src/cli/mpi.c', dependencies: [commands, engine, mpi], install: true)
endif
alias_target('program', riffle, capture_layer, cure_layer, digest_layer)
if not wheel
  subdir('data')
endif
if wheel or get_option('tests')
  subdir('python')
endif
if adwaita.found()
  subdir('ui')
endif

if get_option('tests')
  subdir('docs/examples')
  subdir('tests')
  subdir('benchmarks')
  executable('portable-programs', 'tools/portable-programs.c', dependencies: engine)
endif
