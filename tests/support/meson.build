tests += {'name': 'support-units', 'sources': files('units.c')}
tests += {'name': 'support-printable', 'sources': files('printable.c')}
tests += {'name': 'support-parallel', 'sources': files('parallel.c')}
