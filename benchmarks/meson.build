benchmark(
  'capture-overhead',
  find_program('capture-overhead'),
  args: [riffle, executable('capture-workload', 'capture-workload.c', dependencies: engine)],
  depends: capture_layer,
  timeout: 600,
)
