cli_sources = files(
  'main.c',
)
