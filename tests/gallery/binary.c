/* The binary formats other than .npy. */
#include "files.h"

#define U32(byte) byte "\0\0\0"
#define U64(byte) byte "\0\0\0\0\0\0\0"
#define ONE "\0\0\x80\x3f"
#define TWO "\0\0\0\x40"
#define FAISS_BITS(bytes) U32("\x10") U32(bytes) U64("\x02") "\x01" U32("\x01")
#define FAISS_FLOATS U32("\x01") U64("\x02") U64("\0") U64("\0") "\x01" U32("\0")
#define FAISS_IDS U64("\x02") "\x00\xf2\x05\x2a\x01\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff"

static void check_file(const char *path, const void *contents, gsize length, const ReadOptions *options,
                       const char *shape, const void *rows, gsize rows_length) {
  harness_write(path, contents, (gssize)length);
  g_autoptr(Outcome) outcome = harness_shell("gzip -kf %s", path);
  assert_outcome(outcome, 0, "");
  g_autofree char *packed_path = g_strconcat(path, ".gz", NULL);
  g_autoptr(RiffleGallery) plain = open_file(path, options), packed = open_file(packed_path, options);
  assert_rows(plain, shape, rows, rows_length);
  assert_rows(packed, shape, rows, rows_length);
  g_assert_cmpuint(gallery_get_held_bytes(plain), ==, 0);
  g_assert_cmpuint(gallery_get_held_bytes(packed), ==, length);
}

static void test_vecs(void) {
  check_file("a.fvecs", BYTES(U32("\x01") ONE U32("\x01") TWO), NULL, "1 x float32", BYTES(ONE TWO));
  check_file("a.ivecs", BYTES(U32("\x02") U32("\x01") U32("\x02")), NULL, "2 x float64", (double[]){1, 2}, 16);
  check_file("A.BVECS", BYTES(U32("\x03") "uvw" U32("\x03") "xyz"), NULL, "3 x uint8", BYTES("uvwxyz"));
  check_file("a.bvecs", BYTES(U32("\x03") "uvw" U32("\x03") "xyz"), AS_BITS, "24 bits", BYTES("uvwxyz"));
  check_file("a.bvecs", BYTES(U32("\x03") "uvw"), LIMIT(G_MAXINT64), "3 x uint8", BYTES("uvw"));
  check_file("cut.bvecs", BYTES(U32("\x03") "uvw" U32("\x03") "x"), LIMIT(1), "3 x uint8", BYTES("uvw"));
  assert_refused("cut.bvecs", NULL, "--limit 1");
  harness_write("bad.bvecs", BYTES(U32("\x01") "u" U32("\x02") "x"));
  assert_refused("bad.bvecs", NULL, "record 1 has dimension 2");
  harness_write("bad.fvecs", BYTES("\xff\xff\xff\x7f"));
  assert_refused("bad.fvecs", NULL, "above the limit");
}

static void test_bin(void) {
  check_file("a.fbin", BYTES(U32("\x01") U32("\x02") ONE TWO), NULL, "2 x float32", BYTES(ONE TWO));
  check_file("a.f16bin", BYTES(U32("\x02") U32("\x01") "wxyz"), NULL, "1 x float16", BYTES("wxyz"));
  check_file("a.i8bin", BYTES(U32("\x02") U32("\x02") "wxyz"), NULL, "2 x int8", BYTES("wxyz"));
  check_file("wide.u8bin", BYTES(U64("\x02") U64("\x02") "wxyz"), NULL, "2 x uint8", BYTES("wxyz"));
  check_file("cut.u8bin", BYTES("\x00\xca\x9a\x3b" U32("\x02") "vwxyz"), LIMIT(2), "2 x uint8", BYTES("vwxy"));
  assert_refused("cut.u8bin", NULL, "claims 1,000,000,000 records, but it holds 2");
  assert_refused("cut.u8bin", LIMIT(3), "--limit 2");
  harness_write("floats.u8bin", BYTES(U32("\x01") U32("\x02") ONE TWO));
  assert_refused("floats.u8bin", NULL, "another type");
  harness_write("huge.fbin", BYTES("\xff\xff\xff\xff\0\xff\0\0"));
  assert_prints("head -c 1M /dev/zero | cat huge.fbin - | gzip > huge.fbin.gz", "");
  assert_refused("huge.fbin", NULL, "cut off");
  assert_refused("huge.fbin.gz", NULL, "more than the limit");
}

static void test_faiss(void) {
  check_file("flat", BYTES("IBxF" FAISS_BITS("\x02") U64("\x04") "wxyz"), NULL, "16 bits", BYTES("wxyz"));
  check_file("bits", BYTES("IBMp" FAISS_BITS("\0") "IBxF" FAISS_BITS("\x02") U64("\x04") "wxyz" FAISS_IDS), LIMIT(1),
             "16 bits", BYTES("wx"));
  check_file("floats", BYTES("IxM2" FAISS_FLOATS "IxFI" FAISS_FLOATS U64("\x02") ONE TWO FAISS_IDS), NULL,
             "1 x float32", BYTES(ONE TWO));
  g_autoptr(RiffleGallery) floats = open_file("floats", NULL);
  assert_ids(floats, "5000000000|-1");
  g_assert_cmpstr(gallery_get_default_metric(floats), ==, "dot");

  assert_prints("head -c -1 floats > cut.index", "");
  assert_refused("cut.index", NULL, "end of its ids");
  harness_write("bad.index", BYTES("IBxF" FAISS_BITS("\x02") U64("\x05") "wxyz"));
  assert_refused("bad.index", NULL, "sizes disagree");
  harness_write("graph.bin", BYTES("IHNf" FAISS_FLOATS));
  assert_refused("graph.bin", NULL, "'IHNf'");
}

static void test_raw(void) {
  const ValueType *floats = TYPE("float32");
  check_file("a.bin", BYTES("uvwxyz"), OPTIONS(.record_bytes = 3), "24 bits", BYTES("uvwxyz"));
  check_file("a.raw", BYTES("xyz" ONE TWO), OPTIONS(.record_bytes = 4, .skip_bytes = 3, .type = floats), "1 x float32",
             BYTES(ONE TWO));
  assert_refused("a.raw", NULL, "--record-bytes");
  assert_refused("a.raw", OPTIONS(.record_bytes = 4), "ends within a row");
  assert_refused("a.raw", OPTIONS(.record_bytes = 4, .skip_bytes = 12), "start at byte 12");
  assert_refused("a.raw", OPTIONS(.record_bytes = 11, .type = floats), "whole number of float32");
  assert_refused("a.raw", OPTIONS(.record_bytes = 11, .content = CONTENT_VECTORS), "--type");
}

static void assert_format(const char *path, const ReadOptions *options, const char *format) {
  g_autoptr(RiffleGallery) gallery = open_file(path, options);
  g_assert_cmpstr(gallery_get_format(gallery), ==, format);
}

static void test_format_option_spares_files_that_describe_themselves(void) {
  ReadOptions *raw = AS_FORMAT("raw");
  raw->record_bytes = 2;
  write_npy("array", "|u1", FALSE, "1, 2", BYTES("ab"));
  harness_write("a.u8bin", BYTES(U32("\x02") U32("\x02") "wxyz"));
  harness_write("a.txt", "0x12\n0x34\n", -1);
  harness_write("binary.txt", BYTES("\x01\x02"));
  assert_format("array", raw, "npy");
  assert_format("a.u8bin", raw, "u8bin");
  assert_format("a.txt", raw, "hashes");
  assert_format("binary.txt", raw, "raw");
  assert_format("a.u8bin", AS_FORMAT("hash64"), "u8bin");
  assert_format("a.u8bin", AS_FORMAT("i8bin"), "i8bin");
  raw->skip_bytes = 8;
  assert_format("a.u8bin", raw, "raw");
}

static void test_foreign_formats_are_named(void) {
  const struct {
    const char *start;
    gsize length;
    const char *name;
  } cases[] = {
      {BYTES("PK\x03\x04"), "zip"},
      {BYTES("\x89HDF\r\n\x1a\n\0"), "HDF5"},
      {BYTES("\x89PNG\r\n\x1a\n"), "PNG image"},
      {BYTES("\xff\xd8\xff\xe0"), "JPEG image"},
      {BYTES("PAR1\x15\x04\0"), "Parquet"},
      {BYTES("ARROW1\0\0"), "Arrow"},
      {BYTES(U64("\x48") "{\"x\":{}}"), "safetensors"},
      {BYTES("\x80\x04\x95\0"), "pickle"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    harness_write("foreign", cases[i].start, (gssize)cases[i].length);
    assert_refused("foreign", NULL, cases[i].name);
    assert_format("foreign", OPTIONS(.record_bytes = 1), "raw");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/binary/vecs", test_vecs);
  g_test_add_func("/binary/bin", test_bin);
  g_test_add_func("/binary/faiss", test_faiss);
  g_test_add_func("/binary/raw", test_raw);
  g_test_add_func("/binary/format-option", test_format_option_spares_files_that_describe_themselves);
  g_test_add_func("/binary/foreign-formats-are-named", test_foreign_formats_are_named);
  return harness_run();
}
