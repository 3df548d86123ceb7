test_environment = {
  'G_DEBUG': 'fatal-warnings',
  'RIFFLE_CURE_LAYER': cure_layer.full_path(),
  # No test but those of the measurement may turn on how a busy machine times a map.
  'RIFFLE_MEMORY_FACTS': 'measured',
  'RIFFLE_PROGRAM': riffle.full_path(),
  'RIFFLE_SAMPLES': meson.project_source_root() / '..' / 'shared' / 'samples',
  'RIFFLE_SANITIZER': get_option('b_sanitize'),
  'RIFFLE_TEST_DATA': meson.current_source_dir() / 'data',
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
}

harness = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: engine),
  include_directories: '.',
  dependencies: engine,
)

# Each folder adds entries with a 'name', and either C 'sources' or a shell 'script'. An entry may also have
# 'dependencies' to link with, and 'depends' to build first.
tests = []
subdir('simcard')
subdir('support')
subdir('trace')
subdir('capture')
subdir('cure')
subdir('diagnose')
subdir('compare')
subdir('gallery')
subdir('results')
subdir('engine')
subdir('api')
subdir('bench')
subdir('cli')
subdir('checkers')
subdir('drivers')
if adwaita.found()
  subdir('ui')
endif
subdir('install')
if python_headers.found()
  test_environment += {'RIFFLE_PYTHON': python.full_path()}
  tests += {'name': 'python', 'script': files('../python/tests/run'), 'depends': [python_package, simcard]}
endif

# `./run test quick` runs these: a little of every part, in about a minute on two cores.
quick_tests = [
  'simcard-mapping', 'simcard-memory',
  'support-printable', 'support-units',
  'trace-chrome', 'trace-reader', 'trace-row', 'trace-store', 'trace-timeline',
  'capture-dispatch', 'capture-layer', 'capture-stored',
  'diagnose-files', 'diagnose-mappings', 'diagnose-no-verdict', 'diagnose-transfers',
  'gallery-binary', 'gallery-fps', 'gallery-gallery', 'gallery-hashes', 'gallery-npy', 'gallery-pairing', 'gallery-table',
  'results-formats', 'results-output',
  'engine-devices', 'engine-planner', 'engine-queries',
  'api-examples', 'api-library',
  'bench-stored', 'bench-suites',
  'cli-damaged-traces', 'cli-failures', 'cli-match', 'cli-reports', 'cli-streams',
  'ui-chart', 'ui-figures', 'ui-journeys', 'ui-match-list',
  'install-files', 'python',
]

foreach entry : tests
  if 'script' in entry
    program = find_program(entry['script'])
  else
    program = executable('test-' + entry['name'], entry['sources'], dependencies: [harness] + entry.get('dependencies', []))
  endif
  test(
    entry['name'],
    program,
    depends: [riffle, capture_layer, cure_layer, digest_layer] + entry.get('depends', []),
    env: test_environment,
    # The longest starts first, so that it does not end alone.
    priority: entry['name'] == 'engine-faults' ? 1 : 0,
    protocol: 'tap',
    suite: quick_tests.contains(entry['name']) ? ['quick'] : [],
    timeout: 900,
  )
endforeach
