# The engine is linked in, so the package needs no libriffle. Its symbols stay private, in case the program loads one too.
python_package = [
  python.extension_module(
    '_native',
    native_sources,
    include_directories: '../../src',
    link_with: engine_archive,
    link_args: '-Wl,--exclude-libs,ALL',
    dependencies: engine_dependencies + python_headers,
    install: wheel,
    subdir: 'riffle',
  ),
]

modules = [
  '__init__.py',
  '_arrays.py',
  '_devices.py',
  '_errors.py',
  '_matcher.py',
  '_native.pyi',
  '_options.py',
  '_results.py',
  '_sets.py',
  '_tasks.py',
  'py.typed',
]
if wheel
  python.install_sources(modules, subdir: 'riffle')
else
  # With these copies, PYTHONPATH=build/python gives the package.
  foreach module : modules
    python_package += import('fs').copyfile(module)
  endforeach
endif
