/* Rows of one shape, from files or memory. Every function here may be called from any thread. */
#pragma once

#include "formats/shape.h"
#include "riffle.h"

/* What the caller knows of records whose file does not say. */
typedef enum {
  CONTENT_UNKNOWN,
  CONTENT_BITS,
  CONTENT_VECTORS,
} Content;

/* Zero or NULL means not given. */
typedef struct {
  const Choice *format; /* a row of `format_choices` */
  const Element *type;
  guint64 record_bytes, skip_bytes;
  const char *column, *id_column;
  const char *ids_path;
  gboolean has_limit;
  guint64 limit;
  Content content;
} ReadOptions;

extern const Choices format_choices;

RiffleGallery *gallery_open(const char *const *paths, const ReadOptions *options, GCancellable *cancellable,
                            GError **error);
/* Keeps a reference to `rows`, whose size must be a whole number of records. */
RiffleGallery *gallery_new_memory(GBytes *rows, Shape shape);

/* For messages: valid UTF-8. */
const char *gallery_get_name(const RiffleGallery *gallery);
const char *gallery_get_format(const RiffleGallery *gallery);
Shape gallery_get_shape(const RiffleGallery *gallery);
/* The name of the metric that the format implies, or NULL where the file may hold bits or vectors. */
const char *gallery_get_default_metric(const RiffleGallery *gallery);
/* What reading noticed and got past. NULL-terminated. */
const char *const *gallery_get_warnings(const RiffleGallery *gallery);
/* Host memory held by rows that were decoded from text or gzip. */
guint64 gallery_get_held_bytes(const RiffleGallery *gallery);
/* Whether a path no longer leads to the file as it was opened. */
gboolean gallery_is_stale(const RiffleGallery *gallery);

/* Copies records, back to back and in the gallery's shape, on the calling thread alone. */
gboolean gallery_read(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error);

gboolean gallery_has_ids(const RiffleGallery *gallery);
/* Replaces the text of `id` with the record's label, which need not be UTF-8. Leaves it empty where there is none. */
void gallery_read_id(const RiffleGallery *gallery, guint64 record, GString *id);
/* The same, but reports a file of labels that can no longer be read. */
gboolean gallery_fetch_id(const RiffleGallery *gallery, guint64 record, GString *id, GError **error);

/* `rows` as they must be read to stand beside `gallery`: in its bit order, and with its width where `rows` is empty.
 * Numbers keep their own type. Fails where the widths or kinds differ. `warning` is set to NULL or to a doubt. */
RiffleGallery *gallery_new_paired(RiffleGallery *rows, const RiffleGallery *gallery, char **warning, GError **error);
