/* libhdf5, loaded when the first HDF5 file is opened. Linking it would load some thirty libraries at every start. */
#pragma once

#include "io/source.h"

#include <hdf5.h>

/* clang-format off */
#define HDF5_SYMBOLS(X) \
  X(H5open) X(H5allocate_memory) X(H5Zregister) X(H5Zunregister) \
  X(H5free_memory) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Ewalk2) X(H5Idec_ref) X(H5Iget_type) \
  X(H5Fopen) X(H5Lvisit) X(H5Oopen) X(H5Aopen) X(H5Aget_type) X(H5Aget_space) X(H5Aread) \
  X(H5Dget_type) X(H5Dget_space) X(H5Dget_create_plist) X(H5Dget_offset) X(H5Dget_storage_size) \
  X(H5Dget_chunk_storage_size) X(H5Dread) \
  X(H5Pcreate) X(H5Pset_elink_cb) X(H5Pget_layout) X(H5Pget_external_count) X(H5Pget_chunk) X(H5Pget_nfilters) \
  X(H5Pget_filter2) X(H5Zfilter_avail) X(H5P_CLS_LINK_ACCESS_ID_g) \
  X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) X(H5Screate_simple) X(H5Sselect_hyperslab) \
  X(H5Tget_class) X(H5Tget_size) X(H5Tget_order) X(H5Tget_sign) X(H5Tget_precision) X(H5Tget_fields) \
  X(H5Tget_ebias) X(H5Tget_nmembers) X(H5Tget_member_index) X(H5Tget_member_value) \
  X(H5Tis_variable_str)
/* clang-format on */

#define HDF5_MEMBER(symbol) __typeof__(symbol) *(symbol);

typedef struct {
  HDF5_SYMBOLS(HDF5_MEMBER)
} Hdf5Library;

/* Valid between `hdf5_enter` and `hdf5_leave`. */
extern Hdf5Library hdf5;

/* Many builds of libhdf5 are not thread-safe, so one thread at a time is let in. `file` is named if loading fails. */
gboolean hdf5_enter(const Source *file, GError **error);
void hdf5_leave(void);

/* Teaches libhdf5 to read LZF, and makes it forget that once the file is closed. */
void hdf5_add_lzf(void);
void hdf5_remove_lzf(void);

/* Fails with the cause of the latest call's failure. */
gboolean hdf5_refuse(const char *label, GError **error);

/* Any of libhdf5's objects, for g_auto. A failed call returns a negative one. */
typedef hid_t Hdf5Handle;
void hdf5_handle_close(Hdf5Handle handle);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Hdf5Handle, hdf5_handle_close, H5I_INVALID_HID)
