#include "gallery/pairing.h"

#include "gallery/text/lines.h"

#include <string.h>

static gboolean holds_bits(const GalleryFile *file) {
  return file->layout.shape.type == ELEMENT_BITS;
}

/* A column that one header names among its values is not the other table's ids. */
static gboolean skips_value_of(const GalleryFile *file, const GalleryFile *other) {
  return file->layout.skipped && file->value_names && other->value_names &&
         g_strv_contains((const char *const *)other->value_names + other->layout.skipped, file->value_names[0]);
}

static gboolean widths_agree(const GalleryFile *file, const GalleryFile *model) {
  if (holds_bits(file) != holds_bits(model) || skips_value_of(file, model) || skips_value_of(model, file))
    return FALSE;
  if (holds_bits(file))
    return gallery_file_bit_widths_agree(file, model);
  return file->layout.shape.dimension == model->layout.shape.dimension;
}

static gboolean try_reading(GalleryFile *file, gboolean as_bits, guint reading) {
  return (reading & ~file->variants) == 0 && gallery_file_apply(file, as_bits, reading, NULL);
}

/* `fitting` has a bit for each reading that suits the other files. This puts the likeliest of those in force. */
static void take_likeliest(GalleryFile *file, gboolean as_bits, guint fitting) {
  const guint without_ids = (1U << VARIANT_IDS) - 1;
  file->ids_are_settled = fitting && !((fitting & without_ids) && (fitting & ~without_ids));
  gallery_file_apply(file, as_bits, fitting ? (guint)g_bit_nth_lsf(fitting, -1) : 0, NULL);
}

static gboolean take_width(GalleryFile *file, const GalleryFile *model) {
  guint fitting = 0;
  for (guint reading = 0; reading < READING_COUNT; reading++)
    if (try_reading(file, holds_bits(model), reading) && widths_agree(file, model))
      fitting |= 1U << reading;
  take_likeliest(file, holds_bits(model), fitting);
  return fitting != 0;
}

void gallery_file_suit_others(GalleryFile *model, GPtrArray *others) {
  guint fitting = 0;
  for (guint reading = 0; reading < READING_COUNT; reading++) {
    gboolean fits = try_reading(model, model->prefers_bits, reading);
    for (guint i = 0; fits && i < others->len; i++) {
      GalleryFile *other = others->pdata[i];
      fits = other == model || other->layout.records == 0 || take_width(other, model);
    }
    fitting |= (guint)fits << reading;
  }
  take_likeliest(model, model->prefers_bits, fitting);
}

static gboolean has_one_column_more(const GalleryFile *file, const GalleryFile *other) {
  return file->is_table && layout_get_width(&file->layout) == layout_get_width(&other->layout) + 1;
}

static gboolean refuse_widths(const GalleryFile *file, const GalleryFile *model, GError **error) {
  g_autofree char *shape = shape_dup_text(file->layout.shape), *expected = shape_dup_text(model->layout.shape);
  const char *advice = "both must have the same width";
  if (holds_bits(file) != holds_bits(model))
    advice = "bits cannot be matched against vectors";
  else if (has_one_column_more(file, model) || has_one_column_more(model, file))
    advice = "both must have the same width; say which column holds ids with --id-column and --probe-id-column";
  return refuse(file->layout.source, error, "its records are %s, but those of %s are %s; %s", shape,
                gallery_file_get_name(model), expected, advice);
}

/* Two tables whose columns have the same names in another order are paired by name, and others by place. */
static gboolean take_column_order(GalleryFile *file, const GalleryFile *model, GError **error) {
  gsize width = layout_get_width(&file->layout), found = 0;
  if (!file->value_names || !model->value_names || width != layout_get_width(&model->layout))
    return TRUE;
  char **names = file->value_names + file->layout.skipped, **wanted = model->value_names + model->layout.skipped;
  if (g_strv_equal((const char *const *)names, (const char *const *)wanted))
    return TRUE;
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (gsize i = 0; i < width; i++)
    g_hash_table_insert(by_name, names[i], GSIZE_TO_POINTER(i));
  g_autofree guint32 *places = g_new(guint32, width);
  const char *moved = NULL;
  for (gsize i = 0; i < width; i++) {
    gpointer place = NULL;
    if (!g_hash_table_steal_extended(by_name, wanted[i], NULL, &place))
      continue;
    places[i] = GPOINTER_TO_UINT(place);
    found++;
    /* A series may count from 0 in one file and from 1 in the other. */
    if (!g_str_equal(names[i], wanted[i]) && !strpbrk(wanted[i], G_CSET_DIGITS))
      moved = wanted[i];
  }
  if (found == width)
    file->layout.places = g_bytes_new(places, width * sizeof *places);
  else if (moved)
    return refuse(
        file->layout.source, error,
        "its column '%s' is in another place than in %s, and their other names differ; give both the same columns",
        excerpt(moved, -1).text, gallery_file_get_name(model));
  return TRUE;
}

gboolean gallery_file_widen(GalleryFile *file, GError **error) {
  if (holds_bits(file) || gallery_file_has_type(file, TYPE_NUMBERS))
    return TRUE;
  return layout_set_use(&file->layout, USE_AS_NUMBERS, ELEMENT_FLOAT64, error);
}

gboolean gallery_file_pair(GalleryFile *file, const GalleryFile *model, char **warning, GError **error) {
  Layout *layout = &file->layout;
  if (layout->records == 0 || model->layout.shape.dimension == 0) {
    layout->shape = gallery_file_get_shape(model);
    layout->reads_as_zeros = TRUE;
    return TRUE;
  }
  if (!take_width(file, model))
    return gallery_file_apply(file, holds_bits(model), 0, error) && refuse_widths(file, model, error);
  if (!take_column_order(file, model, error))
    return FALSE;
  if (!*warning && file->fingerprint_type && model->fingerprint_type &&
      !g_str_equal(file->fingerprint_type, model->fingerprint_type))
    *warning = g_strdup_printf("%s holds fingerprints of type '%s', but %s of type '%s'; the scores may mean nothing",
                               gallery_file_get_name(file), file->fingerprint_type, gallery_file_get_name(model),
                               model->fingerprint_type);
  if (holds_bits(model) && !gallery_file_take_bit_order(file, model, error))
    return FALSE;
  layout->shape.dimension = model->layout.shape.dimension;
  return TRUE;
}
