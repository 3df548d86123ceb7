# Under a sanitizer, the plain scan would take most of the time.
reference = static_library('reference', 'reference.c', dependencies: harness, override_options: 'b_sanitize=none')
match_rig = declare_dependency(
  link_with: [static_library('engine-rig', 'rig-modes.c', 'rig.c', dependencies: harness), reference],
)

foreach name : ['planner', 'precision', 'properties', 'queries', 'vectors']
  tests += {'name': 'engine-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig]}
endforeach
foreach name : ['card', 'devices', 'faults']
  tests += {'name': 'engine-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig, simcard_client]}
endforeach
