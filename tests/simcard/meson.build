# The loader opens the very library that a test links, so the two share one card.
simcard = shared_library(
  'simcard',
  files(
    'layer/buffer.c',
    'layer/card.c',
    'layer/command.c',
    'layer/device.c',
    'layer/event.c',
    'layer/kernel.c',
    'layer/layer.c',
    'layer/mapping.c',
    'layer/object.c',
    'layer/pose.c',
    'layer/program.c',
    'layer/queue.c',
    'layer/rectangle.c',
    'layer/schedule.c',
    'layer/settings.c',
    'layer/transfer.c',
  ),
  dependencies: [engine, dependency('threads'), dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
)
simcard_client = declare_dependency(link_with: simcard, include_directories: '.')
test_environment += {'RIFFLE_SIMCARD': simcard.full_path()}

card_context = declare_dependency(
  link_with: static_library('card-context', 'card-context.c', dependencies: [harness, simcard_client]),
  dependencies: simcard_client,
)
foreach name : ['faults', 'link', 'mapping', 'memory', 'queues']
  tests += {'name': 'simcard-' + name, 'sources': files('test-' + name + '.c'), 'dependencies': [card_context]}
endforeach
