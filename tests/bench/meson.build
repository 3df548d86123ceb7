foreach name : ['faults', 'link-rate', 'simulated', 'stored', 'suites']
  tests += {'name': 'bench-' + name, 'sources': files(name + '.c', 'cards.c'), 'dependencies': [simcard_client]}
endforeach
