#include "transfer/feed.h"

#include "support/parallel.h"
#include "support/units.h"

#define PIECE_BYTES MIB

typedef struct {
  const Feed *feed;
  guint64 first;
  guint8 *into;
  GCancellable *cancellable;
} Fill;

gboolean feed_read(const Feed *feed, guint64 first, guint64 count, guint8 *into, GError **error) {
  if (!feed->read(feed->data, first, count, into, error))
    return FALSE;
  if (!feed->updates)
    return TRUE;
  return updates_apply(feed->updates, first * feed->record_bytes, into, count * feed->record_bytes, error);
}

static gboolean fill_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Fill *fill = data;
  return !g_cancellable_set_error_if_cancelled(fill->cancellable, error) &&
         feed_read(fill->feed, fill->first + first, count, fill->into + first * fill->feed->record_bytes, error);
}

gboolean feed_fill(const Feed *feed, guint64 first, guint64 count, guint8 *into, Trace *trace,
                   GCancellable *cancellable, GError **error) {
  gint64 begin = clock_now();
  Fill fill = {feed, first, into, cancellable};
  gboolean filled = parallel_for(count, divide_up(PIECE_BYTES, feed->record_bytes), fill_piece, &fill, error);
  trace_work(trace, ACTIVITY_STAGE, "stage", begin, count * feed->record_bytes);
  return filled;
}
