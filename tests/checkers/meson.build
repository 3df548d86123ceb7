# For tools/check, which builds and runs them.
shared_module('glib-locks', 'glib-locks.c', dependencies: [gio.partial_dependency(compile_args: true, includes: true), dependency('dl')], override_options: 'b_sanitize=none')
executable('portable-kernels', 'portable-kernels.c', dependencies: [harness, search_setup])
