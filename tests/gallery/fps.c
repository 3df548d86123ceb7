#include "files.h"
#include "support/random.h"

#define HEADER "#FPS1\n#num_bits=12\n#type=Test/1\n"

static void test_as_people_save_them(void) {
  static const TextCase cases[] = {
      {HEADER "ab01\tone\n0c0f\ttwo words\n", "one|two words"},
      {HEADER "AB01\tone\tmore\t1\n\n \n0C0f\tZoë, 2", "one|Zoë, 2"},
      {"#FPS1 \n#NUM_BITS = 12 \nab01\tone \n0c0f\ttwo \n", "one|two"},
      {"#FPS1\t\n#num_bits=12\t\nab01\tone\n\t\n0c0f\ttwo\n", "one|two"},
      {HEADER "ab01    one\n0c0f two words\n", "one|two words"},
      {"#FPS1;\n#num_bits=12;\nab01;one;\n;;\n0c0f;two;\n", "one|two"},
      {HEADER "ab01\n0c0f\n"},
      {HEADER "ab01\tone\n" HEADER "0c0f\ttwo\n", "one|two"},
      {HEADER "ab01\tone\n#type=Other/2\n0c0f\ttwo\n", "one|two", "line 5: the fingerprints change"},
      {"My molecules\n\n" HEADER "ab01\tone\n0c0f\ttwo\n", "one|two", "up to line 1"},
      {HEADER "ab01\tone\n0c0f\ttwo\nbroken", "one|two", .options = {.has_limit = TRUE, .limit = 2}},
      {HEADER "ab01\tone\n0c\ttwo\n", .refusal = "line 5: the fingerprint has 2 hex digits, but 12 bits take 4"},
      {HEADER "ab0100\tone\n", .refusal = "line 4: the fingerprint has 6"},
      {HEADER "abx1\tone\n", .refusal = "line 4: 'x1"},
      {HEADER "ab11\tone\n", .refusal = "beyond num_bits=12"},
      {HEADER "ab01\tone\n#num_bits=16\n", .refusal = "line 5: num_bits is 16"},
      {"#num_bits=99999999999\n", .refusal = "limit of 2,097,152"},
      {"abc\tone\n", .refusal = "even number"},
      {"0123456789abcdeg\tone\n0123456789abcdef\ttwo\n", .refusal = "line 1"},
      {"no fingerprints here\n", .refusal = "not an FPS file"},
  };
  check_text_cases("a.fps", cases, G_N_ELEMENTS(cases), "12 bits", BYTES("\xab\x01\x0c\x0f"));
  static const TextCase bare[] = {{"ab01\tone\n", "one"}};
  check_text_cases("a.fps", bare, 1, "16 bits", BYTES("\xab\x01"));
}

static void test_bools_pair_by_bit_number(void) {
  const gsize widths[] = {166, 881, 1021};
  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++) {
    guint8 bools[1021], fingerprint[128] = {0}, packed[128] = {0};
    gsize bytes = (widths[i] + 7) / 8;
    for (gsize bit = 0; bit < widths[i]; bit++) {
      bools[bit] = random_at(i, bit) % 2;
      fingerprint[bit / 8] |= bools[bit] << bit % 8;
      packed[bit / 8] |= bools[bit] << (7 - bit % 8);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "#FPS1\n#num_bits=%zu\n", widths[i]);
    for (gsize at = 0; at < bytes; at++)
      g_string_append_printf(text, "%02x", fingerprint[at]);
    harness_write("fingerprints", text->str, -1);
    g_autofree char *shape = g_strdup_printf("%zu bits", widths[i]), *flat = g_strdup_printf("%zu,", widths[i]),
                    *flat_bytes = g_strdup_printf("%zu,", bytes);
    write_npy("bools.npy", "|b1", FALSE, flat, bools, widths[i]);
    write_npy("bytes.npy", "|u1", FALSE, flat_bytes, fingerprint, bytes);

    g_autoptr(RiffleGallery) fps = open_file("fingerprints", NULL), array = open_file("bools.npy", NULL);
    g_autoptr(RiffleGallery) bool_probes = open_paired("bools.npy", NULL, fps),
                             byte_probes = open_paired("bytes.npy", OPTIONS(.bit_order = BIT_ORDER_LSB), fps),
                             fps_probes = open_paired("fingerprints", NULL, array);
    g_assert_cmpstr(gallery_get_default_metric(fps), ==, "tanimoto");
    assert_rows(bool_probes, shape, fingerprint, bytes);
    assert_rows(byte_probes, shape, fingerprint, bytes);
    assert_rows(fps_probes, shape, packed, bytes);
  }
}

static void test_other_type_warns(void) {
  harness_write("a.fps", HEADER "ab01\tone\n", -1);
  harness_write("b.fps", "#type=Other/2\nab01\tone\n", -1);
  g_autoptr(RiffleGallery) gallery = open_file("a.fps", NULL), rows = open_file("b.fps", NULL);
  g_autofree char *warning = NULL;
  g_autoptr(RiffleGallery) paired = gallery_new_paired(rows, gallery, &warning, NULL);
  assert_contains(warning, "'Other/2', but a.fps of type 'Test/1'");
  g_autoptr(RiffleGallery) both = open_files(PATHS("a.fps", "b.fps"), NULL);
  assert_warning(both, "Other/2");
}

/* With lines of an odd length, a CRLF comes to straddle the end of the line reader's buffer. */
static void test_line_numbers_survive_refills(void) {
  assert_prints("{ printf 'ab\\t\\r\\n%.0s' {1..300000}; echo broken; } > long.fps", "");
  assert_refused("long.fps", NULL, "line 300001:");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/fps/as-people-save-them", test_as_people_save_them);
  g_test_add_func("/fps/bools-pair-by-bit-number", test_bools_pair_by_bit_number);
  g_test_add_func("/fps/other-type-warns", test_other_type_warns);
  g_test_add_func("/fps/line-numbers-survive-refills", test_line_numbers_survive_refills);
  return harness_run();
}
