# tools/check-drivers runs programs.sh, which needs other drivers than the rest of the tests.
executable('copy-loop', 'copy-loop.c', dependencies: [gio, opencl], include_directories: '../../src')
tests += {'name': 'drivers-finish', 'sources': files('finish.c')}
