subdir('yardsticks')

benchmark(
  'capture-overhead',
  find_program('capture-overhead'),
  args: [riffle, executable('capture-workload', 'capture-workload.c', dependencies: engine)],
  depends: capture_layer,
  timeout: 600,
)

if adwaita.found()
  benchmark('timeline', executable('timeline', 'timeline.c', dependencies: [test_window, harness]), timeout: 600)
endif
