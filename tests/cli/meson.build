foreach name : ['failures', 'match', 'samples']
  tests += {'name': 'cli-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig]}
endforeach
