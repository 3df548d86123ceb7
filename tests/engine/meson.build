# Under a sanitizer, the plain scan would take most of the time.
reference = static_library(
  'reference',
  'reference.c',
  'subject-reference.c',
  dependencies: harness,
  override_options: 'b_sanitize=none',
)
search_setup = declare_dependency(
  link_with: [
    static_library('search-setup', 'mode-calls.c', 'search-setup.c', 'subject-setup.c', dependencies: harness),
    reference,
  ],
)

foreach name : ['delivery', 'ranking', 'spill']
  tests += {'name': 'engine-' + name, 'sources': files(name + '.c')}
endforeach
foreach name : ['arithmetic', 'estimates', 'planner', 'precision', 'properties', 'queries', 'selection', 'subjects', 'vectors']
  tests += {'name': 'engine-' + name, 'sources': files(name + '.c'), 'dependencies': [search_setup]}
endforeach
foreach name : ['card', 'devices', 'faults', 'poses']
  tests += {'name': 'engine-' + name, 'sources': files(name + '.c'), 'dependencies': [search_setup, simcard_client]}
endforeach
