tests += {'name': 'support-units', 'sources': files('units.c')}
