test_files = declare_dependency(link_with: static_library('test-files', 'files.c', dependencies: harness))

foreach name : ['binary', 'commands', 'fps', 'gallery', 'generate', 'hashes', 'json', 'lists', 'masks', 'npy', 'pairing', 'samples', 'table', 'written-bits', 'written-tables']
  tests += {'name': 'gallery-' + name, 'sources': files(name + '.c'), 'dependencies': [test_files]}
endforeach
tests += {'name': 'gallery-containers', 'sources': files('containers.c'), 'dependencies': [test_files]}
if reads_hdf5
  tests += {'name': 'gallery-hdf5', 'sources': files('hdf5.c'), 'dependencies': [test_files, hdf5, lzf]}
endif

# fuzz/run builds the real targets. This keeps their source compiling, and in view of the linters.
static_library('fuzz-target', 'fuzz' / 'target.c', c_args: '-DFUZZ_FORMATS="any"', dependencies: engine)
