/* The records that one file gives a gallery. */
#pragma once

#include "formats/layout.h"

/* How a part's bits lie, as far as that matters beside another part. */
typedef enum {
  ORDER_BYTES, /* packed bytes, compared as stored */
  ORDER_FPS,   /* bit 0 is the lowest of the first byte */
  ORDER_BOOLS, /* bit 0 is the highest of the first byte, unless the other part is FPS */
} BitOrder;

/* Labels as int64 numbers in `source`, or as text there with the end of each, a guint64, in `ends`. */
typedef struct {
  Source *source; /* NULL: no labels */
  guint64 offset;
  GBytes *ends;
} Ids;

/* Starts as zeros. */
typedef struct {
  Layout layout;
  Ids ids;
  const char *format;
  const char *default_metric; /* NULL: its integers may be bits or vectors */
  BitOrder order;
  gboolean may_be_one_record; /* a flat array, which was read as a record a value */
  char *fingerprint_type;
  GStrv value_names; /* of a table with a header, in lower case */
  guint64 decoded_bytes;
} Part;

void ids_clear(Ids *ids);
Ids ids_copy(const Ids *ids);
/* Appends the label to `id`. */
gboolean ids_read(const Ids *ids, guint64 row, GString *id, GError **error);

Part part_copy(const Part *part);
void part_clear(Part *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, part_clear)

/* Never of width 0, even for an empty file that has no width to tell. */
Shape part_get_shape(const Part *part);
/* Makes `part` read as it must to stand beside `model`, or fails. Sets `doubt` where the pair looks like a mistake. */
gboolean part_pair(Part *part, const Part *model, char **doubt, GError **error);
