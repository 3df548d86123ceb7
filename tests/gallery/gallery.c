/* What holds for galleries of every format. */
#include "files.h"
#include "io/source.h"

#include <glib/gstdio.h>

#include <unistd.h>

static void test_several_files(void) {
  write_npy("a.npy", "|u1", FALSE, "2, 2", BYTES("abcd"));
  write_npy("none.npy", "|u1", FALSE, "0, 2", NULL, 0);
  harness_write("b.txt", "0x6566,x\n0x6768,y\n", -1);
  harness_write("none.txt", "", -1);
  const char *const *paths = PATHS("none.txt", "a.npy", "none.npy", "b.txt", "a.npy", "none.npy");
  g_autoptr(RiffleGallery) all = open_files(paths, NULL), first = open_files(paths, LIMIT(3)),
                           none = open_files(paths, LIMIT(0));
  assert_rows(all, "16 bits", BYTES("abcdefghabcd"));
  assert_ids(all, "||x|y||");
  g_assert_cmpstr(gallery_get_name(all), ==, "none.txt and 5 more");
  assert_rows(first, "16 bits", BYTES("abcdef"));
  g_assert_cmpuint(riffle_gallery_get_records(none), ==, 0);
}

static void test_files_must_agree(void) {
  g_autoptr(GError) error = NULL;
  write_npy("two.npy", "|u1", FALSE, "1, 2", BYTES("ab"));
  write_npy("three.npy", "|u1", FALSE, "1, 3", BYTES("abc"));
  write_npy("halves.npy", "<f2", FALSE, "1, 2", BYTES("abcd"));
  g_assert_null(gallery_open(PATHS("two.npy", "three.npy"), AS_BITS, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "three.npy: its records are 24 bits, but those of two.npy are 16 bits");
  g_assert_null(gallery_open(PATHS("two.npy", "halves.npy"), AS_VECTORS, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "one type");
  harness_write("numbered.csv", "7.5,0.5,1.5\n", -1);
  g_assert_null(gallery_open(PATHS("halves.npy", "numbered.csv"), AS_VECTORS, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "--id-column");

  g_autoptr(RiffleGallery) vectors = open_file("two.npy", AS_VECTORS), bits = open_file("two.npy", AS_BITS);
  g_autoptr(RiffleGallery) halves = open_paired("halves.npy", NULL, vectors);
  assert_rows(halves, "2 x float16", BYTES("abcd"));
  g_assert_null(gallery_new_paired(halves, bits, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "bits cannot be matched against vectors");
}

static void test_empty_files_fit_any_width(void) {
  harness_write("none.txt", "", -1);
  harness_write("some.txt", "1.5,2\n", -1);
  g_autoptr(RiffleGallery) some = open_file("some.txt", NULL), none = open_file("none.txt", NULL);
  g_autoptr(RiffleGallery) no_probes = open_paired("none.txt", NULL, some),
                           probes = open_paired("some.txt", NULL, none);
  assert_rows(no_probes, "2 x float32", NULL, 0);
  assert_rows(probes, "8 bits", BYTES("\0"));
}

static void test_labels(void) {
  const ReadOptions options = {.content = CONTENT_BITS, .ids_path = "ids.txt"};
  const struct {
    const char *text, *ids;
  } cases[] = {{"\xef\xbb\xbf"
                "007\r\na,\tb \r\nZoë",
                "007|a,\tb|Zoë"},
               {"\na\n \nb\nc\n\n", "a|b|c"},
               {"a\n\nc\n\n", "a||c"}};
  write_npy("a.npy", "|u1", FALSE, "3, 1", BYTES("xyz"));
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    harness_write("ids.txt", cases[i].text, -1);
    g_autoptr(RiffleGallery) gallery = open_file("a.npy", &options);
    assert_ids(gallery, cases[i].ids);
  }
  harness_write("ids.txt", "a\nb\n", -1);
  assert_refused("a.npy", &options, "2 labels for 3 records");
  harness_write("ids.txt", "id\na\nb\nc\n", -1);
  assert_refused("a.npy", &options, "4 labels for 3 records");
  assert_refused("a.npy", OPTIONS(.ids_path = "ids.txt", .has_limit = TRUE, .limit = 2), "looks like a header");
  harness_write("ids.txt", "a\nb\nc\n", -1);
  g_autoptr(RiffleGallery) limited = open_file("a.npy", OPTIONS(.ids_path = "ids.txt", .has_limit = TRUE, .limit = 2));
  assert_ids(limited, "a|b");
}

static void test_gzip(void) {
  assert_prints("echo 0x6162 | gzip > joined.txt.gz; echo 0x6364 | gzip >> joined.txt.gz; "
                "seq -f 0x%08.0f 100000 | gzip > long.gz; head -c -20 long.gz > cut.gz; "
                "{ head -c -8 long.gz; echo 1234567; } > damaged.gz; head -c 64M /dev/zero | gzip -1 > zeros.raw.gz",
                "");
  g_autoptr(RiffleGallery) joined = open_file("joined.txt.gz", NULL);
  assert_rows(joined, "16 bits", BYTES("abcd"));
  assert_refused("cut.gz", NULL, "gzip data is cut off");
  assert_refused("damaged.gz", NULL, "gzip data is damaged");
  g_autoptr(RiffleGallery) start = open_file("zeros.raw.gz", OPTIONS(.record_bytes = 4, .has_limit = TRUE, .limit = 2));
  assert_rows(start, "32 bits", (guint64[]){0}, 8);
  g_assert_cmpuint(gallery_get_held_bytes(start), <, 1000000);
}

static void test_pipe(void) {
  int ends[2];
  g_assert_no_errno(pipe(ends));
  g_assert_cmpint(write(ends[1], BYTES("0x6162\n")), ==, 7);
  close(ends[1]);
  g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
  g_autoptr(RiffleGallery) gallery = open_file(path, NULL);
  close(ends[0]);
  assert_rows(gallery, "16 bits", BYTES("ab"));
  g_assert_false(gallery_is_stale(gallery));
}

static void test_records_beyond_32_bits(void) {
  const guint64 records = ((guint64)1 << 32) + 2;
  harness_write("sparse.u8bin", BYTES("\x02\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0"));
  assert_prints("truncate -s +4G sparse.u8bin; printf yz >> sparse.u8bin", "");
  g_autoptr(RiffleGallery) gallery = open_files(PATHS("sparse.u8bin", "sparse.u8bin"), NULL);
  g_assert_cmpuint(riffle_gallery_get_records(gallery), ==, 2 * records);
  char rows[3];
  g_assert_true(gallery_read(gallery, records - 2, 3, rows, NULL));
  g_assert_cmpmem(rows, 3, "yz", 3);
  g_assert_true(gallery_read(gallery, 2 * records - 3, 3, rows, NULL));
  g_assert_cmpmem(rows, 3, "\0yz", 3);
}

static void test_file_changes_while_open(void) {
  g_autoptr(GError) error = NULL;
  write_npy("a.npy", "|u1", FALSE, "2, 2", BYTES("abcd"));
  g_autoptr(RiffleGallery) replaced = open_file("a.npy", AS_BITS);
  g_assert_false(gallery_is_stale(replaced));
  write_npy("a.npy", "|u1", FALSE, "2, 2", BYTES("wxyz"));
  g_assert_true(gallery_is_stale(replaced));
  assert_rows(replaced, "16 bits", BYTES("abcd"));

  g_autoptr(RiffleGallery) shrunk = open_file("a.npy", AS_BITS);
  assert_prints("truncate -s -1 a.npy", "");
  char rows[4];
  g_assert_false(gallery_read(shrunk, 0, 2, rows, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "a.npy: was cut short while in use");
}

static void test_file_changes_while_decoded(void) {
  assert_prints("seq 300000 >plain.txt; gzip -k plain.txt; touch -d yesterday plain.txt plain.txt.gz", "");
  for (const char *const *path = PATHS("plain.txt", "plain.txt.gz"); *path; path++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = source_open(*path, NULL);
    char bytes[64];
    g_assert_cmpint(source_read_next(source, bytes, sizeof bytes, NULL), ==, sizeof bytes);
    g_assert_no_errno(g_utime(*path, NULL));
    g_assert_cmpint(source_read_next(source, bytes, sizeof bytes, &error), ==, -1);
    assert_failure(&error, RIFFLE_ERROR_INPUT, "was changed while in use");
  }
}

static void test_memory(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) rows = g_bytes_new_static(BYTES("abcdef"));
  g_autoptr(RiffleGallery) gallery = riffle_gallery_new_bits(rows, 3, NULL);
  assert_rows(gallery, "24 bits", BYTES("abcdef"));
  assert_warning(gallery, NULL);
  g_assert_null(riffle_gallery_new_bits(rows, 4, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "whole number");
  g_assert_null(riffle_gallery_new_bits(rows, 0, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "from 1");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/gallery/several-files", test_several_files);
  g_test_add_func("/gallery/files-must-agree", test_files_must_agree);
  g_test_add_func("/gallery/empty-files-fit-any-width", test_empty_files_fit_any_width);
  g_test_add_func("/gallery/labels", test_labels);
  g_test_add_func("/gallery/gzip", test_gzip);
  g_test_add_func("/gallery/pipe", test_pipe);
  g_test_add_func("/gallery/records-beyond-32-bits", test_records_beyond_32_bits);
  g_test_add_func("/gallery/file-changes-while-open", test_file_changes_while_open);
  g_test_add_func("/gallery/file-changes-while-decoded", test_file_changes_while_decoded);
  g_test_add_func("/gallery/memory", test_memory);
  return harness_run();
}
