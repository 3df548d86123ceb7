random_programs = executable(
  'random-programs',
  files(
    '../../../src/cure/cures.c',
    'commands.c',
    'compare.c',
    'generate.c',
    'main.c',
    'memory.c',
    'objects.c',
    'order.c',
    'run-builds.c',
    'run-commands.c',
    'run-objects.c',
    'run.c',
    'script.c',
    'worker.c',
  ),
  include_directories: '../../../src',
  dependencies: [dependency('glib-2.0', include_type: 'system'), opencl],
)
test_environment += {'RIFFLE_RANDOM_PROGRAMS': random_programs.full_path()}
tests += {'name': 'cure-random', 'script': files('quick.sh'), 'depends': [random_programs, simcard]}
