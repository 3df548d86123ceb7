/* The same bits, written as imagehash, RDKit, NumPy and pandas write them, in every pair of spellings. Each pair gives
 * the true distances, or a question whose answer gives them. */
#include "files.h"

#include <string.h>

typedef struct {
  gsize rows, width;
  guint8 *bits;
} Codes;

typedef enum {
  HEX_NUMBER, /* imagehash's str() */
  HEX_IN_CSV,
  BOOLS,
  ZEROS_AND_ONES,
  FLOATS,
  SIGNS,
  BIT_STRINGS,
  FRAME,
  PACKBITS,
  OFFSET_BYTES, /* sentence-transformers' "binary" */
  WORDS,
  VIEW_OF_BYTES,
  FPS,
  RDKIT_HEX,
  RDKIT_BYTES,
  SPELLINGS
} Written;

/* Each spelling's file, and the answers to any question about it. */
static const struct {
  const char *path, *type, *bit_order;
} spellings[] = {
    [HEX_NUMBER] = {"number.txt", NULL, "msb"},
    [HEX_IN_CSV] = {"number.csv", NULL, "msb"},
    [BOOLS] = {"bools.npy", NULL, "msb"},
    [ZEROS_AND_ONES] = {"ones.npy", NULL, "msb"},
    [FLOATS] = {"floats.npy", NULL, "msb"},
    [SIGNS] = {"signs.npy", NULL, "msb"},
    [BIT_STRINGS] = {"strings.csv", NULL, "msb"},
    [FRAME] = {"frame.csv", NULL, "msb"},
    [PACKBITS] = {"packbits.npy", "bits", "msb"},
    [OFFSET_BYTES] = {"offset.npy", "offset-bits", "msb"},
    [WORDS] = {"words.npy", "words", "msb"},
    [VIEW_OF_BYTES] = {"view.npy", "bits", "msb"},
    [FPS] = {"mols.fps", NULL, "lsb"},
    [RDKIT_HEX] = {"rdkit.csv", NULL, "lsb"},
    [RDKIT_BYTES] = {"rdkit.npy", "bits", "lsb"},
};

static guint8 *dup_packed(const Codes *codes, gboolean lsb_first, gboolean pads_start) {
  gsize bytes = (codes->width + 7) / 8, padding = pads_start ? 8 * bytes - codes->width : 0;
  guint8 *packed = g_malloc0(codes->rows * bytes);
  for (gsize at = 0; at < codes->rows * codes->width; at++) {
    gsize bit = at % codes->width + padding;
    packed[at / codes->width * bytes + bit / 8] |= codes->bits[at] << (lsb_first ? bit % 8 : 7 - bit % 8);
  }
  return packed;
}

static void write_array(Written written, const char *type, const Codes *codes, gsize values, const void *data) {
  g_autofree char *shape = g_strdup_printf("%zu, %zu", codes->rows, values);
  if (written == BOOLS && codes->width % 8 == 0) {
    g_free(shape);
    shape = g_strdup_printf("%zu, 8, %zu", codes->rows, values / 8);
  }
  write_npy(spellings[written].path, type, FALSE, shape, data, codes->rows * values * (gsize)(type[2] - '0'));
}

static void write_arrays(const Codes *codes) {
  gsize count = codes->rows * codes->width, bytes = (codes->width + 7) / 8;
  g_autofree float *floats = g_new(float, count);
  g_autofree gint64 *ones = g_new(gint64, count);
  g_autofree gint8 *signs = g_new(gint8, count);
  for (gsize i = 0; i < count; i++) {
    floats[i] = codes->bits[i];
    ones[i] = codes->bits[i];
    signs[i] = codes->bits[i] ? 1 : -1;
  }
  write_array(BOOLS, "|b1", codes, codes->width, codes->bits);
  write_array(FLOATS, "<f4", codes, codes->width, floats);
  write_array(ZEROS_AND_ONES, "<i8", codes, codes->width, ones);
  write_array(SIGNS, "|i1", codes, codes->width, signs);

  g_autofree guint8 *packed = dup_packed(codes, FALSE, FALSE), *rdkit = dup_packed(codes, TRUE, FALSE);
  g_autofree guint8 *changed = g_malloc(codes->rows * bytes);
  write_array(PACKBITS, "|u1", codes, bytes, packed);
  write_array(RDKIT_BYTES, "|u1", codes, bytes, rdkit);
  for (gsize i = 0; i < codes->rows * bytes; i++)
    changed[i] = (guint8)(packed[i] - 128);
  write_array(OFFSET_BYTES, "|i1", codes, bytes, changed);
  if (codes->width % 64 != 0)
    return;
  for (gsize i = 0; i < codes->rows * bytes; i++)
    changed[i] = packed[i ^ 7];
  write_array(WORDS, "<u8", codes, bytes / 8, changed);
  write_array(VIEW_OF_BYTES, "<u8", codes, bytes / 8, packed);
}

static char *dup_hex(const guint8 *bytes, gsize length, gsize digits) {
  GString *hex = g_string_new(NULL);
  for (gsize i = 0; i < length; i++)
    g_string_append_printf(hex, "%02x", bytes[i]);
  return g_string_free(g_string_erase(hex, 0, (gssize)(2 * length - digits)), FALSE);
}

static void write_texts(const Codes *codes) {
  gsize bytes = (codes->width + 7) / 8;
  g_autofree guint8 *numbers = dup_packed(codes, FALSE, TRUE), *rdkit = dup_packed(codes, TRUE, FALSE);
  GString *texts[SPELLINGS] = {[HEX_NUMBER] = g_string_new(NULL),
                               [HEX_IN_CSV] = g_string_new(",file,phash\n"),
                               [BIT_STRINGS] = g_string_new("smiles,x\n"),
                               [FRAME] = g_string_new(NULL),
                               [FPS] = g_string_new(NULL),
                               [RDKIT_HEX] = g_string_new("id,fp\n")};
  g_string_printf(texts[FPS], "#FPS1\n#num_bits=%zu\n", codes->width);
  for (gsize bit = 0; bit < codes->width; bit++)
    g_string_append_printf(texts[FRAME], ",%zu", bit);
  for (gsize row = 0; row < codes->rows; row++) {
    g_autofree char *number = dup_hex(numbers + row * bytes, bytes, (codes->width + 3) / 4);
    g_autofree char *fingerprint = dup_hex(rdkit + row * bytes, bytes, 2 * bytes);
    g_string_append_printf(texts[HEX_NUMBER], "%s\n", number);
    g_string_append_printf(texts[HEX_IN_CSV], "%zu,%zu.jpg,%s\n", row, row, number);
    g_string_append_printf(texts[FPS], "%s\tmol%zu\n", fingerprint, row);
    g_string_append_printf(texts[RDKIT_HEX], "mol%zu,%s\n", row, fingerprint);
    g_string_append_printf(texts[BIT_STRINGS], "%.*sO,", (int)(row % 8), "CCCCCCCC");
    g_string_append_printf(texts[FRAME], "\n%zu", row);
    for (gsize bit = 0; bit < codes->width; bit++) {
      g_string_append_printf(texts[BIT_STRINGS], "%d", codes->bits[row * codes->width + bit]);
      g_string_append_printf(texts[FRAME], ",%d", codes->bits[row * codes->width + bit]);
    }
    g_string_append_c(texts[BIT_STRINGS], '\n');
  }
  for (Written written = 0; written < SPELLINGS; written++) {
    if (texts[written]) {
      harness_write(spellings[written].path, texts[written]->str, -1);
      g_string_free(texts[written], TRUE);
    }
  }
}

static gboolean gives_true_distances(const Inputs *inputs, const Codes *codes) {
  g_autoptr(GBytes) gallery = read_rows(inputs->gallery), probes = read_rows(inputs->probes);
  gsize bytes = gallery_get_shape(inputs->gallery).record_bytes;
  const guint8 *records = g_bytes_get_data(gallery, NULL), *others = g_bytes_get_data(probes, NULL);
  g_assert_cmpuint(g_bytes_get_size(gallery), ==, codes->rows * bytes);
  g_assert_cmpuint(g_bytes_get_size(probes), ==, codes->rows * bytes);
  for (gsize pair = 0; pair < 2 * codes->rows; pair++) {
    gsize row = pair / 2, other = (row + pair % 2) % codes->rows;
    int difference = 0;
    for (gsize bit = 0; bit < codes->width; bit++)
      difference += codes->bits[row * codes->width + bit] != codes->bits[other * codes->width + bit];
    for (gsize at = 0; at < bytes; at++)
      difference -= __builtin_popcount(records[row * bytes + at] ^ others[other * bytes + at]);
    if (difference != 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_bit_a_value(Written written) {
  return written >= BOOLS && written <= FRAME;
}

/* The pairs that one tool makes, or that no tool disagrees about. */
static gboolean is_usual(Written one, Written other, const Codes *codes, gboolean are_molecules) {
  if (one == other || (is_bit_a_value(one) && (is_bit_a_value(other) || other == PACKBITS || other == FPS)))
    return TRUE;
  if (are_molecules)
    return one == FPS && other == RDKIT_HEX;
  gboolean is_whole_bytes = codes->width % 8 == 0;
  return one <= HEX_IN_CSV && (other <= FRAME || (other == PACKBITS && is_whole_bytes));
}

/* Files of one spelling compare as stored, and nothing in them shows that their makers differed. */
static gboolean are_alike_as_stored(Written one, Written other) {
  return (one == PACKBITS && other == RDKIT_BYTES) || (one == WORDS && (other == VIEW_OF_BYTES || other == PACKBITS)) ||
         (one == WORDS && other == RDKIT_BYTES);
}

static void check_pair(Written gallery, Written probes, const Codes *codes, gboolean are_molecules) {
  g_autoptr(GString) command = g_string_new(NULL);
  g_string_printf(command, "%s %s --metric hamming", spellings[gallery].path, spellings[probes].path);
  g_auto(Inputs) plain = {0}, answered = {0};
  g_autoptr(GError) question = NULL, error = NULL;
  if (!open_command(&plain, command->str, &question)) {
    if (question->code != RIFFLE_ERROR_USAGE || is_usual(gallery, probes, codes, are_molecules) ||
        is_usual(probes, gallery, codes, are_molecules))
      g_error("%zu bits, %s: %s", codes->width, command->str, question->message);
  } else if (!are_alike_as_stored(gallery, probes) && !are_alike_as_stored(probes, gallery) &&
             !gives_true_distances(&plain, codes)) {
    g_error("%zu bits, %s: wrong distances", codes->width, command->str);
  }

  g_string_append_printf(command, " --bit-order %s --probe-bit-order %s", spellings[gallery].bit_order,
                         spellings[probes].bit_order);
  if (spellings[gallery].type)
    g_string_append_printf(command, " --type %s", spellings[gallery].type);
  if (spellings[probes].type)
    g_string_append_printf(command, " --probe-type %s", spellings[probes].type);
  /* Hex and packed bytes both leave a width such as 42 bits unknown. */
  gboolean has_unknown_width = codes->width % 4 != 0 && MIN(gallery, probes) <= HEX_IN_CSV;
  if (!open_command(&answered, command->str, &error) && !(has_unknown_width && strstr(error->message, "fewer than")))
    g_error("%zu bits, %s: %s", codes->width, command->str, error->message);
  if (!error && !gives_true_distances(&answered, codes))
    g_error("%zu bits, %s: wrong distances", codes->width, command->str);
}

static gboolean is_made_for(Written written, gsize width, gboolean are_molecules) {
  if (written == WORDS || written == VIEW_OF_BYTES)
    return width % 64 == 0;
  if (written >= FPS)
    return are_molecules;
  return written > HEX_IN_CSV || !are_molecules;
}

/* An image hash sets any bit half of the time. A fingerprint has a few common bits and many rare ones. */
static void check_codes(gsize width, gboolean are_molecules) {
  g_autoptr(GRand) random = g_rand_new_with_seed((guint32)width);
  gsize rows = (gsize)g_rand_int_range(random, 12, 40);
  g_autofree guint8 *bits = g_malloc(rows * width);
  for (gsize bit = 0; bit < width; bit++) {
    double share = !are_molecules ? 0.5 : g_rand_int_range(random, 0, 4) == 0 ? 0.8 : 0.03;
    for (gsize row = 0; row < rows; row++)
      bits[row * width + bit] = g_rand_double(random) < share;
  }
  Codes codes = {rows, width, bits};
  write_arrays(&codes);
  write_texts(&codes);
  for (Written gallery = 0; gallery < SPELLINGS; gallery++)
    for (Written probes = 0; probes < SPELLINGS; probes++)
      if (is_made_for(gallery, width, are_molecules) && is_made_for(probes, width, are_molecules))
        check_pair(gallery, probes, &codes, are_molecules);
}

static void test_image_hashes(void) {
  const gsize widths[] = {25, 36, 42, 49, 64, 100, 144, 256};
  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++)
    check_codes(widths[i], FALSE);
}

static void test_fingerprints(void) {
  const gsize widths[] = {167, 256, 881};
  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++)
    check_codes(widths[i], TRUE);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/written-bits/image-hashes", test_image_hashes);
  g_test_add_func("/written-bits/fingerprints", test_fingerprints);
  return harness_run();
}
