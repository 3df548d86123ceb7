/* A list of a gallery's rows: text with a number a line, or a flat .npy of integers. It is read in one pass. */
#pragma once

#include <gio/gio.h>

typedef struct RowNumbers RowNumbers;

/* What a list may hold. */
typedef struct {
  guint64 rows;         /* each number must be below this */
  const char *noun;     /* for one of its numbers, in messages */
  gboolean takes_flags; /* it may hold bools, or the words true and false, which are read as 1 and 0 */
  gboolean is_counted;  /* its length is checked, so a damaged number cannot pass for a header unnoticed */
} RowList;

RowNumbers *row_numbers_open(const char *path, RowList list, GCancellable *cancellable, GError **error);
void row_numbers_free(RowNumbers *numbers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowNumbers, row_numbers_free)

/* For messages: valid UTF-8. */
const char *row_numbers_get_name(const RowNumbers *numbers);
/* Whether what has been read was bools. */
gboolean row_numbers_are_flags(const RowNumbers *numbers);
/* Returns how many it has read, which is less than `most` only at the end; or -1 for an error. */
gssize row_numbers_read(RowNumbers *numbers, guint64 *into, gsize most, GError **error);
