tests += {'name': 'support-units', 'sources': files('units.c')}
tests += {'name': 'support-printable', 'sources': files('printable.c')}
