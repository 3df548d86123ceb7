tests += {'name': 'compare-change', 'sources': files('change.c')}
tests += {'name': 'compare-command', 'sources': files('command.c', '../diagnose/made-up-run.c')}
