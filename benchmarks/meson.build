subdir('yardsticks')

benchmark(
  'capture-overhead',
  find_program('capture-overhead'),
  args: [riffle, executable('capture-workload', 'capture-workload.c', dependencies: engine)],
  depends: capture_layer,
  timeout: 600,
)

benchmark('auto-mode', find_program('auto-mode.py'), args: ['--riffle', riffle], timeout: 1800)

if python_headers.found()
  benchmark(
    'python-overhead',
    python,
    args: files('python-overhead.py'),
    env: {'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: python_package,
    timeout: 600,
  )
endif

# These are the targets of a card. Where memory is shared, there is little for the cures to save.
cure_workload = executable(
  'cure-workload',
  'cure-workload.c',
  '../docs/examples/example.c',
  include_directories: '../docs/examples',
  dependencies: opencl,
)
benchmark(
  'cure-speed',
  find_program('cure-speed'),
  args: [
    [cure_layer, '5'],
    ['3', examples[0].full_path()],
    ['0.97', examples[1].full_path()],
    ['5', cure_workload.full_path() + ' small-writes'],
    ['0.97', cure_workload.full_path() + ' launches'],
  ],
  depends: [cure_workload, examples],
  timeout: 600,
)

if adwaita.found()
  benchmark('timeline', executable('timeline', 'timeline.c', dependencies: [test_window, harness]), timeout: 600)
  benchmark('results', executable('results', 'results.c', dependencies: [test_window, harness]), timeout: 600)
endif
