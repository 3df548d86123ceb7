/* One dataset of an HDF5 file. Every function here needs `hdf5_enter`. */
#pragma once

#include "gallery/container/container.h"
#include "gallery/container/hdf5/library.h"

/* Sets the type of the header's values. Strings of varying length get a `value_bytes` of 0. */
void hdf5_describe_type(hid_t type, ArrayHeader *header);

/* As those of ContainerKind. */
gboolean hdf5_describe_dataset(hid_t dataset, Member *member, GError **error);
Source *hdf5_open_dataset(const Container *container, hid_t dataset, Member *member, guint64 rows, GError **error);
