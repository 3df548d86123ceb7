#include "capture/symbols/ownership.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
  CodeOwner owner;
  const char *const *patterns;
} OwnerPatterns;

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first match counts. /usr/src is missing on purpose, since containers keep the user's program there. */
static const OwnerPatterns paths[] = {
    {.owner = OWNER_BINDING,
     .patterns = PATTERNS("*/CL/*.hpp", "*/opencl.hpp", "*/cl2.hpp", "*/cl.hpp", "*/boost/compute/*", "*/include/c++/*",
                          "*-packages/pyopencl/*", "*-packages/pytools/*", "<pyopencl*", "*/libffi*.so*",
                          "*/_ctypes.*.so", "*/_cffi_backend.*.so", "*/bin/python3*", "*/libpython3*")},
    {.owner = OWNER_USER, .patterns = PATTERNS("<ipython-input-*")},
    {.owner = OWNER_UNSURE, .patterns = PATTERNS("<stdin>*", "<python-input-*")},
    {.owner = OWNER_STRING, .patterns = PATTERNS("<string>")},
    /* The system's folders, which may lie inside a compiler's root or a bundle. */
    {.owner = OWNER_INSTALLED,
     .patterns = PATTERNS("*/usr/bin/*", "*/usr/sbin/*", "*/usr/lib/*", "*/usr/lib64/*", "*/usr/libexec/*",
                          "*/usr/include/*", "*/usr/share/*", "/bin/*", "/sbin/*", "/lib/*", "/lib64/*",
                          "/usr/local/bin/*", "/usr/local/lib*", "/usr/local/include/*", "/usr/local/share/*",
                          "/usr/local/cuda*", "/usr/local/nvidia/*", "/opt/rocm*", "/opt/intel/*")},
    /* Python's library and packages, and the code that they generate. */
    {.owner = OWNER_INSTALLED,
     .patterns = PATTERNS("*/site-packages/*", "*/dist-packages/*", "*/lib/python3.*/*", "*/lib64/python3.*/*", "<*")},
    /* Other package managers. */
    {.owner = OWNER_INSTALLED,
     .patterns = PATTERNS("*/.local/bin/*", "*/.local/lib/*", "*/.local/include/*", "/snap/*", "/nix/store/*",
                          "/gnu/store/*", "*/.linuxbrew/*", "*/opt/spack/*", "*/.conan*/*", "*/vcpkg_installed/*",
                          "*/.cargo/registry/*", "/rustc/*")},
};

static const OwnerPatterns functions[] = {
    {.owner = OWNER_BINDING, .patterns = PATTERNS("cl::*", "boost::compute::*", "std::*", "__gnu_cxx::*")},
    {.owner = OWNER_INSTALLED, .patterns = PATTERNS("viennacl::*", "vex::*")},
};

static const OwnerPatterns *find_match(const OwnerPatterns *rows, gsize count, const char *text) {
  for (gsize i = 0; i < count; i++) {
    for (const char *const *pattern = rows[i].patterns; *pattern; pattern++) {
      if (fnmatch(*pattern, text, 0) == 0)
        return &rows[i];
    }
  }
  return NULL;
}

/* Whether the path goes through a folder of this name that has `marker` beside it. */
static gboolean is_beside_marker(const char *path, const char *folder, const char *marker) {
  for (const char *at = path; (at = strstr(at, folder)); at++) {
    g_autofree char *marker_path = g_strdup_printf("%.*s/%s", (int)(at - path), path, marker);
    if (g_file_test(marker_path, G_FILE_TEST_EXISTS))
      return TRUE;
  }
  return FALSE;
}

/* One of conda's environments, or Python's, may lie anywhere. */
static gboolean is_in_environment(const char *path) {
  return is_beside_marker(path, "/bin/", "pyvenv.cfg") || is_beside_marker(path, "/bin/", "conda-meta") ||
         is_beside_marker(path, "/lib/", "conda-meta") || is_beside_marker(path, "/include/", "conda-meta");
}

CodeOwner owner_of_path(const char *path) {
  const OwnerPatterns *match = find_match(paths, G_N_ELEMENTS(paths), path);
  if (match)
    return match->owner;
  if (is_in_environment(path))
    return OWNER_INSTALLED;
  return g_str_has_prefix(path, "/opt/") ? OWNER_UNSURE : OWNER_USER;
}

CodeOwner owner_of_function(const char *name) {
  const OwnerPatterns *match = find_match(functions, G_N_ELEMENTS(functions), name);
  return match ? match->owner : OWNER_USER;
}
