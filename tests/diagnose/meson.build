fault_program = executable('fault-program', 'programs/faults.c', 'programs/fixture.c', dependencies: engine)
test_environment += {'RIFFLE_FAULT_PROGRAM': fault_program.full_path(), 'RIFFLE_EXAMPLES': examples_folder}

tests += {'name': 'diagnose-programs', 'sources': files('programs.c'), 'depends': [fault_program, simcard] + examples}
foreach name : ['transfers', 'mappings', 'files', 'no-verdict']
  tests += {'name': 'diagnose-' + name, 'sources': files(name + '.c', 'story.c')}
endforeach
