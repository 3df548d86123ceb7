# Whatever the build's own options are, these have debug information.
site_options = ['-g2', '-O2', '-DCL_TARGET_OPENCL_VERSION=300']
site_subjects = [
  executable('site-subject', 'site-subject.c', c_args: site_options, dependencies: [opencl, dependency('threads')]),
  shared_module('small-plugin', 'plugin.c', c_args: site_options + '-DFRAME_BYTES=512', dependencies: opencl),
  shared_module('large-plugin', 'plugin.c', c_args: site_options + '-DFRAME_BYTES=8192', dependencies: opencl),
]
if add_languages('cpp', native: false, required: false)
  site_subjects += executable('binding', 'binding.cpp', cpp_args: site_options, dependencies: opencl)
endif
test_environment += {'RIFFLE_SITE_SUBJECTS': meson.current_build_dir(), 'RIFFLE_SITE_SOURCES': meson.current_source_dir()}

tests += {
  'name': 'capture-sites',
  'sources': files('../perfetto.c', '../recording.c', 'sites.c'),
  'depends': site_subjects,
}
