cli_sources = files(
  'bench.c',
  'devices.c',
  'diagnose.c',
  'generate.c',
  'info.c',
  'last-words.c',
  'match.c',
  'process.c',
  'terminal.c',
  'trace.c',
)
