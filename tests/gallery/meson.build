test_files = declare_dependency(link_with: static_library('test-files', 'files.c', dependencies: harness))

foreach name : ['binary', 'commands', 'fps', 'gallery', 'generate', 'hashes', 'masks', 'npy', 'pairing', 'samples', 'table', 'written-bits', 'written-tables']
  tests += {'name': 'gallery-' + name, 'sources': files(name + '.c'), 'dependencies': [test_files]}
endforeach

# fuzz/run builds the real targets. This keeps their source compiling, and in view of the linters.
static_library('fuzz-target', 'fuzz' / 'target.c', c_args: '-DFUZZ_FORMATS="any"', dependencies: engine)
