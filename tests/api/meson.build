test_environment += {'RIFFLE_SOURCE': meson.project_source_root(), 'RIFFLE_BUILD': meson.project_build_root()}
tests += {'name': 'api-library', 'sources': files('library.c'), 'depends': [libriffle, nearest_example]}
tests += {'name': 'api-soak', 'sources': files('soak.c'), 'dependencies': [search_setup, simcard_client]}
tests += {'name': 'api-long-run', 'sources': files('long-run.c'), 'dependencies': [search_setup]}
tests += {'name': 'api-misuse', 'sources': files('misuse.c'), 'dependencies': [search_setup]}
tests += {'name': 'api-updates', 'sources': files('updates.c'), 'dependencies': [search_setup, simcard_client]}
