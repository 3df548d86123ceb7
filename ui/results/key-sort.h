/* Sorts millions of rows by a number, in a few passes that can be cancelled. */
#pragma once

#include <gio/gio.h>

typedef struct {
  double key;
  guint row;
} KeyedRow;

/* Sorts an array of KeyedRow, the lowest key first and NAN last. Equal keys keep their order. Once cancelled, it
 * leaves them in any order. */
void keyed_rows_sort(GArray *rows, GCancellable *cancellable);
