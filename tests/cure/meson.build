builds_folder = '../../src/cure/layer'
tests += {'name': 'cure-builds-source', 'sources': files('builds-source.c', builds_folder / 'builds-source.c')}
tests += {
  'name': 'cure-builds',
  'sources': files(
    '../../src/layer/table.c',
    'builds-driver.c',
    'builds.c',
    builds_folder / 'builds-kernels.c',
    builds_folder / 'builds-source.c',
    builds_folder / 'builds-store.c',
    builds_folder / 'builds.c',
  ),
}
