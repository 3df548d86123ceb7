native_sources = files(
  'native/gallery.c',
  'native/matcher.c',
  'native/matches.c',
  'native/module.c',
  'native/options.c',
  'native/sets.c',
  'native/task.c',
)

# Only pip installs the package. Any other build makes it for the tests, if Python's headers are there.
python = import('python').find_installation(pure: false)
python_headers = python.dependency(required: wheel, include_type: 'system')
if python_headers.found()
  subdir('riffle')
  alias_target('python-package', python_package)
endif
