/* Writing NumPy's .npy format. */
#pragma once

#include <glib.h>

#define NPY_HEADER_BYTES 128

/* The header of a table in C order. `type` is as NumPy writes it: "<f4". */
void npy_fill_header(char header[NPY_HEADER_BYTES], const char *type, guint64 rows, guint64 columns);
