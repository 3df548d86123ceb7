#include "gallery/gallery-private.h"
#include "gallery/pairing.h"
#include "support/units.h"

typedef struct {
  char *path;
  FileMark mark;
} Origin;

static void origin_clear(gpointer origin) {
  g_free(((Origin *)origin)->path);
}

RiffleGallery *gallery_new(void) {
  RiffleGallery *gallery = g_atomic_rc_box_new0(RiffleGallery);
  gallery->files = g_array_new(FALSE, FALSE, sizeof(GalleryFile));
  g_array_set_clear_func(gallery->files, (GDestroyNotify)gallery_file_clear);
  gallery->starts = g_array_new(FALSE, FALSE, sizeof(guint64));
  gallery->warnings = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  gallery->origins = g_array_new(FALSE, FALSE, sizeof(Origin));
  g_array_set_clear_func(gallery->origins, origin_clear);
  return gallery;
}

static void gallery_clear(gpointer data) {
  RiffleGallery *gallery = data;
  g_free(gallery->name);
  g_array_unref(gallery->files);
  g_array_unref(gallery->starts);
  ids_clear(&gallery->ids);
  g_clear_pointer(&gallery->new_ids, new_ids_free);
  g_ptr_array_unref(gallery->warnings);
  g_array_unref(gallery->origins);
  riffle_gallery_unref(gallery->masks.rows);
}

RiffleGallery *riffle_gallery_ref(RiffleGallery *gallery) {
  g_return_val_if_fail(gallery != NULL, NULL);
  return g_atomic_rc_box_acquire(gallery);
}

void riffle_gallery_unref(RiffleGallery *gallery) {
  if (gallery)
    g_atomic_rc_box_release_full(gallery, gallery_clear);
}

void gallery_add_file(RiffleGallery *gallery, GalleryFile *file) {
  g_array_append_val(gallery->starts, gallery->records);
  g_array_append_vals(gallery->files, file, 1);
  gallery->records += file->layout.records;
  *file = (GalleryFile){0};
}

void gallery_add_origin(RiffleGallery *gallery, const char *path, FileMark mark) {
  Origin origin = {g_strdup(path), mark};
  g_array_append_val(gallery->origins, origin);
}

RiffleGallery *gallery_new_memory(GBytes *rows, Shape shape) {
  RiffleGallery *gallery = gallery_new();
  gallery->name = g_strdup("the rows in memory");
  GalleryFile file = {.layout = layout_of_rows(source_new_memory(rows, gallery->name), shape),
                      .format = MEMORY_FORMAT,
                      .spelling = SPELLING_MEMORY,
                      .prefers_bits = shape.type == ELEMENT_BITS,
                      .default_metric = shape.type == ELEMENT_BITS ? "hamming" : "l2"};
  gallery_add_file(gallery, &file);
  return gallery;
}

static RiffleGallery *new_checked(GBytes *rows, ElementType type, gsize dimension, GError **error) {
  gsize record_bytes = dimension <= 8 * MAX_RECORD_BYTES ? shape_of(type, (guint32)dimension).record_bytes : G_MAXSIZE;
  if (record_bytes == 0 || record_bytes > MAX_RECORD_BYTES)
    error_set(error, RIFFLE_ERROR_USAGE, "a record must have from 1 to %s bytes", count_text(MAX_RECORD_BYTES).text);
  else if (g_bytes_get_size(rows) % record_bytes != 0)
    error_set(error, RIFFLE_ERROR_USAGE, "%s bytes are not a whole number of records of %s bytes",
              count_text(g_bytes_get_size(rows)).text, count_text(record_bytes).text);
  else
    return gallery_new_memory(rows, shape_of(type, (guint32)dimension));
  return NULL;
}

RiffleGallery *riffle_gallery_new_bits(GBytes *rows, gsize record_bytes, GError **error) {
  if (!check_given(rows, error))
    return NULL;
  return new_checked(rows, ELEMENT_BITS, 8 * MIN(record_bytes, MAX_RECORD_BYTES + 1), error);
}

RiffleGallery *riffle_gallery_new_vectors(GBytes *rows, const char *type, gsize dimension, GError **error) {
  if (!check_given(rows, error) || !check_given(type, error))
    return NULL;
  const Element *element = choices_find(&element_choices, type, error);
  return element ? new_checked(rows, element_get_type(element), dimension, error) : NULL;
}

char *riffle_gallery_dup_id(const RiffleGallery *gallery, guint64 record) {
  g_return_val_if_fail(gallery != NULL, NULL);
  if (!gallery_has_ids(gallery) || record >= riffle_gallery_get_records(gallery))
    return NULL;
  GString *id = g_string_new(NULL);
  gboolean failed = !gallery_fetch_id(gallery, record, id, NULL);
  return g_string_free(id, failed);
}

static gboolean check_files(const RiffleGallery *gallery, GError **error) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (!gallery_file_check(gallery_get_file(gallery, i), error))
      return FALSE;
  if (gallery->ids.source && gallery->records != gallery->labelled_records)
    return refuse(gallery->ids.source, error, "has %s labels for %s records",
                  count_text(gallery->labelled_records).text, count_text(gallery->records).text);
  return TRUE;
}

gboolean gallery_check(const RiffleGallery *gallery, GError **error) {
  if (!check_files(gallery, error))
    return FALSE;
  return !gallery->masks.rows || check_files(gallery->masks.rows, error);
}

gboolean gallery_check_self(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = gallery_get_model(gallery);
  if (gallery->records == 1 && model->flat_length > 1)
    return ask(model->layout.source, error,
               "is a 1-D array, so it is one record, and --self has nothing to match it with; save a row for each "
               "record, as with reshape(-1, 1)");
  return TRUE;
}

static RiffleGallery *copy_without_masks(const RiffleGallery *gallery) {
  RiffleGallery *copy = gallery_new();
  copy->name = g_strdup(gallery->name);
  copy->model = gallery->model;
  copy->ids = ids_copy(&gallery->ids);
  copy->id_bytes = gallery->id_bytes;
  copy->labelled_records = gallery->labelled_records;
  g_ptr_array_extend(copy->warnings, gallery->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  for (guint i = 0; i < gallery->origins->len; i++) {
    const Origin *origin = &g_array_index(gallery->origins, Origin, i);
    gallery_add_origin(copy, origin->path, origin->mark);
  }
  for (guint i = 0; i < gallery->files->len; i++) {
    GalleryFile file = gallery_file_copy(gallery_get_file(gallery, i));
    gallery_add_file(copy, &file);
  }
  return copy;
}

RiffleGallery *gallery_copy(const RiffleGallery *gallery) {
  RiffleGallery *copy = copy_without_masks(gallery);
  copy->masks = gallery->masks;
  copy->masks.rows = gallery->masks.rows ? copy_without_masks(gallery->masks.rows) : NULL;
  return copy;
}

guint64 riffle_gallery_get_records(const RiffleGallery *gallery) {
  g_return_val_if_fail(gallery != NULL, 0);
  return gallery->records;
}

guint64 gallery_count_unlimited(const RiffleGallery *gallery) {
  guint64 count = gallery->records;
  for (guint i = 0; i < gallery->files->len; i++)
    if (!g_uint64_checked_add(&count, count, gallery_get_file(gallery, i)->left_out))
      return RECORDS_UNKNOWN;
  return count;
}

gboolean gallery_suits_list_length(const RiffleGallery *gallery, guint64 length) {
  guint64 unlimited = gallery_count_unlimited(gallery);
  return length == gallery->records || length == unlimited || (length > gallery->records + 1 && length < unlimited);
}

gboolean riffle_gallery_is_cut_short(const RiffleGallery *gallery) {
  g_return_val_if_fail(gallery != NULL, FALSE);
  return gallery_count_unlimited(gallery) > gallery->records;
}

const char *gallery_get_name(const RiffleGallery *gallery) {
  return gallery->name;
}

const char *gallery_get_format(const RiffleGallery *gallery) {
  return gallery_get_model(gallery)->format;
}

Shape gallery_get_shape(const RiffleGallery *gallery) {
  Shape shape = gallery_file_get_shape(gallery_get_model(gallery));
  return gallery->masks.rows ? shape_with_masks(shape) : shape;
}

const char *gallery_get_default_metric(const RiffleGallery *gallery) {
  return gallery->masks.rows ? "masked-hamming" : gallery_get_model(gallery)->default_metric;
}

Rotations gallery_get_default_rotations(const RiffleGallery *gallery) {
  return gallery_get_model(gallery)->default_rotations;
}

guint32 *gallery_dup_bit_places(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = gallery_get_model(gallery);
  if (model->layout.shape.type == ELEMENT_BITS)
    return gallery_file_dup_bit_places(model);
  error_set(error, RIFFLE_ERROR_USAGE, "%s holds vectors, and only bits can be rotated", gallery->name);
  return NULL;
}

guint gallery_get_file_count(const RiffleGallery *gallery) {
  return gallery->files->len;
}

guint64 gallery_get_file_start(const RiffleGallery *gallery, guint index) {
  g_assert(index <= gallery->files->len);
  return index < gallery->files->len ? g_array_index(gallery->starts, guint64, index) : gallery->records;
}

const char *gallery_get_file_name(const RiffleGallery *gallery, guint index) {
  g_assert(index < gallery->files->len);
  const char *path = gallery_get_file(gallery, index)->shown_path;
  return path ? path : gallery->name;
}

const char *const *gallery_get_warnings(const RiffleGallery *gallery) {
  return (const char *const *)gallery->warnings->pdata;
}

guint64 gallery_get_held_bytes(const RiffleGallery *gallery) {
  guint64 bytes = gallery->id_bytes;
  for (const RiffleGallery *part = gallery; part; part = part->masks.rows) {
    for (guint i = 0; i < part->files->len; i++) {
      const GalleryFile *file = gallery_get_file(part, i);
      bytes += file->decoded_bytes + source_get_held_bytes(file->layout.source);
    }
  }
  return bytes;
}

gboolean gallery_is_in_callers_memory(const RiffleGallery *gallery) {
  return g_str_equal(gallery_get_format(gallery), MEMORY_FORMAT);
}

gboolean gallery_is_stale(const RiffleGallery *gallery) {
  for (const RiffleGallery *part = gallery; part; part = part->masks.rows) {
    for (guint i = 0; i < part->origins->len; i++) {
      const Origin *origin = &g_array_index(part->origins, Origin, i);
      if (file_mark_is_stale(&origin->mark, origin->path))
        return TRUE;
    }
  }
  return FALSE;
}

/* The last file that starts at or before `record`, which is thus not empty. Sets `row` to the record's place in it. */
static const GalleryFile *find_file(const RiffleGallery *gallery, guint64 record, guint64 *row) {
  const guint64 *starts = &g_array_index(gallery->starts, guint64, 0);
  guint low = 0, high = gallery->starts->len;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (starts[middle] <= record)
      low = middle;
    else
      high = middle;
  }
  *row = record - starts[low];
  return gallery_get_file(gallery, low);
}

gboolean gallery_read_files(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error) {
  for (guint64 done = 0; done < count;) {
    guint64 row = 0;
    const Layout *layout = &find_file(gallery, first + done, &row)->layout;
    guint64 taken = MIN(count - done, layout->records - row);
    if (!layout_read(layout, row, taken, (guint8 *)into + done * layout->shape.record_bytes, error))
      return FALSE;
    done += taken;
  }
  return TRUE;
}

gboolean gallery_read(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error) {
  g_assert(first <= gallery->records && count <= gallery->records - first);
  if (gallery->masks.rows)
    return masks_read_records(gallery, first, count, into, error);
  return gallery_read_files(gallery, first, count, into, error);
}

void gallery_set_new_ids(RiffleGallery *gallery, NewIds *ids) {
  gallery->new_ids = ids;
  gallery->id_bytes += new_ids_get_held_bytes(ids);
}

gboolean gallery_has_ids(const RiffleGallery *gallery) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (gallery_file_get_ids(gallery_get_file(gallery, i)))
      return TRUE;
  return gallery->ids.source || gallery->new_ids;
}

gboolean gallery_fetch_id(const RiffleGallery *gallery, guint64 record, GString *id, GError **error) {
  g_assert(record < gallery->records);
  const RiffleGallery *replacements = gallery->new_ids ? new_ids_find(gallery->new_ids, &record) : NULL;
  if (replacements)
    gallery = replacements;
  g_string_truncate(id, 0);
  const Ids *ids = gallery->ids.source ? &gallery->ids : gallery_file_get_ids(find_file(gallery, record, &record));
  if (!ids)
    return TRUE;
  return ids_read(ids, record, id, error);
}

void gallery_read_id(const RiffleGallery *gallery, guint64 record, GString *id) {
  gallery_fetch_id(gallery, record, id, NULL);
}
