fault_program = executable('fault-program', 'programs/faults.c', 'programs/fixture.c', dependencies: engine)
busy_maps = executable('busy-maps', 'programs/busy-maps.c', 'programs/fixture.c', dependencies: engine)
test_environment += {'RIFFLE_BUSY_MAPS': busy_maps.full_path()}
test_environment += {'RIFFLE_FAULT_PROGRAM': fault_program.full_path(), 'RIFFLE_EXAMPLES': examples_folder}

tests += {'name': 'diagnose-programs', 'sources': files('programs.c'), 'depends': [fault_program, busy_maps, simcard] + examples}
tests += {'name': 'diagnose-remedies', 'sources': files('remedies.c'), 'depends': [fault_program, simcard]}
foreach name : ['narrow-link', 'figures', 'transfers', 'mappings', 'files', 'no-verdict', 'ranges', 'host']
  tests += {'name': 'diagnose-' + name, 'sources': files(name + '.c', 'made-up-run.c')}
endforeach
foreach name : ['sites', 'profile', 'report', 'cures']
  tests += {'name': 'diagnose-' + name, 'sources': files(name + '.c', 'made-up-run.c')}
endforeach
foreach name : ['dataflow', 'needless', 'health', 'stages']
  tests += {'name': 'diagnose-' + name, 'sources': files(name + '.c', 'made-up-run.c')}
endforeach
