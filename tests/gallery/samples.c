/* Files that other programs wrote. */
#include "files.h"

static void test_each_opens(void) {
  static const struct {
    const char *name, *format, *shape;
    guint64 records;
    const char *last_id;
  } samples[] = {
      {"orb/gallery.npy", "npy", "32 x uint8", 33044, ""},
      {"orb/probes.npy", "npy", "32 x uint8", 500, ""},
      {"chebi/chebi_rdmaccs.fps", "fps", "166 bits", 2000, "CHEBI:"},
      {"chebi/chebi_queries.fps.gz", "fps", "166 bits", 154, "CHEBI:"},
      {"bigann/bigann10k_base.u8bin", "u8bin", "128 x uint8", 10000, ""},
      {"bigann/bigann10k_query.u8bin", "u8bin", "128 x uint8", 100, ""},
      {"bigann/bigann10k_groundtruth.ivecs", "ivecs", "100 x float64", 100, ""},
      {"bigann/siftsmall_learn_256pts.fbin", "fbin", "128 x float32", 256, ""},
      {"bigann/siftsmall_query.fvecs", "fvecs", "128 x float32", 100, ""},
      {"pdq/haystack.txt", "hashes", "256 bits", 1350, ""},
      {"pdq/needles.txt", "hashes", "256 bits", 100, ""},
      {"pdq/vpdq-doorknob-hd-no-bar.txt", "hashes", "256 bits", 120, ""},
      {"npy/rel_breitwigner_pdf_sample_data_ROOT.npy", "npy", "4 x float64", 1203, ""},
      {"npy/win64python2.npy", "npy", "2 x float64", 1, ""},
      {"faiss/binary_flat.index", "faiss", "256 bits", 1000, ""},
      {"faiss/binary_idmap.index", "faiss", "256 bits", 1000, "5000006993"},
      {"faiss/flat_l2.index", "faiss", "128 x float32", 200, ""},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
    g_autofree char *path = harness_dup_sample(samples[i].name);
    if (!path)
      return;
    g_autoptr(RiffleGallery) gallery = open_file(path, NULL);
    g_autoptr(GBytes) rows = read_rows(gallery);
    g_autofree char *shape = shape_dup_text(gallery_get_shape(gallery));
    g_assert_cmpstr(gallery_get_format(gallery), ==, samples[i].format);
    g_assert_cmpstr(shape, ==, samples[i].shape);
    g_assert_cmpuint(riffle_gallery_get_records(gallery), ==, samples[i].records);
    g_autoptr(GString) id = g_string_new(NULL);
    gallery_read_id(gallery, samples[i].records - 1, id);
    assert_contains(id->str, samples[i].last_id);
    g_assert_cmpint(gallery_has_ids(gallery), ==, *samples[i].last_id != '\0');
  }
}

static void test_structured_array_is_refused(void) {
  g_autofree char *path = harness_dup_sample("npy/stable-loc-scale-sample-data.npy");
  if (path)
    assert_refused(path, NULL, "structured");
}

static void test_faiss_holds_its_sources(void) {
  g_autofree char *folder = harness_dup_sample(".");
  const char *const pairs[][2] = {{"faiss/binary_flat.index", "orb/gallery.npy"},
                                  {"faiss/binary_idmap.index", "orb/gallery.npy"},
                                  {"faiss/flat_l2.index", "bigann/bigann10k_base.u8bin"}};
  for (gsize i = 0; folder && i < G_N_ELEMENTS(pairs); i++) {
    g_autofree char *index_path = g_build_filename(folder, pairs[i][0], NULL);
    g_autofree char *source_path = g_build_filename(folder, pairs[i][1], NULL);
    g_autoptr(RiffleGallery) index = open_file(index_path, NULL);
    g_autoptr(RiffleGallery) source = open_file(source_path, LIMIT(riffle_gallery_get_records(index)));
    g_autoptr(GBytes) rows = read_rows(index), expected = read_rows(source);
    if (gallery_get_shape(index).type == ELEMENT_FLOAT32) {
      gsize count = g_bytes_get_size(expected);
      float *floats = g_new(float, count);
      elements_to_floats(ELEMENT_UINT8, g_bytes_get_data(expected, NULL), floats, count);
      g_bytes_unref(expected);
      expected = g_bytes_new_take(floats, count * sizeof *floats);
    }
    g_assert_true(g_bytes_equal(rows, expected));
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/samples/each-opens", test_each_opens);
  g_test_add_func("/samples/structured-array-is-refused", test_structured_array_is_refused);
  g_test_add_func("/samples/faiss-holds-its-sources", test_faiss_holds_its_sources);
  return harness_run();
}
