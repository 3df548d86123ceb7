engine_sources += files(
  'budget.c',
  'buffer.c',
  'cache.c',
  'device.c',
  'facts.c',
  'hopper.c',
  'info.c',
  'kernel.c',
  'link-rate.c',
  'opencl.c',
  'queue.c',
  'select.c',
)
