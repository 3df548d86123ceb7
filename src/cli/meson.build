cli_sources = files(
  'devices.c',
  'generate.c',
  'info.c',
  'main.c',
  'match.c',
  'terminal.c',
  'trace.c',
)
