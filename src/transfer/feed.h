/* Where a placement's records come from. */
#pragma once

#include "trace/store.h"
#include "transfer/updates.h"

#include <gio/gio.h>

typedef struct {
  gsize record_bytes;
  /* Called on several threads at once. */
  gboolean (*read)(gpointer data, guint64 first, guint64 count, void *into, GError **error);
  gpointer data;
  const Updates *updates; /* NULL, or applied to whatever is read */
} Feed;

/* On the calling thread alone. */
gboolean feed_read(const Feed *feed, guint64 first, guint64 count, guint8 *into, GError **error);
/* On every core. `trace` and `cancellable` may be NULL. */
gboolean feed_fill(const Feed *feed, guint64 first, guint64 count, guint8 *into, Trace *trace,
                   GCancellable *cancellable, GError **error);
