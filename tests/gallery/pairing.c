/* How a gallery and its probes settle each other's reading, and what is asked where they cannot. */
#include "files.h"

static void open_or_fail(Inputs *inputs, const char *arguments) {
  g_autoptr(GError) error = NULL;
  g_test_message("%s", arguments);
  open_command(inputs, arguments, &error);
  g_assert_no_error(error);
}

/* The gallery and the probes must both read as `rows`. */
static void assert_both(const char *arguments, const char *shape, const void *rows, gsize length) {
  g_auto(Inputs) inputs = {0};
  open_or_fail(&inputs, arguments);
  assert_rows(inputs.gallery, shape, rows, length);
  assert_rows(inputs.probes, shape, rows, length);
}

static void assert_stops(const char *arguments, RiffleError code, const char *message) {
  g_auto(Inputs) inputs = {0};
  g_autoptr(GError) error = NULL;
  g_test_message("%s", arguments);
  g_assert_false(open_command(&inputs, arguments, &error));
  assert_failure(&error, code, message);
}

#define assert_asks(arguments, message) assert_stops(arguments, RIFFLE_ERROR_USAGE, message)

static void test_width_settles_ids(void) {
  const float pair[] = {0.5F, 1.5F, 2.5F, 3.5F}, triple[] = {70, 0.5F, 1.5F, 8, 2.5F, 3.5F};
  harness_write("open.csv", "70,0.5,1.5\n8,2.5,3.5\n", -1);
  write_npy("two.npy", "<f4", FALSE, "2, 2", pair, sizeof pair);
  write_npy("three.npy", "<f4", FALSE, "2, 3", triple, sizeof triple);
  assert_both("open.csv two.npy", "2 x float32", pair, sizeof pair);
  assert_both("two.npy open.csv", "2 x float32", pair, sizeof pair);
  assert_both("open.csv three.npy", "3 x float32", triple, sizeof triple);
  assert_both("three.npy open.csv", "3 x float32", triple, sizeof triple);
  assert_both("open.csv open.csv --id-column 1", "2 x float32", pair, sizeof pair);
  assert_asks("open.csv open.csv", "--id-column 1 or --id-column none");
  assert_asks("open.csv open.csv --self", "--id-column 1 or --id-column none");

  g_auto(Inputs) with_ids = {0}, without = {0}, shards = {0};
  open_or_fail(&with_ids, "open.csv two.npy");
  open_or_fail(&without, "open.csv three.npy");
  open_or_fail(&shards, "open.csv two.npy --self");
  assert_ids(with_ids.gallery, "70|8");
  assert_ids(without.gallery, NULL);
  assert_ids(shards.gallery, "70|8||");

  /* The window keeps a gallery between runs, and other probes must settle it afresh. */
  g_autoptr(RiffleGallery) three = open_file("three.npy", NULL);
  g_autoptr(RiffleGallery) again = gallery_new_settled(with_ids.gallery, three, NULL);
  g_autoptr(RiffleGallery) alone = gallery_new_settled(with_ids.gallery, NULL, NULL);
  assert_rows(again, "3 x float32", triple, sizeof triple);
  g_assert_false(gallery_check(alone, NULL));
}

static void test_names_outrank_width(void) {
  harness_write("people.csv", "id,age,income\n1,22,100.5\n2,40,200.5\n", -1);
  harness_write("wider.csv", "age,income,churn\n40,200.5,1\n", -1);
  harness_write("moved.csv", "income,churn\n200.5,1\n", -1);
  assert_stops("people.csv wider.csv", RIFFLE_ERROR_INPUT, "the same width");
  assert_stops("people.csv moved.csv", RIFFLE_ERROR_INPUT, "its column 'income' is in another place");

  harness_write("bare.csv", "1.5,20.5\n", -1);
  harness_write("named.csv", "x,y\n3.5,40.5\n", -1);
  harness_write("turned.csv", "y,x\n20.5,1.5\n40.5,3.5\n", -1);
  assert_both("bare.csv named.csv turned.csv", "2 x float32", (float[]){1.5F, 20.5F, 3.5F, 40.5F}, 16);
}

static void test_probe_options(void) {
  const float rows[] = {9, 4, 9, 5};
  harness_write("named.csv", "2019,2020\n9,4\n9,5\n", -1);
  harness_write("bare.csv", "9,4\n9,5\n", -1);
  harness_write("colons.txt", "a:9:4\nb:9:5\n", -1);
  harness_write("rows.raw", (guint8[]){0, 9, 4, 9, 5}, 5);
  assert_both("named.csv named.csv --header yes", "2 x float32", rows, sizeof rows);
  assert_asks("named.csv bare.csv --header yes", "give --probe-header yes or --probe-header no");
  assert_both("named.csv bare.csv --header yes --probe-header no", "2 x float32", rows, sizeof rows);
  assert_both("named.csv bare.csv named.csv --self --header yes", "2 x float32",
              (float[]){9, 4, 9, 5, 9, 4, 9, 5, 9, 4, 9, 5}, 48);
  assert_both("bare.csv colons.txt --probe-separator :", "2 x float32", rows, sizeof rows);

  harness_write("fractions.csv", "0.5,1.5\n", -1);
  g_auto(Inputs) raw = {0};
  open_or_fail(&raw, "rows.raw fractions.csv --record-bytes 2 --skip-bytes 1 --type uint8");
  assert_rows(raw.gallery, "2 x uint8", BYTES("\x09\x04\x09\x05"));
  assert_rows(raw.probes, "2 x float32", (float[]){0.5F, 1.5F}, 8);
}

static void test_text_is_float64_beside_float64(void) {
  const double rows[] = {0.1, 0.7};
  harness_write("short.csv", "0.1,0.7\n", -1);
  harness_write("long.csv", "0.1000000000000000,0.7000000000000000\n", -1);
  write_npy("doubles.npy", "<f8", FALSE, "1, 2", rows, sizeof rows);
  assert_both("short.csv short.csv", "2 x float32", (float[]){0.1F, 0.7F}, 8);
  assert_both("short.csv doubles.npy", "2 x float64", rows, sizeof rows);
  assert_both("doubles.npy short.csv", "2 x float64", rows, sizeof rows);
  assert_both("short.csv long.csv", "2 x float64", rows, sizeof rows);
  assert_both("short.csv doubles.npy --self", "2 x float64", (double[]){0.1, 0.7, 0.1, 0.7}, 32);
  assert_both("long.csv doubles.npy --type float32", "2 x float32", (float[]){0.1F, 0.7F}, 8);
}

static void test_width_settles_zeros_and_ones(void) {
  write_npy("sparse.npy", "|u1", FALSE, "1, 2", BYTES("\0\1"));
  write_npy("bits.npy", "|u1", FALSE, "1, 16", BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"));
  harness_write("hex.txt", "0x0001\n", -1);
  harness_write("digits.txt", "hash\n0001\n", -1);
  harness_write("string.txt", "0000000000000001\n", -1);
  assert_both("sparse.npy --self --metric hamming", "2 bits", BYTES("\x40"));
  assert_both("sparse.npy bits.npy --metric hamming", "16 bits", BYTES("\0\1"));
  assert_both("bits.npy sparse.npy --metric hamming", "16 bits", BYTES("\0\1"));
  assert_both("sparse.npy hex.txt --metric hamming", "16 bits", BYTES("\0\1"));
  assert_both("digits.txt hex.txt --metric hamming", "16 bits", BYTES("\0\1"));
  assert_both("string.txt sparse.npy", "16 bits", BYTES("\0\1"));

  write_npy("three.npy", "|b1", FALSE, "1, 3", BYTES("\1\0\1"));
  write_npy("eight.npy", "|b1", FALSE, "1, 8", BYTES("\1\0\1\0\0\0\0\0"));
  assert_stops("eight.npy three.npy", RIFFLE_ERROR_INPUT, "the same width");
}

static void test_later_value_contradicts(void) {
  const gsize length = (gsize)3 << 20;
  g_autofree guint8 *values = g_malloc0(length), *records = g_malloc(length);
  values[length - 1] = 2;
  write_npy("late.npy", "|u1", FALSE, "49152, 64", values, length);
  g_autoptr(RiffleGallery) guessed = open_file("late.npy", AS_BITS);
  g_autoptr(GError) error = NULL;
  g_assert_false(gallery_read(guessed, 0, 49152, records, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "record 49,151 holds 2, which is not a bit");
  assert_both("late.npy --self --type bits", "512 bits", values, length);
}

static void test_counts_are_not_packed_bits(void) {
  write_npy("counts.npy", "<i4", FALSE, "1, 3", (gint32[]){0, 200, 3}, 12);
  assert_asks("counts.npy --self --metric tanimoto", "look like counts");
  assert_both("counts.npy --self --type bool", "3 bits", BYTES("\x60"));
  assert_both("counts.npy --self --type uint8 --metric hamming", "24 bits", BYTES("\0\xc8\x03"));
  assert_both("counts.npy --self --type bits", "96 bits", (gint32[]){0, 200, 3}, 12);

  guint8 small[256];
  for (gsize i = 0; i < sizeof small; i++)
    small[i] = (guint8)(i % 5);
  write_npy("small.npy", "|u1", FALSE, "2, 128", small, sizeof small);
  assert_asks("small.npy --self --metric tanimoto", "look like counts");
  write_npy("signs.npy", "|i1", FALSE, "1, 3", BYTES("\xff\0\1"));
  assert_asks("signs.npy --self --metric hamming", "look like counts");
}

/* Hex cannot say whether its top bits belong to the hash, and packed bytes cannot say where theirs end. */
static void test_unknown_width_is_refused(void) {
  harness_write("nine.hex", "1a5\n0f3\n", -1);
  write_npy("nine.npy", "|u1", FALSE, "2, 2", BYTES("\xd2\x80\x79\x80"));
  assert_stops("nine.hex nine.npy --bit-order msb", RIFFLE_ERROR_INPUT, "may have fewer than 12 bits");
  harness_write("twelve.hex", "fa5\n", -1);
  write_npy("ten.npy", "|b1", FALSE, "1, 10", BYTES("\1\0\1\0\1\0\1\0\1\0"));
  assert_stops("twelve.hex ten.npy", RIFFLE_ERROR_INPUT, "more than the 10 bits");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/pairing/width-settles-ids", test_width_settles_ids);
  g_test_add_func("/pairing/names-outrank-width", test_names_outrank_width);
  g_test_add_func("/pairing/probe-options", test_probe_options);
  g_test_add_func("/pairing/text-is-float64-beside-float64", test_text_is_float64_beside_float64);
  g_test_add_func("/pairing/width-settles-zeros-and-ones", test_width_settles_zeros_and_ones);
  g_test_add_func("/pairing/later-value-contradicts", test_later_value_contradicts);
  g_test_add_func("/pairing/counts-are-not-packed-bits", test_counts_are_not_packed_bits);
  g_test_add_func("/pairing/unknown-width-is-refused", test_unknown_width_is_refused);
  return harness_run();
}
