foreach name : ['failures', 'match', 'samples']
  tests += {'name': 'cli-' + name, 'sources': files(name + '.c'), 'dependencies': [match_rig]}
endforeach
if mpi.found()
  tests += {'name': 'cli-mpi', 'sources': files('mpi.c'), 'depends': [riffle_mpi]}
endif
