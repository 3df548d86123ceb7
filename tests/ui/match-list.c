#include "harness.h"

#include "match/export.h"
#include "model/row-model.h"

#define PROBES 3000

/* Probe 1 has three matches, over two batches; the last probe has one; the others none. */
static MatchList *sparse_list(guint most_rows) {
  g_autoptr(GBytes) rows = g_bytes_new_take(g_malloc0(PROBES), PROBES);
  g_autoptr(RiffleGallery) gallery = gallery_new_memory(rows, shape_of(ELEMENT_BITS, 8));
  MatchList *list = match_list_new(&(ResultsSpec){.gallery = gallery, .probes = gallery, .k = 3}, most_rows);
  match_list_append(list, &(RiffleBatch){0, 2, (guint64[]){0, 0, 2}, (gint64[]){7, 8}, (double[]){0, 1}});
  match_list_append(list, &(RiffleBatch){1, 1, (guint64[]){0, 1}, (gint64[]){9}, (double[]){2}});
  match_list_append(list, &(RiffleBatch){PROBES - 1, 1, (guint64[]){1, 2}, (gint64[]){-1, 5}, (double[]){-1, 4}});
  return list;
}

static void test_ranks_continue_over_batches(void) {
  g_autoptr(MatchList) list = sparse_list(10);
  static const guint ranks[] = {1, 2, 3, 1};
  g_assert_cmpuint(list->rows->len, ==, G_N_ELEMENTS(ranks));
  for (guint i = 0; i < G_N_ELEMENTS(ranks); i++)
    g_assert_cmpuint(match_list_get_rank(list, i), ==, ranks[i]);
}

static void test_export_has_every_probe(void) {
  g_autoptr(MatchList) list = sparse_list(10);
  g_assert_true(export_matches(list, "sparse.tsv", NULL));
  g_autofree char *text = harness_dup_contents("sparse.tsv");
  g_assert_cmpstr(text, ==, "probe\trank\trecord\tscore\n1\t1\t7\t0\n1\t2\t8\t1\n1\t3\t9\t2\n2999\t1\t5\t4\n");

  g_assert_true(export_matches(list, "sparse.ivecs", NULL));
  g_autoptr(GMappedFile) padded = g_mapped_file_new("sparse.ivecs", FALSE, NULL);
  g_assert_cmpuint(g_mapped_file_get_length(padded), ==, sizeof(gint32) * 4 * PROBES);
}

static void test_a_partial_list_is_not_exported(void) {
  g_autoptr(MatchList) list = sparse_list(2);
  g_autoptr(GError) error = NULL;
  g_assert_false(export_matches(list, "partial.tsv", &error));
  assert_contains(error->message, "the first 2 of 4 matches");
  g_assert_false(g_file_test("partial.tsv", G_FILE_TEST_EXISTS));
}

static void test_a_row_keeps_its_item_while_it_is_held(void) {
  g_autoptr(RowModel) rows = row_model_new();
  row_model_resize(rows, 2);
  GListModel *model = G_LIST_MODEL(rows);
  GObject *held = g_list_model_get_item(model, 0);
  g_autoptr(GObject) other = g_list_model_get_item(model, 1);
  GObject *again = g_list_model_get_item(model, 0);
  g_assert_true(again == held && other != held);
  g_object_unref(again);
  g_assert_finalize_object(held);
  g_assert_finalize_object(g_list_model_get_item(model, 0));
  g_assert_null(g_list_model_get_item(model, 2));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/match-list/ranks-continue-over-batches", test_ranks_continue_over_batches);
  g_test_add_func("/match-list/export-has-every-probe", test_export_has_every_probe);
  g_test_add_func("/match-list/a-partial-list-is-not-exported", test_a_partial_list_is_not_exported);
  g_test_add_func("/match-list/a-row-keeps-its-item", test_a_row_keeps_its_item_while_it_is_held);
  return harness_run();
}
