/* Masked records, the places of a record's bits, and the files of a gallery. */
#include "files.h"

#include <string.h>

static void open_or_fail(Inputs *inputs, const char *arguments) {
  g_autoptr(GError) error = NULL;
  g_test_message("%s", arguments);
  open_command(inputs, arguments, &error);
  g_assert_no_error(error);
}

static void assert_stops(const char *arguments, RiffleError code, const char *message) {
  g_auto(Inputs) inputs = {0};
  g_autoptr(GError) error = NULL;
  g_assert_false(open_command(&inputs, arguments, &error));
  assert_failure(&error, code, message);
}

/* One record, of the digits 0 and 1 in `bits`. */
static void write_bools(const char *path, const char *bits) {
  gsize width = strlen(bits);
  g_autofree char *values = g_strdup(bits), *shape = g_strdup_printf("1, %zu", width);
  for (gsize i = 0; i < width; i++)
    values[i] -= '0';
  write_npy(path, "|b1", FALSE, shape, values, width);
}

/* The first record in its user's order, and then its mask. No other bit of the mask may be set. */
static void assert_bits(const RiffleGallery *gallery, const char *code, const char *mask) {
  Shape shape = gallery_get_shape(gallery);
  g_assert_true(shape.is_masked);
  g_autoptr(GBytes) rows = read_rows(gallery);
  g_autofree guint8 *bytes = g_memdup2(g_bytes_get_data(rows, NULL), shape.record_bytes);
  g_autofree guint32 *places = gallery_dup_bit_places(gallery, NULL);
  g_autofree char *got_code = g_strnfill(shape.dimension, '0'), *got_mask = g_strdup(got_code);
  guint8 *mask_bytes = bytes + shape.record_bytes / 2;
  for (guint32 i = 0; i < shape.dimension; i++) {
    guint8 bit = (guint8)(1 << places[i] % 8);
    got_code[i] = bytes[places[i] / 8] & bit ? '1' : '0';
    got_mask[i] = mask_bytes[places[i] / 8] & bit ? '1' : '0';
    mask_bytes[places[i] / 8] &= (guint8)~bit;
  }
  g_assert_cmpstr(got_code, ==, code);
  g_assert_cmpstr(got_mask, ==, mask);
  for (gsize i = 0; i < shape.record_bytes / 2; i++)
    g_assert_cmpuint(mask_bytes[i], ==, 0);
}

/* Each of `sides` is a file of codes, one of masks, and their order of bits. Any may meet any other. */
static void check_spellings(const char *const (*sides)[3], gsize count, const char *code, const char *mask) {
  for (gsize i = 0; i < count * count; i++) {
    const char *const *gallery = sides[i / count], *const *probes = sides[i % count];
    g_autofree char *arguments =
        g_strdup_printf("%s %s --record-masks %s --probe-masks %s --bit-order %s --probe-bit-order %s", gallery[0],
                        probes[0], gallery[1], probes[1], gallery[2], probes[2]);
    g_auto(Inputs) inputs = {0};
    open_or_fail(&inputs, arguments);
    assert_bits(inputs.gallery, code, mask);
    assert_bits(inputs.probes, code, mask);
  }
}

static void test_whole_bytes(void) {
  const char *code = "1100101000011110", *mask = "0111111111110010";
  write_bools("code.npy", code);
  write_bools("mask.npy", mask);
  write_npy("code-msb.npy", "|u1", FALSE, "1, 2", BYTES("\xca\x1e"));
  write_npy("mask-msb.npy", "|u1", FALSE, "1, 2", BYTES("\x7f\xf2"));
  write_npy("code-lsb.npy", "|u1", FALSE, "1, 2", BYTES("\x53\x78"));
  write_npy("mask-lsb.npy", "|u1", FALSE, "1, 2", BYTES("\xfe\x4f"));
  harness_write("code.hex", "ca1e\n", -1);
  harness_write("mask.hex", "7ff2\n", -1);
  harness_write("code.fps", "#FPS1\n5378\tone\n", -1);
  const char *const sides[][3] = {{"code.npy", "mask.npy", "msb"},     {"code-msb.npy", "mask-msb.npy", "msb"},
                                  {"code-lsb.npy", "mask.npy", "lsb"}, {"code.npy", "mask-lsb.npy", "lsb"},
                                  {"code.hex", "mask.hex", "msb"},     {"code.fps", "mask.hex", "msb"}};
  check_spellings(sides, G_N_ELEMENTS(sides), code, mask);
}

static void test_padding(void) {
  const char *code = "110010100001", *mask = "011111111101";
  write_bools("code.npy", code);
  write_bools("mask.npy", mask);
  write_npy("mask-msb.npy", "|u1", FALSE, "1, 2", BYTES("\x7f\xdf"));
  write_npy("mask-lsb.npy", "|u1", FALSE, "1, 2", BYTES("\xfe\xfb"));
  harness_write("code.hex", "ca1\n", -1);
  harness_write("mask.hex", "7fd\n", -1);
  harness_write("code.fps", "#FPS1\n#num_bits=12\n5308\tone\n", -1);
  const char *const sides[][3] = {{"code.npy", "mask-msb.npy", "msb"}, {"code.npy", "mask.hex", "msb"},
                                  {"code.hex", "mask.hex", "msb"},     {"code.hex", "mask-msb.npy", "msb"},
                                  {"code.hex", "mask.npy", "msb"},     {"code.fps", "mask-lsb.npy", "lsb"}};
  check_spellings(sides, G_N_ELEMENTS(sides), code, mask);
}

static void test_words(void) {
  write_npy("little.npy", "<u2", FALSE, "1, 1", BYTES("\x1e\xca"));
  write_npy("little-mask.npy", "<u2", FALSE, "1, 1", BYTES("\xf2\x7f"));
  write_npy("big.npy", ">u2", FALSE, "1, 1", BYTES("\xca\x1e"));
  write_npy("big-mask.npy", ">u2", FALSE, "1, 1", BYTES("\x7f\xf2"));
  const char *commands[] = {
      "little.npy big.npy --record-masks big-mask.npy --probe-masks little-mask.npy --type words",
      "little.npy big.npy --record-masks little-mask.npy --probe-masks big-mask.npy --probe-type words",
      "big.npy little.npy --record-masks big-mask.npy --probe-masks little-mask.npy"};
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_auto(Inputs) inputs = {0};
    open_or_fail(&inputs, commands[i]);
    assert_bits(inputs.probes, "1100101000011110", "0111111111110010");
    g_autoptr(GBytes) records = read_rows(inputs.gallery), probes = read_rows(inputs.probes);
    g_assert_true(g_bytes_equal(records, probes));
  }
}

static void test_many_files(void) {
  const gsize rows = 300, width = 1000;
  g_autofree guint8 *codes = g_malloc(rows * width), *masks = g_malloc(rows * width),
                    *both = g_malloc(2 * rows * width);
  for (gsize i = 0; i < rows * width; i++) {
    codes[i] = both[i / width * 2 * width + i % width] = (guint8)g_test_rand_int();
    masks[i] = both[i / width * 2 * width + width + i % width] = (guint8)g_test_rand_int();
  }
  write_npy("a.npy", "|u1", FALSE, "100, 1000", codes, 100 * width);
  write_npy("b\xff.npy", "|u1", FALSE, "200, 1000", codes + 100 * width, 200 * width);
  write_npy("masks.npy", "|u1", FALSE, "300, 1000", masks, rows * width);
  g_autoptr(RiffleGallery) gallery = open_files(PATHS("./a.npy", "b\xff.npy"), OPTIONS(.masks_path = "masks.npy"));
  assert_rows(gallery, "8,000 bits with masks", both, 2 * rows * width);
  g_assert_cmpstr(gallery_get_default_metric(gallery), ==, "masked-hamming");
  g_assert_cmpuint(gallery_get_default_rotations(gallery).shifts, ==, 0);
  g_assert_cmpuint(gallery_get_held_bytes(gallery), ==, 0);
  g_assert_cmpuint(gallery_get_file_count(gallery), ==, 2);
  g_assert_cmpuint(gallery_get_file_start(gallery, 1), ==, 100);
  g_assert_cmpstr(gallery_get_file_name(gallery, 0), ==, "./a.npy");
  g_assert_cmpstr(gallery_get_file_name(gallery, 1), ==, "b\uFFFD.npy");

  g_autoptr(RiffleGallery) first =
      open_file("a.npy", OPTIONS(.masks_path = "masks.npy", .has_limit = TRUE, .limit = 7));
  assert_rows(first, "8,000 bits with masks", both, 2 * width * 7);
  g_assert_false(gallery_is_stale(gallery));
  harness_write("masks.npy", "", 0);
  g_assert_true(gallery_is_stale(gallery));
}

static void test_memory(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) code_bytes = g_bytes_new_static(BYTES("abcd")), mask_bytes = g_bytes_new_static(BYTES("ABCD"));
  g_autoptr(RiffleGallery) codes = riffle_gallery_new_bits(code_bytes, 2, NULL);
  g_autoptr(RiffleGallery) masks = riffle_gallery_new_bits(mask_bytes, 2, NULL);
  g_autoptr(RiffleGallery) wide = riffle_gallery_new_bits(mask_bytes, 4, NULL);
  g_autoptr(RiffleGallery) vectors = riffle_gallery_new_vectors(code_bytes, "uint8", 2, NULL);
  g_autoptr(RiffleGallery) masked = riffle_gallery_new_masked(codes, masks, NULL);
  assert_rows(masked, "16 bits with masks", BYTES("abABcdCD"));
  assert_rows(codes, "16 bits", BYTES("abcd"));
  g_assert_null(riffle_gallery_new_masked(codes, wide, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "same width");
  g_assert_null(riffle_gallery_new_masked(vectors, masks, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "masks are only for bits");
  g_assert_null(riffle_gallery_new_masked(masked, masks, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "has masks already");
  g_assert_null(gallery_dup_bit_places(vectors, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "only bits");
}

static void test_refusals(void) {
  const float vector[] = {0.5F, 1.5F};
  harness_write("two.hex", "ca1e\nbeef\n", -1);
  harness_write("one.hex", "7ff2\n", -1);
  harness_write("wide.hex", "7ff2aa\n7ff2bb\n", -1);
  harness_write("empty.hex", "", -1);
  write_npy("vector.npy", "<f4", FALSE, "1, 2", vector, sizeof vector);
  assert_stops("two.hex --self --record-masks one.hex", RIFFLE_ERROR_INPUT, "has 1 masks for the 2 records of two.hex");
  assert_stops("two.hex --self --record-masks wide.hex", RIFFLE_ERROR_INPUT, "wide.hex: its records are 24 bits");
  assert_stops("vector.npy --self --record-masks one.hex", RIFFLE_ERROR_USAGE, "masks are only for bits");
  assert_stops("one.hex --self --record-masks vector.npy", RIFFLE_ERROR_INPUT, "vector.npy: its records are 2 x");
  assert_stops("two.hex one.hex --probe-masks one.hex", RIFFLE_ERROR_USAGE, "give --record-masks too");
  assert_stops("one.hex two.hex --record-masks one.hex", RIFFLE_ERROR_USAGE, "give --probe-masks too");

  g_auto(Inputs) inputs = {0};
  g_autoptr(GError) error = NULL;
  open_or_fail(&inputs, "one.hex empty.hex --record-masks one.hex");
  assert_rows(inputs.probes, "16 bits with masks", "", 0);
  g_assert_null(inputs_open_beside(&inputs, "one.hex", (ReadOptions){0}, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "--update-records needs a format that holds masks");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/masks/whole-bytes", test_whole_bytes);
  g_test_add_func("/masks/padding", test_padding);
  g_test_add_func("/masks/words", test_words);
  g_test_add_func("/masks/many-files", test_many_files);
  g_test_add_func("/masks/memory", test_memory);
  g_test_add_func("/masks/refusals", test_refusals);
  return harness_run();
}
