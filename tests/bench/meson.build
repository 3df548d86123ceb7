foreach name : ['faults', 'limits', 'link-rate', 'memory', 'simulated', 'stored', 'suites']
  tests += {'name': 'bench-' + name, 'sources': files(name + '.c', 'cards.c'), 'dependencies': [simcard_client]}
endforeach
tests += {
  'name': 'bench-poses',
  'sources': files('poses.c', 'cards.c'),
  'dependencies': [simcard_client],
  'depends': [fault_program],
}
tests += {'name': 'bench-pcie', 'sources': files('pcie.c'), 'depends': [simcard, fault_program]}
