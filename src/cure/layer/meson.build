cure_layer_sources = files(
  '../cures.c',
  'layer.c',
  'settings.c',
  'tally.c',
)

cure_layer = shared_library(
  'riffle-cure',
  cure_layer_sources,
  dependencies: loader_layer,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'riffle',
)
