foreach name : ['faults', 'limits', 'link-rate', 'memory', 'poses', 'simulated', 'stored', 'suites']
  tests += {'name': 'bench-' + name, 'sources': files(name + '.c', 'cards.c'), 'dependencies': [simcard_client]}
endforeach
tests += {'name': 'bench-pcie', 'sources': files('pcie.c'), 'depends': [simcard, fault_program]}
