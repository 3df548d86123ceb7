match_rig = declare_dependency(
  link_with: static_library('match-rig', 'reference.c', 'rig-modes.c', 'rig.c', dependencies: harness),
)

foreach name : ['planner', 'properties', 'queries', 'vectors']
  tests += {'name': 'match-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig]}
endforeach
foreach name : ['card', 'devices', 'faults']
  tests += {'name': 'match-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig, simcard_client]}
endforeach
