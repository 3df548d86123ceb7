#include "io/pile.h"

#include "support/error.h"
#include "support/units.h"

#include <unistd.h>

#define WAY_OUT "use --limit, or an unpacked binary file such as .npy, which streams from disk"

void pile_clear(Pile *pile) {
  g_free(pile->bytes);
  *pile = (Pile){0};
}

static guint64 most_bytes(void) {
  return (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE) / 2;
}

gboolean pile_check_size(guint64 length, const char *name, GError **error) {
  if (length <= most_bytes())
    return TRUE;
  return fail(error, RIFFLE_ERROR_INPUT,
              "%s: unpacks to more than the limit of %s, half of the host's memory; " WAY_OUT, name,
              size_text(most_bytes()).text);
}

guint8 *pile_extend(Pile *pile, gsize extra, const char *name, GError **error) {
  gsize length = pile->length + extra;
  if (length > pile->room || !pile->bytes) {
    if (!pile_check_size(length, name, error))
      return NULL;
    gsize room = MIN(length + length / 2 + 256, most_bytes());
    guint8 *bytes = g_try_realloc(pile->bytes, room);
    if (!bytes) {
      error_set(error, RIFFLE_ERROR_MEMORY, "%s: out of memory after decoding %s; " WAY_OUT, name,
                size_text(pile->length).text);
      return NULL;
    }
    pile->bytes = bytes;
    pile->room = room;
  }
  pile->length = length;
  return pile->bytes + length - extra;
}

GBytes *pile_steal(Pile *pile) {
  GBytes *bytes = g_bytes_new_take(g_realloc(pile->bytes, pile->length), pile->length);
  *pile = (Pile){0};
  return bytes;
}
