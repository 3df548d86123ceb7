/* Makes the files of a gallery read alike, and a gallery and its probes. */
#include "gallery/gallery-private.h"
#include "gallery/pairing.h"

/* The more a file says of itself, the better a model it makes. */
static int rank_as_model(const GalleryFile *file) {
  if (file->layout.records == 0)
    return file->layout.shape.dimension > 0;
  return 2 + (file->default_metric != NULL) + (file->value_names != NULL) + 2 * (file->spelling == SPELLING_FPS);
}

static void list_files(const RiffleGallery *gallery, GPtrArray *list) {
  for (const RiffleGallery *part = gallery; part; part = part->masks.rows)
    for (guint i = 0; i < part->files->len; i++)
      g_ptr_array_add(list, gallery_get_file(part, i));
}

void gallery_count_records(RiffleGallery *gallery) {
  gallery->records = 0;
  for (guint i = 0; i < gallery->files->len; i++) {
    g_array_index(gallery->starts, guint64, i) = gallery->records;
    gallery->records += gallery_get_file(gallery, i)->layout.records;
  }
}

static gboolean holds_float64(const RiffleGallery *gallery) {
  for (guint i = 0; gallery && i < gallery->files->len; i++)
    if (gallery_get_file(gallery, i)->layout.records > 0 &&
        gallery_get_file(gallery, i)->layout.shape.type == ELEMENT_FLOAT64)
      return TRUE;
  return FALSE;
}

/* One float64 file makes all the files of its gallery float64, and the text of the other side too. */
static gboolean widen_files(RiffleGallery *gallery, const RiffleGallery *other_side, GError **error) {
  gboolean widens = holds_float64(gallery);
  for (guint i = 0; !widens && i < gallery->files->len; i++)
    widens = gallery_get_file(gallery, i)->is_table && holds_float64(other_side);
  for (guint i = 0; widens && i < gallery->files->len; i++)
    if (!gallery_file_widen(gallery_get_file(gallery, i), error))
      return FALSE;
  return TRUE;
}

static gboolean check_one_type(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = gallery_get_model(gallery);
  for (guint i = 0; i < gallery->files->len; i++) {
    const GalleryFile *file = gallery_get_file(gallery, i);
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
  GalleryFile *model = gallery_get_file(gallery, gallery->model);
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  list_files(gallery, files);
  list_files(probes, files);
  if (model->layout.records > 0)
    gallery_file_suit_others(model, files);
  for (guint i = 0; i < gallery->files->len; i++) {
    GalleryFile *file = gallery_get_file(gallery, i);
    if (file != model && file->layout.records > 0 && !gallery_file_pair(file, model, warning, error))
      return FALSE;
  }
  gallery_count_records(gallery);
  return widen_files(gallery, NULL, error) && check_one_type(gallery, error) && masks_align(gallery, error);
}

gboolean gallery_align(RiffleGallery *gallery, GError **error) {
  for (guint i = 0; i < gallery->files->len; i++)
    if (rank_as_model(gallery_get_file(gallery, i)) > rank_as_model(gallery_get_model(gallery)))
      gallery->model = i;
  char *warning = NULL;
  gboolean aligned = align_files(gallery, NULL, &warning, error);
  if (warning)
    g_ptr_array_add(gallery->warnings, warning);
  return aligned;
}

static gboolean reads_alike(const RiffleGallery *gallery, const RiffleGallery *copy) {
  for (guint i = 0; i < gallery->files->len; i++) {
    const GalleryFile *file = gallery_get_file(gallery, i), *other = gallery_get_file(copy, i);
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
    gallery_file_pair(gallery_get_file(tried, i), gallery_get_model(settled), &warning, NULL);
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
  if (!masks_follow(paired, gallery, error))
    return NULL;
  for (guint i = 0; i < paired->files->len; i++)
    if (!gallery_file_pair(gallery_get_file(paired, i), gallery_get_model(gallery), &found, error))
      return NULL;
  gallery_count_records(paired);
  if (!widen_files(paired, gallery, error) || !masks_align(paired, error) || !gallery_check(paired, error))
    return NULL;
  if (warning)
    *warning = g_steal_pointer(&found);
  return g_steal_pointer(&paired);
}

RiffleGallery *gallery_new_converted(const RiffleGallery *rows, ElementType type, GError **error) {
  g_autoptr(RiffleGallery) converted = gallery_copy(rows);
  for (guint i = 0; i < converted->files->len; i++) {
    Layout *layout = &gallery_get_file(converted, i)->layout;
    if (layout->shape.type == type)
      continue;
    layout->may_round = FALSE;
    if (!layout_set_use(layout, USE_AS_NUMBERS, type, error))
      return NULL;
  }
  return g_steal_pointer(&converted);
}
