builds_folder = '../../src/cure/layer/builds'
tests += {'name': 'cure-builds-source', 'sources': files('builds-source.c', builds_folder / 'source.c')}
tests += {
  'name': 'cure-builds',
  'sources': files(
    '../../src/layer/table.c',
    'builds-driver.c',
    'builds.c',
    builds_folder / 'kernels.c',
    builds_folder / 'source.c',
    builds_folder / 'store.c',
    builds_folder / 'variables.c',
    builds_folder / 'builds.c',
  ),
}
foreach name : ['callbacks', 'crowded', 'defaults', 'faults']
  tests += {'name': 'cure-' + name, 'sources': files(name + '.c', 'cured-card.c'), 'dependencies': [card_context]}
endforeach
subdir('random')
