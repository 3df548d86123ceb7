#include "gallery/container/hdf5/library.h"

#include "support/error.h"
#include "support/printable.h"

#include <dlfcn.h>

Hdf5Library hdf5;

static GMutex lock;
static gboolean is_loaded;
/* How the rest of the process has libhdf5 print its errors. */
static H5E_auto2_t printer;
static void *printer_data;

/* Some names are macros for a numbered version, which G_STRINGIFY expands. */
#define HDF5_ENTRY(symbol) {G_STRINGIFY(symbol), (void **)&hdf5.symbol},

static gboolean load(void) {
  static const struct {
    const char *name;
    void **address;
  } symbols[] = {HDF5_SYMBOLS(HDF5_ENTRY)};
  void *library = dlopen(HDF5_SONAME, RTLD_NOW | RTLD_LOCAL);
  for (gsize i = 0; library && i < G_N_ELEMENTS(symbols); i++) {
    *symbols[i].address = dlsym(library, symbols[i].name);
    if (!*symbols[i].address)
      return FALSE;
  }
  return library && hdf5.H5open() >= 0;
}

gboolean hdf5_enter(const Source *file, GError **error) {
  g_mutex_lock(&lock);
  if (!is_loaded)
    is_loaded = load();
  if (!is_loaded) {
    const char *cause = dlerror();
    source_blame(file, error, "is an HDF5 file, but libhdf5 cannot be loaded (%s); install " HDF5_SONAME,
                 cause ? cause : "it does not start");
    g_mutex_unlock(&lock);
    return FALSE;
  }
  hdf5.H5Eget_auto2(H5E_DEFAULT, &printer, &printer_data);
  hdf5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return TRUE;
}

void hdf5_leave(void) {
  hdf5.H5Eset_auto2(H5E_DEFAULT, printer, printer_data);
  g_mutex_unlock(&lock);
}

static herr_t take_innermost(unsigned depth, const H5E_error2_t *entry, void *cause) {
  if (depth == 0 && entry->desc)
    *(char **)cause = printable_dup_line(entry->desc);
  return 0;
}

gboolean hdf5_refuse(const char *label, GError **error) {
  g_autofree char *cause = NULL;
  hdf5.H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
  return fail(
      error, RIFFLE_ERROR_INPUT,
      "%s: cannot be read as HDF5 (%s); it may be cut off, damaged, still being written, or too new for this libhdf5",
      label, cause ? cause : "libhdf5 gives no cause");
}

void hdf5_handle_close(Hdf5Handle handle) {
  if (handle >= 0)
    hdf5.H5Idec_ref(handle);
}
