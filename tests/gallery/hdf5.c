/* HDF5 files, written as h5py writes them. */
#include "files.h"

#include "gallery/known-answers.h"

#include <hdf5.h>
#include <lzf.h>

#define ROWS 50
#define WIDTH 4
#define CHUNK_ROWS 10
#define THREADS 4

static float values[ROWS * WIDTH];

static hid_t create_file(const char *path) {
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  g_assert_cmpint(file, >=, 0);
  return file;
}

/* A `width` of 0 makes it 1-D. Without `data` nothing is written. Closes `properties`. */
static void add_dataset(hid_t file, const char *name, hid_t type, hsize_t rows, hsize_t width, hid_t properties,
                        const void *data) {
  hid_t space = H5Screate_simple(width ? 2 : 1, (hsize_t[]){rows, width}, NULL);
  hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
  g_assert_cmpint(dataset, >=, 0);
  hid_t given = H5Tget_class(type) == H5T_FLOAT ? H5T_NATIVE_FLOAT : type;
  g_assert_true(!data || H5Dwrite(dataset, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0);
  H5Dclose(dataset);
  H5Sclose(space);
  if (properties != H5P_DEFAULT)
    H5Pclose(properties);
}

static void add_values(hid_t file, const char *name, hid_t properties) {
  add_dataset(file, name, H5T_IEEE_F32LE, ROWS, WIDTH, properties, values);
}

static hid_t new_chunked(hsize_t rows, hsize_t width) {
  hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(properties, 2, (hsize_t[]){rows, width});
  return properties;
}

static hid_t new_text_type(void) {
  hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

/* The chunks are compressed here, so that no filter is registered for the reader to find. */
static void add_lzf(hid_t file, const char *name, H5Z_filter_t filter, hsize_t rows_written) {
  const unsigned chunk_bytes = sizeof *values * CHUNK_ROWS * WIDTH;
  hid_t properties = new_chunked(CHUNK_ROWS, WIDTH);
  /* The chunk's size may be left out, as it is for strings. */
  H5Pset_filter(properties, filter, H5Z_FLAG_OPTIONAL, g_str_equal(name, "unsized") ? 0 : 3,
                (unsigned[]){4, 261, chunk_bytes});
  add_dataset(file, name, H5T_IEEE_F32LE, ROWS, WIDTH, properties, NULL);
  hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  for (hsize_t row = 0; row < rows_written; row += CHUNK_ROWS) {
    char packed[sizeof values];
    unsigned length = lzf_compress(values + row * WIDTH, chunk_bytes, packed, sizeof packed);
    g_assert_cmpint(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, (hsize_t[]){row, 0}, length, packed), >=, 0);
  }
  H5Dclose(dataset);
}

/* Of 5 x 2 chunks, only the second of the rows from 10 is missing. */
static void add_gap(hid_t file, const char *name) {
  add_dataset(file, name, H5T_IEEE_F32LE, ROWS, WIDTH, new_chunked(CHUNK_ROWS, 3), NULL);
  hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  for (hsize_t chunk = 0; chunk < 10; chunk++) {
    hsize_t corner[] = {chunk / 2 * CHUNK_ROWS, chunk % 2 * 3};
    if (chunk != 3)
      g_assert_cmpint(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner, sizeof *values * CHUNK_ROWS * 3, values), >=, 0);
  }
  H5Dclose(dataset);
}

static guint64 assert_values(const char *path) {
  g_autoptr(RiffleGallery) gallery = open_file(path, NULL);
  assert_rows(gallery, "4 x float32", values, sizeof values);
  return gallery_get_held_bytes(gallery);
}

static void write_layouts(void) {
  hid_t creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_userblock(creation, 512);
  hid_t file = H5Fcreate("layouts.h5", H5F_ACC_TRUNC, creation, H5P_DEFAULT);
  H5Gclose(H5Gcreate2(file, "group", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  add_values(file, "group/plain", H5P_DEFAULT);
  add_dataset(file, "big-endian", H5T_IEEE_F32BE, ROWS, WIDTH, H5P_DEFAULT, values);
  add_values(file, "chunked", new_chunked(7, 3));
  hid_t gzip = new_chunked(CHUNK_ROWS, WIDTH);
  H5Pset_shuffle(gzip);
  H5Pset_deflate(gzip, 4);
  add_values(file, "gzip", gzip);
  add_lzf(file, "lzf", 32000, ROWS);
  add_lzf(file, "unsized", 32000, ROWS);
  H5Lcreate_soft("/group/plain", file, "alias", H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(file);
  H5Pclose(creation);
}

static void test_layouts(void) {
  write_layouts();
  g_assert_cmpuint(assert_values("layouts.h5:group/plain"), ==, 0);
  g_assert_cmpuint(assert_values("layouts.h5:/big-endian"), ==, 0);
  g_assert_cmpuint(assert_values("layouts.h5:alias"), ==, 0);
  g_assert_cmpuint(assert_values("layouts.h5:chunked"), ==, sizeof values);
  assert_values("layouts.h5:gzip");
  assert_values("layouts.h5:lzf");
  assert_values("layouts.h5:unsized");
  g_autoptr(RiffleGallery) start = open_file("layouts.h5:gzip", LIMIT(3));
  assert_rows(start, "4 x float32", values, sizeof *values * 3 * WIDTH);
  assert_refused("layouts.h5", NULL, "'group/plain' (50 x 4 float32)");
}

static gpointer open_often(gpointer unused) {
  for (int i = 0; i < 10; i++)
    assert_values("layouts.h5:gzip");
  return NULL;
}

static void test_threads(void) {
  write_layouts();
  GThread *threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    threads[i] = g_thread_new("open", open_often, NULL);
  for (int i = 0; i < THREADS; i++)
    g_thread_join(threads[i]);
}

static void write_benchmark(const char *distance, hid_t type, const void *data) {
  hid_t file = create_file("ann.hdf5"), text = new_text_type(), scalar = H5Screate(H5S_SCALAR);
  hid_t attribute = H5Acreate2(file, "distance", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, text, (const void *)&distance);
  add_dataset(file, "train", type, 3, 2, H5P_DEFAULT, data);
  add_dataset(file, "test", type, 1, 2, H5P_DEFAULT, data);
  add_dataset(file, "neighbors", H5T_STD_I32LE, 1, 2, H5P_DEFAULT, (const gint32[]){2, 0});
  add_dataset(file, "names", text, 3, 0, H5P_DEFAULT, (const char *[]){"caf\xc3\xa9", "", "z"});
  H5Aclose(attribute);
  H5Sclose(scalar);
  H5Tclose(text);
  H5Fclose(file);
}

static void assert_benchmark(const char *distance, hid_t type, const void *data, const char *metric,
                             const char *shape) {
  write_benchmark(distance, type, data);
  g_auto(Inputs) inputs = {0};
  g_autoptr(GError) error = NULL;
  open_command(&inputs, "ann.hdf5:train ann.hdf5:test --record-ids ann.hdf5", &error);
  g_assert_no_error(error);
  g_autofree char *shape_text = shape_dup_text(gallery_get_shape(inputs.gallery));
  g_assert_cmpstr(gallery_get_default_metric(inputs.gallery), ==, metric);
  g_assert_cmpstr(shape_text, ==, shape);
  assert_ids(inputs.gallery, "caf\xc3\xa9||z");
}

static void test_ann_benchmarks(void) {
  const guint8 bits[] = {0, 1, 1, 1, 1, 0};
  hid_t bool_type = H5Tenum_create(H5T_NATIVE_INT8);
  H5Tenum_insert(bool_type, "FALSE", &bits[0]);
  H5Tenum_insert(bool_type, "TRUE", &bits[1]);
  assert_benchmark("angular", H5T_IEEE_F32LE, values, "cosine", "2 x float32");
  assert_benchmark("euclidean", H5T_STD_U8LE, bits, "l2", "2 x uint8");
  assert_benchmark("hamming", H5T_IEEE_F32LE, (const float[]){0, 1, 1, 1, 1, 0}, "hamming", "2 bits");
  assert_benchmark("jaccard", bool_type, bits, "tanimoto", "2 bits");
  H5Tclose(bool_type);

  write_benchmark("manhattan", H5T_STD_U8LE, bits);
  assert_refused("ann.hdf5:train", NULL, "the distance 'manhattan'");
  riffle_gallery_unref(open_file("ann.hdf5:train", AS_VECTORS));
  g_autoptr(GArray) answers =
      known_answers_read("ann.hdf5", &(AnswerScope){.probes = 1, .records = 3, .k = 1}, NULL, NULL);
  g_assert_cmpuint(answers->len, ==, 1);
  g_assert_cmpuint(g_array_index(answers, ProbeRecord, 0).record, ==, 2);
}

static void test_other_files_are_not_read(void) {
  write_layouts();
  hid_t file = create_file("outward.h5"), space = H5Screate_simple(2, (hsize_t[]){ROWS, WIDTH}, NULL);
  add_values(file, "own", H5P_DEFAULT);
  H5Lcreate_external("layouts.h5", "group", file, "link", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("/link/plain", file, "through", H5P_DEFAULT, H5P_DEFAULT);
  hid_t external = H5Pcreate(H5P_DATASET_CREATE), virtual = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_external(external, "values.raw", 0, sizeof values);
  add_values(file, "external", external);
  H5Pset_virtual(virtual, space, "layouts.h5", "gzip", space);
  add_dataset(file, "virtual", H5T_IEEE_F32LE, ROWS, WIDTH, virtual, NULL);
  H5Sclose(space);
  H5Fclose(file);
  assert_refused("outward.h5:link", NULL, "a link to another file");
  assert_refused("outward.h5:through", NULL, "a link to another file");
  assert_refused("outward.h5:link/plain", NULL, "no array of that name");
  assert_refused("outward.h5:external", NULL, "stored in external files");
  assert_refused("outward.h5:virtual", NULL, "a virtual dataset");
  assert_refused("outward.h5", NULL, "holds several arrays");
  assert_values("outward.h5:own");
}

static void test_refusals(void) {
  hid_t file = create_file("bad.h5");
  add_dataset(file, "unwritten", H5T_IEEE_F32LE, ROWS, WIDTH, H5P_DEFAULT, NULL);
  add_dataset(file, "vast", H5T_IEEE_F32LE, 1000000000000, WIDTH, new_chunked(CHUNK_ROWS, WIDTH), NULL);
  add_dataset(file, "long", H5T_NATIVE_LDOUBLE, ROWS, WIDTH, H5P_DEFAULT, values);
  add_lzf(file, "partial", 32000, 20);
  add_gap(file, "gap");
  add_lzf(file, "unknown", 40000, ROWS);
  H5Fclose(file);
  assert_refused("bad.h5:unwritten", NULL, "none was written");
  assert_refused("bad.h5:vast", NULL, "unpacks to more than the limit");
  assert_refused("bad.h5:long", NULL, "a type that cannot be matched");
  assert_refused("bad.h5:partial", NULL, "a chunk at row 20 was never written");
  assert_refused("bad.h5:gap", LIMIT(11), "a chunk at row 10 was never written");
  riffle_gallery_unref(open_file("bad.h5:gap", LIMIT(10)));
  riffle_gallery_unref(open_file("bad.h5:partial", LIMIT(20)));
  assert_refused("bad.h5:unknown", NULL, "compressed with filter 40000");
  assert_prints("gzip -k bad.h5; truncate -s -100 bad.h5", "");
  assert_refused("bad.h5", NULL, "truncated file");
  assert_refused("bad.h5.gz", NULL, "cannot be read from gzip");
}

/* Only a process that does not link libhdf5 shows that loading it works. */
static void test_the_program_loads_the_library(void) {
  write_layouts();
  assert_prints("riffle info layouts.h5:lzf", "50 of 4 x float32");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    values[i] = (float)(i % 13) / 4 + (float)(i >> 4);
  g_test_add_func("/hdf5/layouts", test_layouts);
  g_test_add_func("/hdf5/threads", test_threads);
  g_test_add_func("/hdf5/ann-benchmarks", test_ann_benchmarks);
  g_test_add_func("/hdf5/other-files", test_other_files_are_not_read);
  g_test_add_func("/hdf5/refusals", test_refusals);
  g_test_add_func("/hdf5/the-program-loads-the-library", test_the_program_loads_the_library);
  return harness_run();
}
