test_environment += {'RIFFLE_SOURCE': meson.project_source_root(), 'RIFFLE_BUILD': meson.project_build_root()}

# An earlier release's example sees only that release's header, and runs on today's library.
released_nearest = executable(
  'released-nearest',
  '../data/release-9f49e3b/nearest.c',
  include_directories: '../data/release-9f49e3b',
  link_with: libriffle,
  dependencies: gio,
)

tests += {'name': 'api-library', 'sources': files('library.c')}
tests += {'name': 'api-examples', 'script': files('examples.sh'), 'depends': [libriffle, nearest_example, released_nearest]}
tests += {'name': 'api-arrays', 'sources': files('arrays.c')}
tests += {'name': 'api-soak', 'sources': files('soak.c'), 'dependencies': [search_setup, simcard_client]}
tests += {'name': 'api-long-run', 'sources': files('long-run.c'), 'dependencies': [search_setup]}
tests += {'name': 'api-misuse', 'sources': files('misuse.c'), 'dependencies': [search_setup]}
tests += {'name': 'api-updates', 'sources': files('updates.c'), 'dependencies': [search_setup, simcard_client]}
tests += {'name': 'api-queries', 'sources': files('queries.c'), 'dependencies': [search_setup]}
