/* .npz and safetensors, how FILE:NAME picks an array, and arrays of labels. */
#include "files.h"

#include "gallery/known-answers.h"
#include "gallery/text/row-numbers.h"
#include "io/output.h"

#include <string.h>
#include <zip.h>

static const float values[] = {1.5F, -2, 3, 4, 5, 6.25F};

static char *dup_bytes(const char *path, gsize *length) {
  char *bytes = NULL;
  g_assert_true(g_file_get_contents(path, &bytes, length, NULL));
  return bytes;
}

/* Each member is a file of that name. */
static void write_zip(const char *path, int method, const char *const *members) {
  zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
  for (; *members; members++) {
    zip_int64_t index = zip_file_add(archive, *members, zip_source_file(archive, *members, 0, 0), 0);
    g_assert_cmpint(zip_set_file_compression(archive, (zip_uint64_t)index, method, 0), ==, 0);
  }
  g_assert_cmpint(zip_close(archive), ==, 0);
}

static void write_safetensors(const char *path, const char *header, const void *data, gsize length) {
  guint64 header_bytes = strlen(header);
  g_autoptr(GString) head = g_string_append(g_string_new_len((const char *)&header_bytes, sizeof header_bytes), header);
  write_joined(path, head->str, head->len, data, length);
}

static void write_members(void) {
  write_npy("emb.npy", "<f4", FALSE, "3, 2", values, sizeof values);
  write_npy("other.npy", "<f4", FALSE, "1, 2", values + 4, 2 * sizeof *values);
  write_npy("ids.npy", "|S2", FALSE, "3,", BYTES("a\0bbc\0"));
}

static void assert_values(const char *path) {
  g_autoptr(RiffleGallery) gallery = open_file(path, NULL);
  assert_rows(gallery, "2 x float32", values, sizeof values);
}

static guint64 count_held(const char *path, const ReadOptions *options) {
  g_autoptr(RiffleGallery) gallery = open_file(path, options);
  return gallery_get_held_bytes(gallery);
}

static void test_stored_members_stream_and_deflated_ones_unpack(void) {
  write_members();
  write_zip("stored.npz", ZIP_CM_STORE, PATHS("ids.npy", "emb.npy"));
  write_zip("deflated.npz", ZIP_CM_DEFLATE, PATHS("ids.npy", "emb.npy"));
  assert_values("stored.npz");
  assert_values("deflated.npz");
  g_assert_cmpuint(count_held("stored.npz", NULL), ==, 0);
  g_assert_cmpuint(count_held("deflated.npz", NULL) - count_held("deflated.npz", LIMIT(1)), ==, 4 * sizeof *values);
  assert_prints("gzip <stored.npz | riffle info -", "3 of 2 x float32");
  assert_prints("riffle info <(cat deflated.npz):emb", "3 of 2 x float32");
  g_autoptr(RiffleGallery) beside_raw = open_file("stored.npz", AS_FORMAT("raw"));
  g_assert_cmpstr(gallery_get_format(beside_raw), ==, "npz");
}

static void test_a_name_picks_an_array(void) {
  write_members();
  write_zip("two.npz", ZIP_CM_STORE, PATHS("ids.npy", "other.npy", "emb.npy"));
  assert_refused("two.npz", NULL,
                 "two.npz:NAME, from 'other' (1 x 2 float32), 'emb' (3 x 2 float32), 'ids' (3 strings)");
  assert_refused("two.npz:embs", NULL, "no array of that name");
  assert_values("two.npz:emb");
  g_autoptr(RiffleGallery) gallery = open_file("two.npz:emb", OPTIONS(.ids_path = "two.npz"));
  assert_ids(gallery, "a|bb|c");

  g_autoptr(GError) error = NULL;
  g_assert_false(outputs_check_distinct(PATHS("./two.npz"), PATHS("two.npz:emb"), &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "would overwrite the input two.npz:emb");
  g_assert_null(gallery_open(PATHS("emb.npy:emb"), OPTIONS(0), NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "emb.npy: has no named arrays");

  g_assert_false(gallery_is_stale(gallery));
  write_zip("two.npz", ZIP_CM_STORE, PATHS("other.npy"));
  g_assert_true(gallery_is_stale(gallery));
}

static void test_colons_in_names(void) {
  write_members();
  write_npy("kernel:0.npy", "<f4", FALSE, "3, 2", values, sizeof values);
  write_zip("at 12:30.npz", ZIP_CM_STORE, PATHS("other.npy", "kernel:0.npy"));
  harness_write("at 12", "", 0);
  assert_values("at 12:30.npz:kernel:0");
  write_npy("at 12:30.npz:other", "<f4", FALSE, "3, 2", values, sizeof values);
  assert_values("at 12:30.npz:other");
}

static void test_what_an_npz_may_not_hold(void) {
  write_members();
  write_npy("names.npy", "|O", FALSE, "3,", BYTES("\x80\x04"));
  write_zip("objects.npz", ZIP_CM_STORE, PATHS("names.npy", "emb.npy"));
  assert_refused("objects.npz:names", NULL, "Python objects");
  assert_refused("objects.npz", OPTIONS(.ids_path = "objects.npz:names"), "dtype=str");
  assert_prints("for name in format shape data; do cp emb.npy $name.npy; done; touch sheet.xml", "");
  write_zip("sparse.npz", ZIP_CM_DEFLATE, PATHS("format.npy", "shape.npy", "data.npy"));
  assert_refused("sparse.npz", NULL, "SciPy sparse matrix");
  write_zip("book.xlsx", ZIP_CM_DEFLATE, PATHS("sheet.xml"));
  assert_refused("book.xlsx", NULL, "save the sheet as CSV");
}

/* Sets a field of the only member, in its own header and in the directory. `offset` is that in the former. */
static void patch_zip(const char *path, gsize offset, guint32 value) {
  gsize length = 0;
  g_autofree char *bytes = dup_bytes(path, &length);
  char *directory = memmem(bytes, length, "PK\x01\x02", 4);
  memcpy(bytes + offset, &value, sizeof value);
  memcpy(directory + offset + 2, &value, sizeof value);
  harness_write(path, bytes, (gssize)length);
}

static void test_damaged_zips(void) {
  const gsize sum_at = 14, packed_size_at = 18, size_at = 22;
  write_members();
  write_zip("sum.npz", ZIP_CM_DEFLATE, PATHS("emb.npy"));
  patch_zip("sum.npz", sum_at, 1);
  assert_refused("sum.npz", NULL, "CRC");
  write_zip("cut.npz", ZIP_CM_STORE, PATHS("emb.npy"));
  assert_prints("truncate -s -30 cut.npz", "");
  assert_refused("cut.npz", NULL, "cut off");

  write_npy("claims.npy", "<f4", FALSE, "1000, 2", values, sizeof values);
  gsize length = 0;
  g_free(dup_bytes("claims.npy", &length));
  guint32 claimed = (guint32)(length - sizeof values + 2000 * sizeof *values);
  write_zip("claims.npz", ZIP_CM_STORE, PATHS("claims.npy"));
  assert_refused("claims.npz", NULL, "claims 8,000 bytes of values, but it holds 24");
  patch_zip("claims.npz", size_at, claimed);
  patch_zip("claims.npz", packed_size_at, claimed);
  assert_refused("claims.npz", NULL, "more than its zip holds");
  write_zip("claims.npz", ZIP_CM_DEFLATE, PATHS("claims.npy"));
  patch_zip("claims.npz", size_at, claimed);
  assert_refused("claims.npz", NULL, "damaged");
}

/* The zip's directory and the array's header agree on 8 TB, so only the limit can refuse it before it is unpacked. */
static void test_a_zip_past_the_limit(void) {
  write_npy("vast.npy", "<f4", FALSE, "1000000000000, 2", values, sizeof values);
  assert_prints("/usr/bin/python3 -c \"import zipfile\n"
                "with zipfile.ZipFile('vast.npz', 'w', zipfile.ZIP_DEFLATED) as archive:\n"
                "  archive.write('vast.npy')\n"
                "  archive.infolist()[0].file_size += 8 * 10**12 - 24\"",
                "");
  assert_refused("vast.npz", NULL, "unpacks to more than the limit");
  g_autoptr(RiffleGallery) start = open_file("vast.npz", LIMIT(2));
  assert_rows(start, "2 x float32", values, 4 * sizeof *values);
}

static void test_safetensors(void) {
  const guint16 data[] = {7, 8, 9, 0x3fc0, 0xc000, 0x4040, 0x4080, 0x40a0, 0x40c8};
  write_safetensors("t.safetensors",
                    "{\"__metadata__\": {\"format\": \"pt\"},"
                    "\"emb\": {\"dtype\": \"BF16\", \"shape\": [3, 2], \"data_offsets\": [6, 18]},"
                    "\"ids\": {\"dtype\": \"U16\", \"shape\": [3], \"data_offsets\": [0, 6]}}  ",
                    data, sizeof data);
  assert_values("t.safetensors");
  g_assert_cmpuint(count_held("t.safetensors", NULL), ==, 0);
  g_autoptr(RiffleGallery) wide =
      open_file("t.safetensors:emb", OPTIONS(.type = TYPE("float64"), .ids_path = "t.safetensors"));
  assert_rows(wide, "2 x float64", (const double[]){1.5, -2, 3, 4, 5, 6.25}, 6 * sizeof(double));
  assert_ids(wide, "7|8|9");
  assert_prints("gzip <t.safetensors | riffle info -", "3 of 2 x float32");
}

static void test_damaged_safetensors(void) {
  const char *const cases[][2] = {
      {"\"F32\", \"shape\": [4, 2], \"data_offsets\": [0, 32]", "claims 4 records, but it holds 3"},
      {"\"F32\", \"shape\": [1000000000000, 2], \"data_offsets\": [0, 8000000000000]", "--limit 3"},
      {"\"F32\", \"shape\": [3, 2], \"data_offsets\": [9000000000000000000, 9000000000000000024]", "cut off"},
      {"\"F32\", \"shape\": [2, 2], \"data_offsets\": [0, 24]", "do not fit its shape"},
      {"\"F32\", \"shape\": [3, -2], \"data_offsets\": [0, 24]", "no array can have its shape"},
      {"\"F32\", \"data_offsets\": [0, 24]", "no shape"},
      {"\"F8_E4M3\", \"shape\": [3, 8], \"data_offsets\": [0, 24]", "(type 'F8_E4M3')"},
      {"", "not a JSON object"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *header = g_strdup_printf("{\"x\": {\"dtype\": %s}}", cases[i][0]);
    write_safetensors("bad.safetensors", header, values, sizeof values);
    assert_refused("bad.safetensors", NULL, cases[i][1]);
  }
  harness_write("bad.safetensors", BYTES("\xff\xff\xff\x7f\0\0\0\0{\"x\""));
  assert_refused("bad.safetensors", NULL, "above the limit of 16 MiB");
}

static void test_labels(void) {
  const struct {
    const char *type, *shape, *data;
    gsize length;
    const char *ids, *refusal;
  } cases[] = {
      {"<i8", "3,", BYTES("\5\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\x80"),
       "5|-1|-9223372036854775808"},
      {">u8", "3,", BYTES("\0\0\0\0\0\0\0\5\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"),
       "5|18446744073709551615|0"},
      {">i2", "3, 1", BYTES("\1\0\xff\xfe\x80\0"), "256|-2|-32768"},
      {"<U2", "3,", BYTES("\xe9\0\0\0z\0\0\0\0\0\0\0\0\0\0\0\x00\xf6\1\0\0\0\0\0"), "\xc3\xa9z||\xf0\x9f\x98\x80"},
      {">U1", "3,", BYTES("\0\0\0x\0\0\0y\0\0\0z"), "x|y|z"},
      {"<f4", "3,", BYTES("123412341234"), .refusal = "holds 3 float32, but labels"},
      {"|u1", "3, 2", BYTES("123456"), .refusal = "flat array"},
      {"|S1", "4,", BYTES("wxyz"), .refusal = "has 4 labels for 3 records"},
      {"|S1000000000", "3,", BYTES("xyz"), .refusal = "cut off"},
  };
  write_members();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    write_npy("labels.npy", cases[i].type, FALSE, cases[i].shape, cases[i].data, cases[i].length);
    if (cases[i].refusal) {
      assert_refused("emb.npy", OPTIONS(.ids_path = "labels.npy"), cases[i].refusal);
      continue;
    }
    g_autoptr(RiffleGallery) gallery = open_file("emb.npy", OPTIONS(.ids_path = "labels.npy"));
    assert_ids(gallery, cases[i].ids);
  }
  g_autoptr(RiffleGallery) limited =
      open_file("emb.npy", OPTIONS(.ids_path = "ids.npy", .has_limit = TRUE, .limit = 2));
  assert_ids(limited, "a|bb");
}

static void test_rows_and_answers_in_an_npz(void) {
  write_members();
  write_npy("rows.npy", "|u1", FALSE, "2,", BYTES("\2\0"));
  write_npy("best.npy", "|u1", FALSE, "2, 1", BYTES("\1\2"));
  write_zip("all.npz", ZIP_CM_DEFLATE, PATHS("emb.npy", "rows.npy", "best.npy"));
  guint64 rows[3];
  g_autoptr(RowNumbers) numbers = row_numbers_open("all.npz", (RowList){.rows = 3}, NULL, NULL);
  g_assert_cmpint(row_numbers_read(numbers, rows, 3, NULL), ==, 2);
  g_assert_cmpuint(rows[0], ==, 2);
  g_autoptr(GArray) answers = known_answers_read("all.npz", &(AnswerScope){.probes = 2, .records = 3}, NULL, NULL);
  const ProbeRecord expected[] = {{0, 1}, {1, 2}};
  g_assert_cmpmem(answers->data, answers->len * sizeof(ProbeRecord), expected, sizeof expected);
}

/* Python itself reads the path back out of the line. */
static void test_the_line_of_python_quotes_its_path(void) {
  const char *path = "it's \"$(a)\\\n\xff\xc3\xa9.parquet";
  harness_write(path, BYTES("PAR1\x15\x04"));
  g_autoptr(GError) error = NULL;
  g_assert_null(gallery_open(PATHS(path), OPTIONS(0), NULL, &error));
  harness_write("line.py", strstr(error->message, "import riffle"), -1);
  assert_prints("/usr/bin/python3 -X utf8 -c \"import ast\n"
                "call = ast.parse(open('line.py').read()).body[1].value\n"
                "print(call.func.attr, open(call.args[0].value).read(4))\"",
                "read_table PAR1");
  harness_write("table.arrow", BYTES("\xff\xff\xff\xff\x10\0\0\0"));
  g_clear_error(&error);
  g_assert_null(gallery_open(PATHS("table.arrow:text"), OPTIONS(0), NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "open_stream('table.arrow').read_all(); column = table['text']");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/containers/npz", test_stored_members_stream_and_deflated_ones_unpack);
  g_test_add_func("/containers/a-name-picks", test_a_name_picks_an_array);
  g_test_add_func("/containers/colons", test_colons_in_names);
  g_test_add_func("/containers/what-an-npz-may-not-hold", test_what_an_npz_may_not_hold);
  g_test_add_func("/containers/damaged-zips", test_damaged_zips);
  g_test_add_func("/containers/a-zip-past-the-limit", test_a_zip_past_the_limit);
  g_test_add_func("/containers/safetensors", test_safetensors);
  g_test_add_func("/containers/damaged-safetensors", test_damaged_safetensors);
  g_test_add_func("/containers/labels", test_labels);
  g_test_add_func("/containers/rows-and-answers", test_rows_and_answers_in_an_npz);
  g_test_add_func("/containers/the-line-of-python", test_the_line_of_python_quotes_its_path);
  return harness_run();
}
