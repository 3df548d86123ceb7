#include "files.h"
#include "support/random.h"

#include <math.h>
#include <string.h>

static const float six_floats[] = {1, -2, 3, 4, 5, 6};

static void test_integers_are_bits_or_vectors(void) {
  write_npy("a.npy", "|i1", FALSE, "2, 3", BYTES("abcdef"));
  g_autoptr(RiffleGallery) unknown = open_file("a.npy", NULL), bits = open_file("a.npy", AS_BITS),
                           vectors = open_file("a.npy", AS_VECTORS);
  g_assert_null(gallery_get_default_metric(unknown));
  g_assert_cmpstr(gallery_get_format(unknown), ==, "npy");
  assert_rows(bits, "24 bits", BYTES("abcdef"));
  assert_rows(vectors, "3 x int8", BYTES("abcdef"));
  assert_warning(bits, NULL);
  g_autoptr(RiffleGallery) probes = open_paired("a.npy", NULL, bits);
  assert_rows(probes, "24 bits", BYTES("abcdef"));
}

static void test_number_types(void) {
  const struct {
    const char *type;
    const void *data;
  } cases[] = {
      {"<f4", six_floats},
      {"<f8", (double[]){1, -2, 3, 4, 5, 6}},
      {"<i2", (gint16[]){1, -2, 3, 4, 5, 6}},
      {"<i4", (gint32[]){1, -2, 3, 4, 5, 6}},
      {"<i8", (gint64[]){1, -2, 3, 4, 5, 6}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases) * 4; i++) {
    gboolean big_endian = i % 2 != 0, fortran_order = i / 2 % 2 != 0;
    const char type[] = {big_endian ? '>' : '<', cases[i / 4].type[1], cases[i / 4].type[2], '\0'};
    gsize size = (gsize)(type[2] - '0');
    guint8 data[48];
    for (gsize at = 0; at < 6 * size; at++) {
      gsize value = at / size, byte = big_endian ? size - 1 - at % size : at % size;
      data[at] = ((const guint8 *)cases[i / 4].data)[(fortran_order ? value % 2 * 3 + value / 2 : value) * size + byte];
    }
    write_npy("a.npy", type, fortran_order, "2, 3", data, 6 * size);
    g_autoptr(RiffleGallery) gallery = open_file("a.npy", AS_VECTORS);
    g_autoptr(RiffleGallery) rounded = open_file("a.npy", OPTIONS(.type = TYPE("float32")));
    if (i >= 4)
      assert_rows(gallery, "3 x float64", (double[]){1, -2, 3, 4, 5, 6}, 6 * sizeof(double));
    assert_rows(i >= 4 ? rounded : gallery, "3 x float32", six_floats, sizeof six_floats);
    assert_warning(gallery, NULL);
  }
}

static void test_values_that_do_not_fit(void) {
  const gint64 edge[] = {G_GINT64_CONSTANT(1) << 53, -(G_GINT64_CONSTANT(1) << 53), (G_GINT64_CONSTANT(1) << 53) + 1};
  write_npy("a.npy", "<i8", FALSE, "3, 1", edge, sizeof edge);
  assert_refused("a.npy", AS_VECTORS, "record 2 holds 9.00719925474099e+15, which is beyond 2^53");
  g_autoptr(RiffleGallery) rounded = open_file("a.npy", OPTIONS(.type = TYPE("float64")));
  assert_rows(rounded, "1 x float64", (double[]){0x1p53, -0x1p53, 0x1p53}, 24);
  write_npy("a.npy", "<u8", FALSE, "2, 1", edge, 16);
  assert_refused("a.npy", AS_VECTORS, "record 1");

  write_npy("a.npy", "<f8", FALSE, "3, 1", (double[]){255, 0.5, 1e39}, 24);
  assert_refused("a.npy", OPTIONS(.type = TYPE("uint8")), "record 1 holds 0.5, which uint8 cannot hold");
  assert_refused("a.npy", OPTIONS(.type = TYPE("int8")), "record 0 holds 255");
  assert_refused("a.npy", OPTIONS(.type = TYPE("float32")), "record 2 holds 1e+39");
}

/* Every finite half comes back as itself, and the point between two goes to the even one. */
static void test_halves_round_to_nearest(void) {
  const gsize count = 0x7bff;
  g_autofree double *values = g_new(double, 2 * count);
  g_autofree guint16 *expected = g_new(guint16, 2 * count);
  for (gsize i = 0; i < count; i++) {
    double pair[2];
    elements_to_doubles(ELEMENT_FLOAT16, (guint16[]){(guint16)i, (guint16)(i + 1)}, pair, 2);
    values[2 * i] = -pair[0];
    expected[2 * i] = (guint16)(0x8000 | i);
    values[2 * i + 1] = (pair[0] + pair[1]) / 2;
    expected[2 * i + 1] = (guint16)(i + i % 2);
  }
  write_npy("a.npy", "<f8", FALSE, "31743, 2", values, 2 * count * sizeof *values);
  g_autoptr(RiffleGallery) halves = open_file("a.npy", OPTIONS(.type = TYPE("float16")));
  assert_rows(halves, "2 x float16", expected, 2 * count * sizeof *expected);
}

static void test_halves_widen_exactly(void) {
  for (guint bits = 0; bits <= G_MAXUINT16; bits++) {
    guint16 half = (guint16)bits;
    float value = 0;
    elements_to_floats(ELEMENT_FLOAT16, &half, &value, 1);
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double expected = exponent == 31 ? INFINITY : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    if (exponent == 31 && fraction)
      g_assert_true(isnan(value));
    else
      g_assert_cmpfloat(value, ==, half & 0x8000 ? -expected : expected);
  }
}

/* Enough rows to span several of the reader's blocks. */
static void test_bools_pack_like_numpy(void) {
  const gsize widths[] = {1, 8, 166, 881, 1021}, rows = 4500;
  for (gsize i = 0; i < G_N_ELEMENTS(widths) * 2; i++) {
    gsize width = widths[i / 2], bytes = (width + 7) / 8;
    gboolean fortran_order = i % 2 != 0;
    g_autofree guint8 *bools = g_malloc(rows * width), *packed = g_malloc0(rows * bytes);
    for (gsize at = 0; at < rows * width; at++) {
      gsize row = at / width, bit = at % width;
      guint8 value = random_at(1, at) % 2 ? (guint8)random_at(2, at) : 0;
      bools[fortran_order ? bit * rows + row : at] = value;
      packed[row * bytes + bit / 8] |= value ? 0x80 >> bit % 8 : 0;
    }
    g_autofree char *shape = g_strdup_printf("%zu, %zu", rows, width), *text = g_strdup_printf("%zu bits", width);
    write_npy("a.npy", "|b1", fortran_order, shape, bools, rows * width);
    g_autoptr(RiffleGallery) gallery = open_file("a.npy", NULL);
    assert_rows(gallery, text, packed, rows * bytes);
    g_assert_cmpstr(gallery_get_default_metric(gallery), ==, "hamming");
  }
}

static void test_flat_arrays(void) {
  write_npy("vector.npy", "<f4", FALSE, "6,", six_floats, sizeof six_floats);
  g_autoptr(RiffleGallery) vector = open_file("vector.npy", NULL);
  assert_rows(vector, "6 x float32", six_floats, sizeof six_floats);
  g_autoptr(GError) error = NULL;
  g_assert_false(gallery_check_self(vector, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "vector.npy: is a 1-D array");
  write_npy("short.npy", "<u2", FALSE, "3,", BYTES("abcdef"));
  g_autoptr(RiffleGallery) short_hashes = open_file("short.npy", AS_BITS), first = open_file("short.npy", LIMIT(2));
  assert_rows(short_hashes, "16 bits", BYTES("abcdef"));
  assert_rows(first, "16 bits", BYTES("abcd"));

  write_npy("words.npy", "<u8", FALSE, "2L,", BYTES("0123456789abcdef"));
  g_autoptr(RiffleGallery) hashes = open_file("words.npy", AS_BITS);
  assert_rows(hashes, "64 bits", BYTES("0123456789abcdef"));
  write_npy("wide.npy", ">u8", FALSE, "1, 2", BYTES("0123456789abcdef"));
  g_autoptr(RiffleGallery) wide = open_file("wide.npy", AS_BITS), probe = open_paired("words.npy", AS_BITS, wide);
  assert_rows(wide, "128 bits", BYTES("0123456789abcdef"));
  assert_rows(probe, "128 bits", BYTES("76543210fedcba98"));
}

static void test_headers(void) {
  harness_write("a.npy", BYTES("\x93NUMPY\x03\x00\x33\x00\x00\x00"
                               "{\"shape\":(1,2),\"fortran_order\":False,\"descr\":\"u1\"}\nabXYZ"));
  assert_refused("a.npy", AS_BITS, "more follows its array");
  g_autoptr(RiffleGallery) gallery = open_file("a.npy", OPTIONS(.type = TYPE("bits"), .has_limit = TRUE, .limit = 1));
  assert_rows(gallery, "16 bits", BYTES("ab"));
}

static void test_refusals(void) {
  const char *const cases[][3] = {
      {"|O", "1, 1", "Python objects"}, {"<U8", "1, 1", "strings"},
      {"<c8", "1, 1", "complex"},       {"<f2", "1, 2, 2", "more than 2 dimensions"},
      {"|u1", "", "0 dimensions"},      {"|u1", "-1, 2", "damaged"},
      {"|u1", "3, 0", "no values"},     {"|u1", "1, 262145", "above the limit"},
      {"|u1", "3, 4", "--limit 2"},     {"<f8", "9223372036854775807, 4", "cut off"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    write_npy("bad.npy", cases[i][0], FALSE, cases[i][1], BYTES("012345678"));
    assert_refused("bad.npy", NULL, cases[i][2]);
  }
  harness_write("bad.npy", BYTES("\x93NUMPY\x01\x00\x76\x00{'descr'"));
  assert_refused("bad.npy", NULL, "cut off");
  harness_write("bad.npy", BYTES("\x93NUMPY\x02\x00\xff\xff\xff\xff"));
  assert_refused("bad.npy", NULL, "above the limit");
  harness_write("bad.npy", "no array, just words", -1);
  assert_refused("bad.npy", NULL, "not a .npy");
  assert_refused("absent.npy", NULL, "No such file");
  assert_refused(".", NULL, "folder");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/npy/integers-are-bits-or-vectors", test_integers_are_bits_or_vectors);
  g_test_add_func("/npy/number-types", test_number_types);
  g_test_add_func("/npy/values-that-do-not-fit", test_values_that_do_not_fit);
  g_test_add_func("/npy/halves-round-to-nearest", test_halves_round_to_nearest);
  g_test_add_func("/npy/halves-widen-exactly", test_halves_widen_exactly);
  g_test_add_func("/npy/bools-pack-like-numpy", test_bools_pack_like_numpy);
  g_test_add_func("/npy/flat-arrays", test_flat_arrays);
  g_test_add_func("/npy/headers", test_headers);
  g_test_add_func("/npy/refusals", test_refusals);
  return harness_run();
}
