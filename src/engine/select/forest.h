/* Which records are connected, as a union-find forest. It takes four bytes a record, however many pairs join them. */
#pragma once

#include <glib.h>

#define MAX_FOREST_RECORDS G_MAXUINT32

typedef struct {
  guint32 *parents; /* never above the record, so a root is its cluster's lowest record */
  guint64 records;
} Forest;

gboolean forest_init(Forest *forest, guint64 records, GError **error);
void forest_clear(Forest *forest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forest, forest_clear)

void forest_join(Forest *forest, guint64 record, guint64 other);
/* Makes each record's parent its root. Returns the size of each cluster at its root's place. */
guint32 *forest_flatten(Forest *forest, GError **error);
