tests += {'name': 'results-formats', 'sources': files('results.c'), 'dependencies': [test_files]}
tests += {'name': 'results-output', 'sources': files('output.c'), 'dependencies': [test_files]}
tests += {'name': 'results-large', 'sources': files('large.c'), 'dependencies': [test_files]}
