test_environment = {
  'G_DEBUG': 'fatal-warnings',
  'RIFFLE_PROGRAM': riffle.full_path(),
  'RIFFLE_SAMPLES': meson.project_source_root() / '..' / 'shared' / 'samples',
  'RIFFLE_TEST_DATA': meson.current_source_dir() / 'data',
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
}

harness = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: engine),
  include_directories: '.',
  dependencies: engine,
)

# Each folder adds {'name', 'sources'} entries, with 'dependencies' and 'depends' where it needs them.
tests = []
subdir('simcard')
subdir('support')
subdir('trace')
subdir('capture')
subdir('diagnose')
subdir('gallery')
subdir('results')
subdir('engine')
subdir('api')
subdir('bench')
subdir('cli')
subdir('checkers')
if adwaita.found()
  subdir('ui')
endif

foreach entry : tests
  test(
    entry['name'],
    executable('test-' + entry['name'], entry['sources'], dependencies: [harness] + entry.get('dependencies', [])),
    depends: [riffle, capture_layer] + entry.get('depends', []),
    env: test_environment,
    # The longest starts first, so that it does not end alone.
    priority: entry['name'] == 'engine-faults' ? 1 : 0,
    protocol: 'tap',
    timeout: 900,
  )
endforeach
