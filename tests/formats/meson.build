test_files = declare_dependency(link_with: static_library('test-files', 'files.c', dependencies: harness))

foreach name : ['generate', 'npy', 'output']
  tests += {'name': 'formats-' + name, 'sources': files(name + '.c'), 'dependencies': [test_files]}
endforeach
