executable(
  'yardstick',
  'hopper.c',
  'link.c',
  'scan.c',
  'yardstick.c',
  gnome.compile_resources('yardstick-kernels', 'yardsticks.gresource.xml'),
  dependencies: [gio, opencl],
)
