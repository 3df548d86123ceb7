subdir('layer')

cure_sources = files(
  'cures.c',
  'launch.c',
)
