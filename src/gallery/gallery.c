#include "gallery/gallery.h"

#include "gallery/new-ids.h"
#include "gallery/pairing.h"
#include "gallery/reader.h"
#include "support/error.h"
#include "support/units.h"

#include <sys/resource.h>

typedef struct {
  char *path;
  FileMark mark;
} Origin;

struct RiffleGallery {
  char *name;
  GArray *files;  /* of GalleryFile */
  GArray *starts; /* of guint64: each file's first record */
  guint model;    /* the file whose shape and order the others follow */
  guint64 records;
  Ids ids; /* from a file of labels, which overrides the files' own */
  guint64 id_bytes, labelled_records;
  NewIds *new_ids; /* of updated rows, which override all others; or NULL */
  GPtrArray *warnings;
  GArray *origins;
};

static void origin_clear(gpointer origin) {
  g_free(((Origin *)origin)->path);
}

static RiffleGallery *gallery_new(void) {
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
}

RiffleGallery *riffle_gallery_ref(RiffleGallery *gallery) {
  g_return_val_if_fail(gallery != NULL, NULL);
  return g_atomic_rc_box_acquire(gallery);
}

void riffle_gallery_unref(RiffleGallery *gallery) {
  if (gallery)
    g_atomic_rc_box_release_full(gallery, gallery_clear);
}

static GalleryFile *file_at(const RiffleGallery *gallery, guint index) {
  return &g_array_index(gallery->files, GalleryFile, index);
}

static const GalleryFile *model_of(const RiffleGallery *gallery) {
  return file_at(gallery, gallery->model);
}

/* Takes over what `file` holds. */
static void add_file(RiffleGallery *gallery, GalleryFile *file) {
  g_array_append_val(gallery->starts, gallery->records);
  g_array_append_vals(gallery->files, file, 1);
  gallery->records += file->layout.records;
  *file = (GalleryFile){0};
}

static void add_origin(RiffleGallery *gallery, const char *path, FileMark mark) {
  Origin origin = {g_strdup(path), mark};
  g_array_append_val(gallery->origins, origin);
}

static gboolean open_file(RiffleGallery *gallery, const char *path, Reading reading, GError **error) {
  g_autoptr(Source) source = source_open(path, error);
  g_auto(GalleryFile) file = {0};
  reading.source = source;
  if (!source || !format_read(&reading, &file, error))
    return FALSE;
  source_stop_unpacking(source);
  add_origin(gallery, path, source_get_mark(source));
  add_file(gallery, &file);
  return TRUE;
}

static gboolean add_labels(RiffleGallery *gallery, const char *path, Reading reading, GError **error) {
  g_autoptr(Source) source = source_open(path, error);
  g_auto(GalleryFile) labels = {0};
  reading.source = source;
  reading.limit = reading.options->has_limit ? reading.options->limit : G_MAXUINT64;
  if (!source || !labels_read(&reading, gallery->records, &labels, error))
    return FALSE;
  add_origin(gallery, path, source_get_mark(source));
  gallery->ids = ids_copy(&labels.ids);
  gallery->id_bytes = labels.decoded_bytes;
  gallery->labelled_records = gallery->records;
  return TRUE;
}

/* The more a file says of itself, the better a model it makes. */
static int rank_as_model(const GalleryFile *file) {
  if (file->layout.records == 0)
    return file->layout.shape.dimension > 0;
  return 2 + (file->default_metric != NULL) + (file->value_names != NULL) + 2 * (file->spelling == SPELLING_FPS);
}

static void list_files(const RiffleGallery *gallery, GPtrArray *list) {
  for (guint i = 0; gallery && i < gallery->files->len; i++)
    g_ptr_array_add(list, file_at(gallery, i));
}

/* The reading of a 1-D array decides how many records it has. */
static void count_records(RiffleGallery *gallery) {
  gallery->records = 0;
  for (guint i = 0; i < gallery->files->len; i++) {
    g_array_index(gallery->starts, guint64, i) = gallery->records;
    gallery->records += file_at(gallery, i)->layout.records;
  }
}

static gboolean holds_float64(const RiffleGallery *gallery) {
  for (guint i = 0; gallery && i < gallery->files->len; i++)
    if (file_at(gallery, i)->layout.records > 0 && file_at(gallery, i)->layout.shape.type == ELEMENT_FLOAT64)
      return TRUE;
  return FALSE;
}

/* One float64 file makes all the files of its gallery float64, and the text of the other side too. */
static gboolean widen_files(RiffleGallery *gallery, const RiffleGallery *other_side, GError **error) {
  gboolean widens = holds_float64(gallery);
  for (guint i = 0; !widens && i < gallery->files->len; i++)
    widens = file_at(gallery, i)->is_table && holds_float64(other_side);
  for (guint i = 0; widens && i < gallery->files->len; i++)
    if (!gallery_file_widen(file_at(gallery, i), error))
      return FALSE;
  return TRUE;
}

static gboolean check_one_type(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = model_of(gallery);
  for (guint i = 0; i < gallery->files->len; i++) {
    const GalleryFile *file = file_at(gallery, i);
    ElementType type = file->layout.shape.type, wanted = model->layout.shape.type;
    if (type != wanted && file->layout.records > 0)
      return refuse(file->layout.source, error,
                    "holds %s, but %s holds %s; the files of a gallery must have one type, which %stype can give them",
                    element_get(type)->choice.name, gallery_file_get_name(model), element_get(wanted)->choice.name,
                    file->option_prefix);
  }
  return TRUE;
}

/* Gives every file the reading that suits the others and `probes`, which may be NULL, and whose readings change too. */
static gboolean align_files(RiffleGallery *gallery, RiffleGallery *probes, char **warning, GError **error) {
  GalleryFile *model = file_at(gallery, gallery->model);
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  list_files(gallery, files);
  list_files(probes, files);
  if (model->layout.records > 0)
    gallery_file_suit_others(model, files);
  for (guint i = 0; i < gallery->files->len; i++) {
    GalleryFile *file = file_at(gallery, i);
    if (file != model && file->layout.records > 0 && !gallery_file_pair(file, model, warning, error))
      return FALSE;
  }
  count_records(gallery);
  return widen_files(gallery, NULL, error) && check_one_type(gallery, error);
}

static gboolean choose_model(RiffleGallery *gallery, GError **error) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (rank_as_model(file_at(gallery, i)) > rank_as_model(model_of(gallery)))
      gallery->model = i;
  char *warning = NULL;
  gboolean aligned = align_files(gallery, NULL, &warning, error);
  if (warning)
    g_ptr_array_add(gallery->warnings, warning);
  return aligned;
}

/* Each binary file stays open, and a gallery can have more shards than the usual soft limit allows. */
static void allow_open_files(guint count) {
  const rlim_t spare = 512;
  struct rlimit limit;
  if (count > 1 && getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count + spare) {
    limit.rlim_cur = MIN(limit.rlim_max, count + spare);
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

static char *dup_name(const char *const *paths, guint count) {
  g_autofree char *first = g_filename_display_name(paths[0]);
  return count == 1 ? g_steal_pointer(&first) : g_strdup_printf("%s and %u more", first, count - 1);
}

RiffleGallery *gallery_open(const char *const *paths, const ReadOptions *options, GCancellable *cancellable,
                            GError **error) {
  guint count = g_strv_length((char **)paths);
  if (count == 0) {
    error_set(error, RIFFLE_ERROR_USAGE, "a gallery needs at least one file");
    return NULL;
  }
  g_autoptr(RiffleGallery) gallery = gallery_new();
  gallery->name = dup_name(paths, count);
  allow_open_files(count);
  Reading reading = {.options = options, .cancellable = cancellable, .warnings = gallery->warnings};
  reading.partner = options->partner ? model_of(options->partner) : NULL;
  for (guint i = 0; i < count; i++) {
    const GalleryFile *earlier = i > 0 && !reading.partner ? file_at(gallery, 0) : reading.partner;
    reading.earlier_names = earlier ? earlier->value_names : NULL;
    reading.is_later_file = i > 0;
    reading.limit = options->has_limit ? options->limit - gallery->records : G_MAXUINT64;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !open_file(gallery, paths[i], reading, error))
      return NULL;
  }
  if (!choose_model(gallery, error) || (options->ids_path && !add_labels(gallery, options->ids_path, reading, error)))
    return NULL;
  return g_steal_pointer(&gallery);
}

RiffleGallery *gallery_new_memory(GBytes *rows, Shape shape) {
  RiffleGallery *gallery = gallery_new();
  gallery->name = g_strdup("the rows in memory");
  GalleryFile file = {.layout = layout_of_rows(source_new_memory(rows, gallery->name), shape),
                      .format = "memory",
                      .spelling = SPELLING_MEMORY,
                      .prefers_bits = shape.type == ELEMENT_BITS,
                      .default_metric = shape.type == ELEMENT_BITS ? "hamming" : "l2"};
  add_file(gallery, &file);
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

gboolean gallery_check(const RiffleGallery *gallery, GError **error) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (!gallery_file_check(file_at(gallery, i), error))
      return FALSE;
  if (gallery->ids.source && gallery->records != gallery->labelled_records)
    return refuse(gallery->ids.source, error, "has %s labels for %s records",
                  count_text(gallery->labelled_records).text, count_text(gallery->records).text);
  return TRUE;
}

gboolean gallery_check_self(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = model_of(gallery);
  if (gallery->records == 1 && model->flat_length > 1)
    return ask(model->layout.source, error,
               "is a 1-D array, so it is one record, and --self has nothing to match it with; save a row for each "
               "record, as with reshape(-1, 1)");
  return TRUE;
}

static RiffleGallery *gallery_copy(const RiffleGallery *gallery) {
  RiffleGallery *copy = gallery_new();
  copy->name = g_strdup(gallery->name);
  copy->model = gallery->model;
  copy->ids = ids_copy(&gallery->ids);
  copy->id_bytes = gallery->id_bytes;
  copy->labelled_records = gallery->labelled_records;
  g_ptr_array_extend(copy->warnings, gallery->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  for (guint i = 0; i < gallery->origins->len; i++) {
    const Origin *origin = &g_array_index(gallery->origins, Origin, i);
    add_origin(copy, origin->path, origin->mark);
  }
  for (guint i = 0; i < gallery->files->len; i++) {
    GalleryFile file = gallery_file_copy(file_at(gallery, i));
    add_file(copy, &file);
  }
  return copy;
}

static gboolean reads_alike(const RiffleGallery *gallery, const RiffleGallery *copy) {
  for (guint i = 0; i < gallery->files->len; i++) {
    const GalleryFile *file = file_at(gallery, i), *other = file_at(copy, i);
    if (file->reading != other->reading || file->ids_are_settled != other->ids_are_settled ||
        file->layout.shape.type != other->layout.shape.type)
      return FALSE;
  }
  return TRUE;
}

RiffleGallery *gallery_new_settled(RiffleGallery *gallery, const RiffleGallery *probes, GError **error) {
  g_autoptr(RiffleGallery) settled = gallery_copy(gallery), tried = probes ? gallery_copy(probes) : NULL;
  /* Opening the gallery gave this warning already, and pairing the probes will say why they do not fit. */
  g_autofree char *warning = NULL;
  if (!align_files(settled, tried, &warning, error))
    return NULL;
  for (guint i = 0; tried && i < tried->files->len; i++)
    gallery_file_pair(file_at(tried, i), model_of(settled), &warning, NULL);
  if (!widen_files(settled, tried, error))
    return NULL;
  return reads_alike(gallery, settled) ? riffle_gallery_ref(gallery) : g_steal_pointer(&settled);
}

RiffleGallery *gallery_new_paired(RiffleGallery *rows, const RiffleGallery *gallery, char **warning, GError **error) {
  g_autofree char *found = NULL;
  if (warning)
    *warning = NULL;
  if (rows == gallery)
    return riffle_gallery_ref(rows);
  g_autoptr(RiffleGallery) paired = gallery_copy(rows);
  for (guint i = 0; i < paired->files->len; i++)
    if (!gallery_file_pair(file_at(paired, i), model_of(gallery), &found, error))
      return NULL;
  count_records(paired);
  if (!widen_files(paired, gallery, error) || !gallery_check(paired, error))
    return NULL;
  if (warning)
    *warning = g_steal_pointer(&found);
  return g_steal_pointer(&paired);
}

RiffleGallery *gallery_new_converted(const RiffleGallery *rows, ElementType type, GError **error) {
  g_autoptr(RiffleGallery) converted = gallery_copy(rows);
  for (guint i = 0; i < converted->files->len; i++) {
    Layout *layout = &file_at(converted, i)->layout;
    if (layout->shape.type == type)
      continue;
    layout->may_round = FALSE;
    if (!layout_set_use(layout, USE_AS_NUMBERS, type, error))
      return NULL;
  }
  return g_steal_pointer(&converted);
}

guint64 riffle_gallery_get_records(const RiffleGallery *gallery) {
  g_return_val_if_fail(gallery != NULL, 0);
  return gallery->records;
}

const char *gallery_get_name(const RiffleGallery *gallery) {
  return gallery->name;
}

const char *gallery_get_format(const RiffleGallery *gallery) {
  return model_of(gallery)->format;
}

Shape gallery_get_shape(const RiffleGallery *gallery) {
  return gallery_file_get_shape(model_of(gallery));
}

const char *gallery_get_default_metric(const RiffleGallery *gallery) {
  return model_of(gallery)->default_metric;
}

const char *const *gallery_get_warnings(const RiffleGallery *gallery) {
  return (const char *const *)gallery->warnings->pdata;
}

guint64 gallery_get_held_bytes(const RiffleGallery *gallery) {
  guint64 bytes = gallery->id_bytes;
  for (guint i = 0; i < gallery->files->len; i++)
    bytes += file_at(gallery, i)->decoded_bytes + source_get_held_bytes(file_at(gallery, i)->layout.source);
  return bytes;
}

gboolean gallery_is_stale(const RiffleGallery *gallery) {
  for (guint i = 0; i < gallery->origins->len; i++) {
    const Origin *origin = &g_array_index(gallery->origins, Origin, i);
    if (file_mark_is_stale(&origin->mark, origin->path))
      return TRUE;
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
  return file_at(gallery, low);
}

gboolean gallery_read(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error) {
  g_assert(first <= gallery->records && count <= gallery->records - first);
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

void gallery_set_new_ids(RiffleGallery *gallery, NewIds *ids) {
  gallery->new_ids = ids;
  gallery->id_bytes += new_ids_get_held_bytes(ids);
}

gboolean gallery_has_ids(const RiffleGallery *gallery) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (gallery_file_get_ids(file_at(gallery, i)))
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
