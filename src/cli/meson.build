cli_sources = files(
  'bench.c',
  'devices.c',
  'diagnose.c',
  'generate.c',
  'info.c',
  'main.c',
  'match.c',
  'terminal.c',
  'trace.c',
)
