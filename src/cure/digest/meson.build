digest_layer = shared_library(
  'riffle-digest',
  files(
    '../../capture/layer/hash.c',
    'arrivals.c',
    'layer.c',
    'log.c',
    'memory.c',
    'reads.c',
    'waits.c',
    'writes.c',
  ),
  dependencies: [loader_layer, xxhash_headers],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: layer_folder,
)
