# libhdf5 is loaded when it is needed, by the name under which the linker would have recorded it.
hdf5_soname = cc.run(
  '''#define _GNU_SOURCE
  #include <dlfcn.h>
  #include <hdf5.h>
  #include <stdio.h>
  int main(void) {
    Dl_info found;
    return H5open() < 0 || !dladdr(dlsym(RTLD_NEXT, "H5open"), &found) || puts(found.dli_fname) < 0;
  }''',
  dependencies: [hdf5, libdl],
  name: 'the name of libhdf5',
)
assert(hdf5_soname.compiled() and hdf5_soname.returncode() == 0, 'libhdf5 does not load; configure with -Dhdf5=disabled')

engine_parts += static_library(
  'hdf5-reader',
  files('dataset.c', 'file.c', 'library.c', 'lzf.c', 'types.c'),
  c_args: '-DHDF5_SONAME="@0@"'.format(hdf5_soname.stdout().strip().split('/')[-1]),
  include_directories: '../../..',
  dependencies: [gio, lzf, hdf5.partial_dependency(compile_args: true, includes: true)],
)
