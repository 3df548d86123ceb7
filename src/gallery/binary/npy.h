/* The header of NumPy's .npy format. */
#pragma once

#include "gallery/binary/array.h"

/* Of the headers that Riffle writes. */
#define NPY_HEADER_BYTES 128
/* A file's first bytes, which give its header's length. */
#define NPY_START_BYTES 12

/* Fills in what the header says of the values. `spelling` is NumPy's, as in "<f4", and may end at a quote. */
void npy_describe_type(const char *spelling, ArrayHeader *header);
/* How many bytes `npy_read_header` will read, at most. */
guint64 npy_measure_header(const guint8 start[NPY_START_BYTES]);
/* Takes a sound header of any type of value. */
gboolean npy_read_header(Source *source, ArrayHeader *header, GCancellable *cancellable, GError **error);

/* The header of a table in C order. `type` is as NumPy writes it: "<f4". */
void npy_fill_header(char header[NPY_HEADER_BYTES], const char *type, guint64 rows, guint64 columns);
