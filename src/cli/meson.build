cli_sources = files(
  'bench.c',
  'compare.c',
  'devices.c',
  'diagnose.c',
  'generate.c',
  'info.c',
  'crash-hints.c',
  'match.c',
  'process.c',
  'terminal.c',
  'trace.c',
)
