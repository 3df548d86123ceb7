/* A gallery's masks: a second gallery of bits, whose rows join the records as they are read. */
#include "gallery/bytes.h"
#include "gallery/gallery-private.h"
#include "gallery/pairing.h"
#include "support/units.h"

#include <string.h>

/* Codes and masks pass through buffers of about this size, which fit a core's cache together. */
#define BLOCK_BYTES (128 * KIB)

gboolean masks_take_from_files(RiffleGallery *gallery, GError **error) {
  const GalleryFile *masked = NULL, *bare = NULL;
  for (guint i = 0; i < gallery->files->len; i++) {
    const GalleryFile *file = gallery_get_file(gallery, i);
    if (file->masks)
      masked = file;
    else if (file->layout.records > 0)
      bare = file;
  }
  if (!masked)
    return TRUE;
  if (bare)
    return refuse(bare->layout.source, error, "has no masks, but %s has; a gallery's files must all have them, or none",
                  gallery_file_get_name(masked));
  gallery->masks.rows = gallery_new();
  gallery->masks.rows->name = g_strdup(gallery->name);
  for (guint i = 0; i < gallery->files->len; i++) {
    GalleryFile file = gallery_file_copy(gallery_get_file(gallery, i));
    if (file.masks) {
      source_unref(file.layout.source);
      file.layout.source = g_steal_pointer(&file.masks);
    }
    /* The file of the codes counts all that was decoded. */
    file.decoded_bytes = 0;
    gallery_add_file(gallery->masks.rows, &file);
  }
  return TRUE;
}

static gboolean check_codes(const RiffleGallery *gallery, GError **error) {
  const GalleryFile *model = gallery_get_model(gallery);
  Shape shape = model->layout.shape;
  g_autofree char *text = shape_dup_text(shape);
  if (shape.type != ELEMENT_BITS)
    return ask(model->layout.source, error, "is read as vectors of %s, and masks are only for bits", text);
  if (shape_with_masks(shape).record_bytes > MAX_RECORD_BYTES)
    return refuse(model->layout.source, error, "a record of %s and its mask are above the limit of %s", text,
                  size_text(MAX_RECORD_BYTES).text);
  return TRUE;
}

gboolean masks_align(RiffleGallery *gallery, GError **error) {
  Masks *masks = &gallery->masks;
  if (!masks->rows)
    return TRUE;
  const GalleryFile *model = gallery_get_model(gallery);
  g_auto(GalleryFile) unpaired = gallery_file_copy(model);
  if (!check_codes(gallery, error))
    return FALSE;
  if (model->placing.order != BIT_ORDER_UNKNOWN && !gallery_file_apply(&unpaired, TRUE, model->reading, error))
    return FALSE;
  g_autofree char *warning = NULL;
  for (guint i = 0; i < masks->rows->files->len; i++)
    if (!gallery_file_pair(gallery_get_file(masks->rows, i), &unpaired, &warning, error))
      return FALSE;
  gallery_count_records(masks->rows);
  if (masks->rows->records != gallery->records)
    return fail(error, RIFFLE_ERROR_INPUT, "%s: has %s masks for the %s records of %s", masks->rows->name,
                count_text(masks->rows->records).text, count_text(gallery->records).text, gallery->name);
  masks->swapped_word_bytes = model->layout.swaps_words != unpaired.layout.swaps_words ? model->layout.stored.bytes : 0;
  masks->reverses_bits = model->layout.reverses_bits;
  masks->rotation = model->layout.rotation;
  return TRUE;
}

gboolean masks_follow(RiffleGallery *rows, const RiffleGallery *gallery, GError **error) {
  if (!rows->masks.rows == !gallery->masks.rows)
    return TRUE;
  if (gallery->masks.rows && rows->records == 0) {
    rows->masks.rows = gallery_copy(rows);
    return TRUE;
  }
  if (gallery->masks.rows)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: has no masks, but %s has; give --probe-masks too", rows->name,
                gallery->name);
  if (rows->records > 0 && gallery->records > 0)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: has masks, but %s has none; give --record-masks too", rows->name,
                gallery->name);
  g_clear_pointer(&rows->masks.rows, riffle_gallery_unref);
  return TRUE;
}

static void move_as_codes(const Masks *masks, guint8 *rows, gsize count, gsize row_bytes) {
  if (masks->swapped_word_bytes)
    bytes_swap_words(rows, count * row_bytes, masks->swapped_word_bytes);
  bytes_move_bits(rows, count, row_bytes, masks->rotation, masks->reverses_bits);
}

/* A mask in whole bytes may set bits that its code lacks. */
static void clear_padding(const GalleryFile *model, guint8 *rows, gsize count) {
  Shape shape = model->layout.shape;
  BitPlacing placing = gallery_file_get_placing(model);
  guint spare = (guint)(8 * shape.record_bytes - shape.dimension);
  gsize byte = placing.lead ? 0 : shape.record_bytes - 1;
  guint kept = placing.lead || placing.order == BIT_ORDER_LSB ? 0xffU >> spare : 0xffU << spare;
  for (gsize row = 0; spare > 0 && row < count; row++)
    rows[row * shape.record_bytes + byte] &= (guint8)kept;
}

gboolean masks_read_records(const RiffleGallery *gallery, guint64 first, guint64 count, guint8 *into, GError **error) {
  const GalleryFile *model = gallery_get_model(gallery);
  gsize row_bytes = gallery_file_get_shape(model).record_bytes, step = MIN(count, divide_up(BLOCK_BYTES, row_bytes));
  g_autofree guint8 *codes = g_malloc(step * row_bytes), *masks = g_malloc(step * row_bytes);
  for (guint64 done = 0; done < count; done += step) {
    gsize rows = MIN(step, count - done);
    if (!gallery_read_files(gallery, first + done, rows, codes, error) ||
        !gallery_read_files(gallery->masks.rows, first + done, rows, masks, error))
      return FALSE;
    move_as_codes(&gallery->masks, masks, rows, row_bytes);
    clear_padding(model, masks, rows);
    for (gsize row = 0; row < rows; row++) {
      into = mempcpy(into, codes + row * row_bytes, row_bytes);
      into = mempcpy(into, masks + row * row_bytes, row_bytes);
    }
  }
  return TRUE;
}

RiffleGallery *riffle_gallery_new_masked(RiffleGallery *codes, RiffleGallery *masks, GError **error) {
  if (!check_given(codes, error) || !check_given(masks, error))
    return NULL;
  if (codes->masks.rows || masks->masks.rows) {
    error_set(error, RIFFLE_ERROR_USAGE, "%s: has masks already", codes->masks.rows ? codes->name : masks->name);
    return NULL;
  }
  g_autoptr(RiffleGallery) masked = gallery_copy(codes);
  masked->masks.rows = gallery_copy(masks);
  return gallery_align(masked, error) ? g_steal_pointer(&masked) : NULL;
}
