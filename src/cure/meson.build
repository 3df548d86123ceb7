subdir('digest')
subdir('layer')

cure_sources = files(
  'check.c',
  'check-text.c',
  'cures.c',
  'digest-list.c',
  'launch.c',
  'lists.c',
  'report.c',
)
