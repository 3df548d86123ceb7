/* Decoded bytes. Unlike GLib's arrays, a pile can pass 4 GiB, and reports a lack of memory. Starts as zeros. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 *bytes;
  gsize length, room;
} Pile;

void pile_clear(Pile *pile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pile, pile_clear)

/* Fails where one pile may not hold this much. `name` is the file to blame. */
gboolean pile_check_size(guint64 length, const char *name, GError **error);
/* Returns the new bytes, which are not cleared. */
guint8 *pile_extend(Pile *pile, gsize extra, const char *name, GError **error);
/* Leaves the pile empty. */
GBytes *pile_steal(Pile *pile);
