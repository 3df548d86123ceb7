/* A list of a gallery's rows: text with a number a line, or a flat .npy of integers. It is read in one pass. */
#pragma once

#include <gio/gio.h>

typedef struct RowNumbers RowNumbers;

/* Each number must be below `rows`. */
RowNumbers *row_numbers_open(const char *path, guint64 rows, GCancellable *cancellable, GError **error);
void row_numbers_free(RowNumbers *numbers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowNumbers, row_numbers_free)

/* For messages: valid UTF-8. */
const char *row_numbers_get_name(const RowNumbers *numbers);
/* Returns how many it has read, which is less than `most` only at the end; or -1 for an error. */
gssize row_numbers_read(RowNumbers *numbers, guint64 *into, gsize most, GError **error);
