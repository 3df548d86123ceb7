/* What the values of one file mean: numbers, packed bits, or a bit each. */
#include "gallery/gallery-file.h"
#include "support/units.h"

#include <math.h>

#define SAMPLE_BYTES MIB
/* Packed bits set the upper half of an integer about as often as the lower. Counts set it this many times less. */
#define COUNTS_SKEW 16
/* A few packed bytes can be small by chance. */
#define MIN_BITS_TO_JUDGE_BYTES 32

typedef struct {
  gboolean has_zero, has_minus_one, has_other;
  guint64 low_bits, high_bits; /* set in each half of the values' magnitudes */
} Tally;

static void tally_values(Tally *tally, const double *values, gsize count, Stored stored) {
  guint half = 4U * stored.bytes;
  for (gsize i = 0; i < count; i++) {
    tally->has_zero |= values[i] == 0;
    tally->has_minus_one |= values[i] == -1;
    tally->has_other |= values[i] != 0 && fabs(values[i]) != 1;
    guint64 magnitude = stored_is_integer(stored) ? (guint64)MIN(fabs(values[i]), 0x1p63) : 0;
    tally->high_bits += (guint)__builtin_popcountll(magnitude >> half);
    tally->low_bits += (guint)__builtin_popcountll(magnitude << (64 - half));
  }
}

/* The same for uint8, eight at a time, since a program may bring new probes to every search. It stops once the rest
 * could not make the values look like counts. */
static void tally_bytes(Tally *tally, const guint8 *values, gsize count) {
  const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);
  for (gsize at = 0; at < count && tally->high_bits * COUNTS_SKEW < tally->low_bits + 4 * (count - at); at += 8) {
    guint64 eight = little_endian_at(values + at, MIN(count - at, 8));
    tally->has_other |= (eight & ~ones) != 0;
    tally->high_bits += (guint)__builtin_popcountll(eight & 0xf0 * ones);
    tally->low_bits += (guint)__builtin_popcountll(eight & 0x0f * ones);
  }
}

static gboolean sample_values(const Layout *stored_rows, guint skipped, ValueTraits *traits, GError **error) {
  Layout layout = *stored_rows;
  layout.skipped = skipped;
  layout.use = USE_AS_NUMBERS;
  layout.may_round = TRUE;
  layout.adds_128 = FALSE;
  guint64 width = layout_get_width(&layout), step = MIN(layout_get_block_rows(&layout), layout.records);
  gboolean are_bytes = layout.stored.kind == 'u' && layout.stored.bytes == 1;
  layout.shape = shape_of(are_bytes ? ELEMENT_UINT8 : ELEMENT_FLOAT64, (guint32)width);
  guint64 rows = MIN(layout.records, divide_up(SAMPLE_BYTES, layout_get_stride(&layout)));
  g_autofree void *values = g_malloc(MIN(step, rows) * layout.shape.record_bytes);
  Tally tally = {0};
  for (guint64 first = 0; first < rows && !tally.has_other; first += step) {
    guint64 count = MIN(step, rows - first);
    if (!layout_read(&layout, first, count, values, error))
      return FALSE;
    if (are_bytes)
      tally_bytes(&tally, values, count * width);
    else
      tally_values(&tally, values, count * width, layout.stored);
  }
  traits->is_binary = !tally.has_other && !(tally.has_zero && tally.has_minus_one);
  traits->clear_value = tally.has_minus_one ? -1 : 0;
  gboolean can_judge = layout.stored.bytes > 1 || !tally.has_other || tally.low_bits >= MIN_BITS_TO_JUDGE_BYTES;
  traits->is_counts = !traits->is_binary && can_judge && tally.high_bits * COUNTS_SKEW < tally.low_bits;
  return TRUE;
}

gboolean gallery_file_sample(GalleryFile *file, GError **error) {
  const Layout *layout = &file->layout;
  if (layout->records == 0 || layout_get_width(layout) == 0 || layout->stored.kind == 'b')
    return TRUE;
  for (guint skipped = 0; skipped <= 1; skipped++) {
    gboolean is_possible = skipped == layout->skipped || (file->variants & VARIANT_IDS);
    if (is_possible && !sample_values(layout, skipped, &file->traits[skipped], error))
      return FALSE;
  }
  if (stored_is_integer(layout->stored) && (file->traits[0].is_binary || file->traits[1].is_binary))
    file->variants |= VARIANT_PACKING;
  return TRUE;
}

static ValueUse choose_use(const GalleryFile *file, gboolean as_bits, gboolean flips_packing) {
  const Layout *layout = &file->layout;
  gboolean is_binary = file->traits[layout->skipped].is_binary;
  if (file->spelling == SPELLING_HEX)
    return file->is_bit_strings != flips_packing ? USE_DIGITS_AS_BITS : USE_AS_PACKED;
  if (file->spelling != SPELLING_VALUES)
    return layout->use;
  if (layout->stored.kind == 'b' || gallery_file_has_type(file, TYPE_BOOL))
    return USE_AS_SIGNS;
  if (!as_bits)
    return USE_AS_NUMBERS;
  gboolean is_integer = stored_is_integer(layout->stored);
  gboolean is_said_packed = is_integer && file->type && file->type->kind != TYPE_NUMBERS;
  if (is_binary && is_said_packed == flips_packing)
    return USE_AS_BITS;
  if (layout->stored.bytes > 1 && file->type && file->type->element == ELEMENT_UINT8)
    return USE_AS_BYTES;
  return is_integer ? USE_AS_PACKED : USE_AS_NUMBERS;
}

/* A 1-D array is one record, but for packed integers wider than a byte, which is how lists of hashes are saved. */
static void arrange_flat_array(GalleryFile *file, ValueUse use, gboolean flips) {
  Layout *layout = &file->layout;
  gboolean is_list = use == USE_AS_PACKED && layout->stored.bytes > 1 && !flips;
  layout->records = is_list ? file->flat_length : 1;
  layout->values = is_list ? 1 : file->flat_length;
}

static ElementType choose_number_type(const GalleryFile *file) {
  if (gallery_file_has_type(file, TYPE_NUMBERS))
    return file->type->element;
  if (file->traits[file->layout.skipped].fits_single)
    return ELEMENT_FLOAT32;
  return stored_get_number_type(file->layout.stored);
}

gboolean gallery_file_apply(GalleryFile *file, gboolean as_bits, guint reading, GError **error) {
  Layout *layout = &file->layout;
  file->reading = reading;
  if (file->variants & VARIANT_IDS)
    layout->skipped = (reading & VARIANT_IDS) != 0;
  ValueUse use = choose_use(file, as_bits, (reading & VARIANT_PACKING) != 0);
  if (file->flat_length > 0)
    arrange_flat_array(file, use, (reading & VARIANT_FLAT) != 0);

  gboolean is_packed = use == USE_AS_PACKED;
  gboolean is_number = file->spelling == SPELLING_NUMBERS || gallery_file_has_type(file, TYPE_WORDS);
  layout->may_round = gallery_file_has_type(file, TYPE_NUMBERS) || file->traits[layout->skipped].fits_single;
  layout->clear_value = file->traits[layout->skipped].clear_value;
  layout->swaps_words = is_packed && is_number && layout->stored.big_endian == (file->bit_order == BIT_ORDER_LSB);
  layout->adds_128 = is_packed && gallery_file_has_type(file, TYPE_OFFSET_BITS) && layout->stored.kind == 'i' &&
                     layout->stored.bytes == 1;
  layout->reverses_bits = layout->reads_as_zeros = FALSE;
  layout->rotation = 0;
  file->placing = (BitPlacing){0};
  g_clear_pointer(&layout->places, g_bytes_unref);

  if (file->spelling == SPELLING_FPS || file->spelling == SPELLING_MEMORY)
    return TRUE;
  if (file->has_matrices && use == USE_AS_NUMBERS)
    return refuse(layout->source, error,
                  "holds an array of more than 2 dimensions; reshape it to two, with a row for each record");
  return layout_set_use(layout, use, choose_number_type(file), error);
}

gboolean gallery_file_check(const GalleryFile *file, GError **error) {
  const Layout *layout = &file->layout;
  const char *prefix = file->option_prefix;
  if (layout->records == 0 || layout->reads_as_zeros)
    return TRUE;
  if ((file->variants & VARIANT_IDS) && !file->ids_are_settled)
    return ask(layout->source, error,
               "%s holds whole numbers that could be ids or values; give %sid-column 1 or %sid-column none",
               file->first_column, prefix, prefix);
  gboolean is_guessed = file->default_metric && !file->type && layout->use == USE_AS_PACKED;
  if (is_guessed && file->traits[layout->skipped].is_counts && layout_get_width(layout) > 1)
    return ask(layout->source, error,
               "holds small integers, which look like counts and not like packed bits; give %stype bool for a bit "
               "where a count is above zero, %stype uint8 if each is a byte of packed bits, %stype bits to take "
               "them as stored, or a metric of vectors, such as --metric l2",
               prefix, prefix, prefix);
  /* Values that their type cannot hold are refused now if they come early, and else when they are reached. */
  gboolean is_long = stored_is_integer(layout->stored) && layout->stored.bytes == 8;
  if (layout->use == USE_AS_PACKED || (!is_long && !gallery_file_has_type(file, TYPE_NUMBERS)))
    return TRUE;
  guint64 rows = MIN(layout->records, layout_get_block_rows(layout));
  g_autofree guint8 *records = g_malloc(rows * layout->shape.record_bytes);
  return layout_read(layout, 0, rows, records, error);
}
