/* Opens the files of a gallery: its records, its labels and its masks. */
#include "gallery/gallery-private.h"
#include "gallery/reader.h"

#include <sys/resource.h>

static gboolean open_file(RiffleGallery *gallery, const char *path, Reading reading, GError **error) {
  g_autoptr(Source) source = reading_open(&reading, path, ROLE_RECORDS, error);
  g_auto(GalleryFile) file = {0};
  if (!source || !format_read(&reading, &file, error))
    return FALSE;
  source_stop_unpacking(source);
  gallery_add_origin(gallery, path, source_get_mark(source));
  file.shown_path = g_filename_display_name(path);
  /* A gallery of one array is named with it, so that the user sees which was picked. */
  if (reading.container && g_str_equal(gallery->name, file.shown_path)) {
    g_free(gallery->name);
    gallery->name = g_strdup(source_get_name(source));
  }
  gallery_add_file(gallery, &file);
  return TRUE;
}

static gboolean add_labels(RiffleGallery *gallery, const char *path, Reading reading, GError **error) {
  g_autoptr(Source) source = reading_open(&reading, path, ROLE_LIST, error);
  g_auto(GalleryFile) labels = {0};
  if (!source || !labels_read(&reading, gallery, &labels, error))
    return FALSE;
  gallery_add_origin(gallery, path, source_get_mark(source));
  gallery->ids = ids_copy(&labels.ids);
  gallery->id_bytes = labels.decoded_bytes;
  gallery->labelled_records = gallery->records;
  return TRUE;
}

static rlim_t count_open_files(void) {
  g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
  rlim_t count = 0;
  while (descriptors && g_dir_read_name(descriptors))
    count++;
  return count;
}

/* Each binary file stays open, and a gallery can have more shards than the usual soft limit allows. Those of other
 * galleries, such as the one that these probes are for, may be open already. */
static void allow_open_files(guint count) {
  const rlim_t spare = 512;
  if (count <= 1)
    return;
  rlim_t needed = count_open_files() + count + spare;
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < needed) {
    limit.rlim_cur = MIN(limit.rlim_max, needed);
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

static char *dup_name(const char *const *paths, guint count) {
  g_autofree char *first = g_filename_display_name(paths[0]);
  return count == 1 ? g_steal_pointer(&first) : g_strdup_printf("%s and %u more", first, count - 1);
}

/* The files are not yet made to read alike. */
static RiffleGallery *open_files(const char *const *paths, const ReadOptions *options, GCancellable *cancellable,
                                 GError **error) {
  guint count = g_strv_length((char **)paths);
  g_autoptr(RiffleGallery) gallery = gallery_new();
  gallery->name = dup_name(paths, count);
  allow_open_files(count);
  Reading reading = {.options = options, .cancellable = cancellable, .warnings = gallery->warnings};
  reading.partner = options->partner ? gallery_get_model(options->partner) : NULL;
  for (guint i = 0; i < count; i++) {
    const GalleryFile *earlier = i > 0 && !reading.partner ? gallery_get_file(gallery, 0) : reading.partner;
    reading.earlier_names = earlier ? earlier->value_names : NULL;
    reading.is_later_file = i > 0;
    reading.limit = options->has_limit ? options->limit - gallery->records : G_MAXUINT64;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !open_file(gallery, paths[i], reading, error))
      return NULL;
  }
  return g_steal_pointer(&gallery);
}

static gboolean add_masks(RiffleGallery *gallery, const ReadOptions *options, GCancellable *cancellable,
                          GError **error) {
  if (!options->masks_path)
    return masks_take_from_files(gallery, error);
  ReadOptions as_bits = *options;
  as_bits.content = CONTENT_BITS;
  gallery->masks.rows = open_files((const char *[]){options->masks_path, NULL}, &as_bits, cancellable, error);
  if (!gallery->masks.rows)
    return FALSE;
  const GalleryFile *file = gallery_get_model(gallery->masks.rows);
  if (file->masks)
    return ask(file->layout.source, error,
               "holds iris templates, and not masks alone; name it as the gallery or the probes");
  g_ptr_array_extend(gallery->warnings, gallery->masks.rows->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  return TRUE;
}

/* Records that have masks are bits. */
static ReadOptions imply_content(const ReadOptions *options) {
  ReadOptions implied = *options;
  if (options->masks_path && options->content == CONTENT_UNKNOWN)
    implied.content = CONTENT_BITS;
  return implied;
}

/* Adds the masks and the labels to a gallery that has its records. */
static gboolean finish(RiffleGallery *gallery, const ReadOptions *options, GCancellable *cancellable, GError **error) {
  if (!add_masks(gallery, options, cancellable, error) || !gallery_align(gallery, error))
    return FALSE;
  Reading reading = {.options = options, .cancellable = cancellable, .warnings = gallery->warnings};
  reading.partner = options->partner ? gallery_get_model(options->partner) : NULL;
  return !options->ids_path || add_labels(gallery, options->ids_path, reading, error);
}

RiffleGallery *gallery_open(const char *const *paths, const ReadOptions *options, GCancellable *cancellable,
                            GError **error) {
  if (!paths[0]) {
    error_set(error, RIFFLE_ERROR_USAGE, "a gallery needs at least one file");
    return NULL;
  }
  ReadOptions implied = imply_content(options);
  g_autoptr(RiffleGallery) gallery = open_files(paths, &implied, cancellable, error);
  return gallery && finish(gallery, options, cancellable, error) ? g_steal_pointer(&gallery) : NULL;
}

RiffleGallery *gallery_open_source(Reading reading, GError **error) {
  const ReadOptions *options = reading.options;
  ReadOptions implied = imply_content(options);
  g_autoptr(RiffleGallery) gallery = gallery_new();
  gallery->name = g_strdup(source_get_name(reading.source));
  reading.options = &implied;
  reading.partner = options->partner ? gallery_get_model(options->partner) : NULL;
  reading.limit = options->has_limit ? options->limit : G_MAXUINT64;
  reading.warnings = gallery->warnings;
  g_auto(GalleryFile) file = {0};
  if (!format_read(&reading, &file, error))
    return NULL;
  file.shown_path = g_strdup(gallery->name);
  gallery_add_file(gallery, &file);
  return finish(gallery, options, NULL, error) ? g_steal_pointer(&gallery) : NULL;
}
