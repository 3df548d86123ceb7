/* Lines up the bits of two files that spell them in different ways, and asks where tools disagree. */
#include "gallery/pairing.h"
#include "support/units.h"

#include <math.h>

#define SAMPLE_BYTES MIB
/* Image hashes set about half of their bits. Chemical fingerprints mostly set, or clear, fewer than this share. */
#define SPARSE_SHARE 0.4
/* In standard deviations of what unrelated records would give. */
#define SURE_CORRELATION 5

typedef struct {
  const GalleryFile *file;
  Spelling spelling;
  BitOrder order;
} Side;

/* What the first records hold. */
typedef struct {
  double bits, set_bits;
  guint8 first_byte, last_byte; /* the bits that any record sets there */
} Census;

static Spelling find_spelling(const GalleryFile *file) {
  const Layout *layout = &file->layout;
  if (layout->use != USE_AS_PACKED)
    return layout->use == USE_AS_BYTES ? SPELLING_BYTES : SPELLING_BOOLS;
  if (file->spelling != SPELLING_VALUES)
    return file->spelling;
  if (gallery_file_has_type(file, TYPE_BITS) || layout->adds_128)
    return SPELLING_BYTES;
  if (layout->stored.bytes == 1 && layout->stored.kind == 'i')
    return SPELLING_SIGNED_BYTES;
  if (gallery_file_has_type(file, TYPE_WORDS))
    return SPELLING_NUMBERS;
  return layout->stored.bytes > 1 ? SPELLING_WORDS : SPELLING_BYTES;
}

static gboolean has_half_byte(Side side) {
  return side.spelling == SPELLING_HEX && side.file->layout.hex_digits % 2 != 0;
}

static Side side_of(const GalleryFile *file) {
  Side side = {file, find_spelling(file), file->bit_order};
  if (side.spelling == SPELLING_FPS)
    side.order = BIT_ORDER_LSB;
  else if (side.spelling == SPELLING_BOOLS || has_half_byte(side))
    side.order = BIT_ORDER_MSB;
  return side;
}

/* A file of whole bytes cannot say how many of its bits are padding. 0 stands for that. */
static guint32 get_exact_width(Side side) {
  guint32 bits = side.file->layout.shape.dimension;
  return side.spelling == SPELLING_BOOLS || (side.spelling != SPELLING_HEX && bits % 8 != 0) ? bits : 0;
}

static gboolean holds_width_of(Side hex, Side other) {
  return !has_half_byte(hex) || get_exact_width(other) <= 4 * hex.file->layout.hex_digits;
}

gboolean gallery_file_bit_widths_agree(const GalleryFile *file, const GalleryFile *model) {
  Side one = side_of(file), other = side_of(model);
  if (file->layout.shape.record_bytes != model->layout.shape.record_bytes)
    return FALSE;
  if (one.spelling == SPELLING_HEX && other.spelling == SPELLING_HEX)
    return file->layout.hex_digits == model->layout.hex_digits;
  guint32 width = get_exact_width(one), other_width = get_exact_width(other);
  if (width && other_width)
    return width == other_width;
  return holds_width_of(one, other) && holds_width_of(other, one);
}

static guint8 *dup_first_records(const GalleryFile *file, gsize *rows, GError **error) {
  gsize record_bytes = file->layout.shape.record_bytes;
  *rows = MIN(file->layout.records, divide_up(SAMPLE_BYTES, record_bytes));
  g_autofree guint8 *records = g_malloc(*rows * record_bytes + 1);
  return layout_read(&file->layout, 0, *rows, records, error) ? g_steal_pointer(&records) : NULL;
}

static gboolean take_census(const GalleryFile *file, Census *census, GError **error) {
  gsize record_bytes = file->layout.shape.record_bytes, rows = 0;
  g_autofree guint8 *records = dup_first_records(file, &rows, error);
  if (!records)
    return FALSE;
  *census = (Census){.bits = 8.0 * (double)(rows * record_bytes)};
  for (gsize at = 0; at < rows * record_bytes; at++)
    census->set_bits += __builtin_popcount(records[at]);
  for (gsize row = 0; row < rows; row++) {
    census->first_byte |= records[row * record_bytes];
    census->last_byte |= records[(row + 1) * record_bytes - 1];
  }
  return TRUE;
}

/* One short hash can be sparse by chance, so the count must also be four standard deviations from half. */
static gboolean is_sparse(const Census *census) {
  double fewer = MIN(census->set_bits, census->bits - census->set_bits);
  return fewer < SPARSE_SHARE * census->bits && fewer < census->bits / 2 - 2 * sqrt(census->bits);
}

/* For each bit, how much more often the first records set it than the other bits of its byte. */
static double *dup_profile(const GalleryFile *file, GError **error) {
  gsize record_bytes = file->layout.shape.record_bytes, rows = 0;
  g_autofree guint8 *records = dup_first_records(file, &rows, error);
  double *profile = records ? g_new0(double, 8 * record_bytes) : NULL;
  for (gsize at = 0; records && at < rows * record_bytes; at++)
    for (guint bit = 0; bit < 8; bit++)
      profile[at % record_bytes * 8 + bit] += (records[at] >> bit & 1) - __builtin_popcount(records[at]) / 8.0;
  return profile;
}

/* Fingerprints of one kind favour the same bits. Where two files favour each other's mirror images, the order that was
 * assumed is surely not theirs. */
static gboolean check_not_mirrored(const GalleryFile *file, const GalleryFile *model, GError **error) {
  g_autofree double *profile = dup_profile(file, error), *other = profile ? dup_profile(model, error) : NULL;
  if (!other)
    return FALSE;
  double straight = 0, mirrored = 0, variance = 0;
  for (gsize bit = 0; bit < 8 * file->layout.shape.record_bytes; bit++) {
    straight += profile[bit] * other[bit];
    mirrored += profile[bit] * other[bit ^ 7];
    variance += pow(profile[bit] * other[bit ^ 7], 2);
  }
  if (mirrored <= 2 * straight || mirrored <= SURE_CORRELATION * sqrt(variance))
    return TRUE;
  return ask(file->layout.source, error,
             "its bits look like those of %s with each byte reversed; give --bit-order and --probe-bit-order, each as "
             "msb (np.packbits) or lsb (RDKit)",
             gallery_file_get_name(model));
}

/* The questions that the spellings alone raise about `side`. */
static gboolean check_spelling(Side side, Side other, GError **error) {
  const Source *source = side.file->layout.source;
  const char *prefix = side.file->option_prefix, *other_name = gallery_file_get_name(other.file);
  if (side.spelling == other.spelling || side.spelling == SPELLING_MEMORY || other.spelling == SPELLING_MEMORY)
    return TRUE;
  if (side.spelling == SPELLING_SIGNED_BYTES)
    return ask(source, error,
               "holds int8 and %s does not; give %stype offset-bits if it is packed bits less 128, as the 'binary' of "
               "sentence-transformers is, or %stype bits to take its bytes as stored",
               other_name, prefix, prefix);
  if (side.spelling == SPELLING_WORDS && (other.spelling == SPELLING_HEX || other.spelling == SPELLING_BOOLS))
    return ask(source, error,
               "holds integers of %d bytes; beside %s, give %stype words if each is a number, as int(hex, 16) makes, "
               "or %stype bits if they are a view of packed bytes",
               side.file->layout.stored.bytes, other_name, prefix, prefix);
  if (side.order != BIT_ORDER_UNKNOWN || side.spelling == SPELLING_HEX)
    return TRUE;
  if (other.spelling == SPELLING_FPS)
    return ask(source, error,
               "does not say which end of a byte holds its first bit, and %s is FPS; give --bit-order msb if "
               "np.packbits made it, or --bit-order lsb for RDKit's bytes",
               other_name);
  if (side.spelling == SPELLING_BYTES && has_half_byte(other))
    return ask(source, error,
               "holds whole bytes, but the hashes of %s have %u hex digits; give --bit-order msb if np.packbits "
               "padded them at the end, or %stype words if they are numbers, padded at the start",
               other_name, other.file->layout.hex_digits, prefix);
  return TRUE;
}

static gboolean find_hex_padding(Side hex, Side other, int *padding, GError **error) {
  const Source *source = hex.file->layout.source;
  Census census = {0}, other_census = {0};
  if (!take_census(hex.file, &census, error))
    return FALSE;
  if (other.spelling == SPELLING_BOOLS && hex.order == BIT_ORDER_UNKNOWN && is_sparse(&census))
    return ask(source, error,
               "holds sparse hex, and %s a bit a value; give --bit-order lsb if the hex is RDKit's or FPS, or "
               "--bit-order msb if it is a number or np.packbits made it",
               gallery_file_get_name(other.file));
  if (other.spelling == SPELLING_BYTES) {
    /* The width could be up to three bits less than the digits hold, and neither file says. */
    if (!take_census(other.file, &other_census, error))
      return FALSE;
    guint8 last_bit = other.order == BIT_ORDER_LSB ? 0x08 : 0x10;
    if (!(census.first_byte & 0x08) && !(other_census.last_byte & last_bit))
      return refuse(source, error, "its hashes may have fewer than %u bits, and %s cannot say; save that as bool",
                    4 * hex.file->layout.hex_digits, gallery_file_get_name(other.file));
    *padding = 4;
  }
  if (census.first_byte >> (8 - *padding) == 0)
    return TRUE;
  /* No number of that width has these bits, so this is the hex of bytes that were padded at the end. */
  gboolean has_clear_end = !has_half_byte(hex) && (census.last_byte & ((1 << *padding) - 1)) == 0;
  *padding = 0;
  if (has_clear_end)
    return TRUE;
  return refuse(source, error, "its hashes have more than the %u bits of %s", get_exact_width(other),
                gallery_file_get_name(other.file));
}

/* The bits that come before a record's first. Only a number is padded there. */
static gboolean find_padding(Side side, Side other, int *padding, GError **error) {
  gboolean is_number = side.spelling == SPELLING_HEX || side.spelling == SPELLING_NUMBERS;
  gboolean is_fps_text = side.order == BIT_ORDER_UNKNOWN && other.spelling == SPELLING_FPS;
  *padding = 0;
  if (!is_number || side.order == BIT_ORDER_LSB || is_fps_text)
    return TRUE;
  *padding = (int)((8 - get_exact_width(other) % 8) % 8);
  gboolean needs_census =
      get_exact_width(other) ? side.spelling == SPELLING_HEX : has_half_byte(side) && other.spelling == SPELLING_BYTES;
  if (!needs_census)
    return TRUE;
  return find_hex_padding(side, other, padding, error);
}

static BitOrder get_order(Side side, Side other) {
  if (side.order != BIT_ORDER_UNKNOWN)
    return side.order;
  gboolean follows = side.spelling == SPELLING_MEMORY || other.spelling == SPELLING_FPS;
  return follows && other.order != BIT_ORDER_UNKNOWN ? other.order : BIT_ORDER_MSB;
}

static gboolean holds_words(Side side) {
  return side.spelling == SPELLING_WORDS || side.spelling == SPELLING_NUMBERS;
}

gboolean gallery_file_take_bit_order(GalleryFile *file, const GalleryFile *model, GError **error) {
  Side side = side_of(file), other = side_of(model);
  Layout *layout = &file->layout;
  int padding = 0, model_padding = 0;
  if (!check_spelling(side, other, error) || !check_spelling(other, side, error) ||
      !find_padding(side, other, &padding, error) || !find_padding(other, side, &model_padding, error))
    return FALSE;
  layout->reverses_bits = get_order(side, other) != get_order(other, side);
  layout->rotation = padding - model_padding;
  gboolean swapped_words = layout->swaps_words;
  /* Integers of one size are compared as numbers. */
  if (holds_words(side) && holds_words(other) && layout->stored.bytes == model->layout.stored.bytes &&
      !layout->reverses_bits)
    layout->swaps_words = layout->stored.big_endian != (model->layout.stored.big_endian != model->layout.swaps_words);
  guint lead = has_half_byte(other) ? 4 : 0;
  file->placing =
      (BitPlacing){.order = get_order(other, side), .lead = lead, .padding = MAX(lead, (guint)model_padding)};
  /* Numbers keep their own order of bits, even where they take the byte order of integers that could be anything. */
  if (side.spelling == SPELLING_NUMBERS && other.spelling == SPELLING_WORDS && layout->swaps_words != swapped_words)
    file->placing.word_bytes = layout->stored.bytes;
  gboolean is_assumed = (side.order == BIT_ORDER_UNKNOWN || other.order == BIT_ORDER_UNKNOWN) &&
                        side.spelling != other.spelling && side.spelling != SPELLING_MEMORY &&
                        other.spelling != SPELLING_MEMORY;
  if (!is_assumed)
    return TRUE;
  return check_not_mirrored(file, model, error);
}

BitPlacing gallery_file_get_placing(const GalleryFile *file) {
  if (file->placing.order != BIT_ORDER_UNKNOWN)
    return file->placing;
  Side side = side_of(file);
  guint lead = has_half_byte(side) ? 4 : 0;
  return (BitPlacing){.order = get_order(side, side), .lead = lead, .padding = lead};
}

guint32 *gallery_file_dup_bit_places(const GalleryFile *file) {
  BitPlacing placing = gallery_file_get_placing(file);
  guint32 bits = gallery_file_get_shape(file).dimension, *places = g_new(guint32, bits);
  for (guint32 i = 0; i < bits; i++) {
    guint32 place = placing.lead + (i + placing.padding - placing.lead) % bits, byte = place / 8;
    if (placing.word_bytes)
      byte ^= placing.word_bytes - 1;
    places[i] = 8 * byte + (placing.order == BIT_ORDER_LSB ? place % 8 : 7 - place % 8);
  }
  return places;
}
