/* What users do in the window when all goes well. */
#include "test-window.h"

#include "trace-view/timeline-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming"

static void assert_table_is_part_of(const char *tsv) {
  g_autofree char *table = test_window_dup_table();
  assert_contains(tsv, table);
}

static void assert_table_agrees_with_riffle(const char *arguments) {
  g_autoptr(Outcome) outcome = harness_shell("riffle match %s", arguments);
  assert_outcome(outcome, 0, "");
  assert_table_is_part_of(outcome->out);
}

/* The demo's noisiest probes lie further from their records than chance does. */
static void assert_most_planted_records_are_found(const MatchList *matches) {
  Recall recall = truth_get_recall(matches->truth);
  g_assert_cmpuint(recall.known, ==, 64);
  g_assert_cmpuint(recall.found, >, 56);
  g_assert_cmpuint(recall.found, <, 64);
}

static void assert_lane_is_busy(const char *name, const RifflePassStats *pass) {
  TraceModel *model = timeline_view_get_model(RIFFLE_TIMELINE_VIEW(test_window_find_type(timeline_view_get_type())));
  wait_until(trace_model_is_complete(model));
  const Timeline *timeline = trace_model_get_timeline(model);
  gint64 busy = 0;
  for (guint i = 0; i < timeline_get_lane_count(timeline); i++) {
    const Lane *lane = timeline_get_lane(timeline, i);
    if (g_str_equal(lane->name, name))
      busy += lane_busy_between(lane, pass->begin, pass->end);
  }
  g_assert_cmpint(busy, >, 0);
}

static void test_demo(void) {
  test_window_open("");
  test_window_wait_for("Match Probes Against a Gallery");
  test_window_click("Try the Demo");
  test_window_wait_for("640 found");
  const RunFacts *facts = run_get_facts(test_window_get_run());
  wait_until(facts->passes >= 2);
  g_assert_nonnull(test_window_find("Matching"));
  test_window_press("Escape");
  test_window_expect(RUN_FINISHED);

  g_assert_nonnull(test_window_find("staged: 16 chunks of 8 MiB, 2 buffers*"));
  g_assert_nonnull(test_window_find("demo-gallery.npy\n4,194,304 rows of 256 bits"));
  static const char *const lanes[] = {"Host", "Upload", "Compute", "Readback"};
  for (gsize i = 0; i < G_N_ELEMENTS(lanes); i++)
    assert_lane_is_busy(lanes[i], &facts->pass);
  assert_contains(gtk_label_get_text(GTK_LABEL(gtk_widget_get_prev_sibling(test_window_find("Overlap")))), "%");
  assert_most_planted_records_are_found(facts->matches);
  const JobSpec *spec = run_get_spec(test_window_get_run());
  g_autofree char *arguments = g_strdup_printf("'%s' '%s' --metric hamming", spec->galleries[0], spec->probes[0]);
  assert_table_agrees_with_riffle(arguments);
  test_window_close();
}

static void test_choose_run_and_export(void) {
  make_inputs(5000);
  test_window_open("");
  test_window_click("Open Gallery…");
  test_window_choose("gallery.npy");
  test_window_click("hamming");
  test_window_wait_for("Gallery: 5,000 rows of 256 bits");
  test_window_click("Open Probes…");
  test_window_choose("probes.npy");
  test_window_wait_for("Ready to Match");
  test_window_fill("k", "3");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("60 found"));
  assert_table_agrees_with_riffle(INPUTS " -k 3");

  test_window_click("Export…");
  test_window_choose("exported.xlsx");
  test_window_wait_for("*exported.xlsx*.tsv*");
  test_window_press("ctrl+e");
  test_window_choose("exported.npy");
  test_window_wait_for_toast("Matches exported");
  assert_same_as_riffle("exported.npy", INPUTS " -k 3");
  test_window_close();
}

static void test_gallery_stays_placed_until_an_option_moves_it(void) {
  make_inputs(5000);
  test_window_open(INPUTS " --transfer pageable --run");
  test_window_expect(RUN_FINISHED);
  g_assert_nonnull(test_window_find("pageable: *set up in*"));
  test_window_fill("k", "2");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("pageable: *already in place*"));
  test_window_fill("Chunk", "32K");
  test_window_fill("Buffers", "3");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("pageable: 5 chunks of 32 KiB, 3 buffers*set up in*"));
  assert_table_agrees_with_riffle(INPUTS " -k 2");
  test_window_close();
}

static void test_every_option_reaches_the_run(void) {
  make_inputs(5000);
  test_window_open(
      "gallery.npy gallery.npy --self --metric HAMMING --threshold 0 --limit 6000 --device cpu --chunk 64KiB "
      "--readback map --repeat 2 -o pairs.csv --trace trace.json --stats stats.json --run");
  test_window_expect(RUN_FINISHED);
  g_assert_nonnull(test_window_find("gallery.npy and 1 more\n6,000 rows of 256 bits"));
  g_assert_nonnull(test_window_find("1,000 found"));
  g_assert_nonnull(test_window_find("2 passes in *"));
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.readback, ==, "map");
  assert_same_as_riffle("pairs.csv", "gallery.npy gallery.npy --self --metric hamming --threshold 0 --limit 6000");
  g_autoptr(Outcome) removed = harness_shell("rm pairs.csv trace.json stats.json");
  assert_outcome(removed, 0, "");
  test_window_run(RUN_FINISHED);
  g_autoptr(Outcome) again = harness_shell("test -s pairs.csv -a -s trace.json -a -s stats.json");
  assert_outcome(again, 0, "");
  test_window_close();
}

static void test_dropped_files_show_their_ids_as_text(void) {
  harness_write("<b>&.fps", "#FPS1\nff00\t<i>one</i> &amp;\n0ff0\t007\n", -1);
  harness_write("query.fps", "#FPS1\nff00\t<span\n", -1);
  test_window_open("");
  test_window_drop("Match Probes Against a Gallery", "<b>&.fps query.fps");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("<b>&.fps\n2 rows of 16 bits"));
  g_autofree char *table = test_window_dup_table();
  g_assert_cmpstr(table, ==, "\n0\t1\t0\t1\t<span\t<i>one</i> &amp;\n0\t2\t1\t0.333333333\t<span\t007\n");
  test_window_close();
}

static void test_a_warning_shows_until_the_next_run(void) {
  harness_write("one.fps", "#FPS1\n#type=<One>\nff00\ta\n", -1);
  harness_write("other.fps", "#FPS1\n#type=Other\nff00\tb\n", -1);
  test_window_open("one.fps other.fps --run");
  test_window_expect(RUN_FINISHED);
  g_assert_nonnull(test_window_find("*<One>*"));
  test_window_drop("Probes", "one.fps");
  test_window_run(RUN_FINISHED);
  g_assert_null(test_window_find("*<One>*"));
  test_window_close();
}

static gboolean table_shows(const char *row) {
  g_autofree char *table = test_window_dup_table();
  return strstr(table, row) != NULL;
}

static void test_a_million_matches_scroll(void) {
  make_inputs(50000);
  test_window_open(INPUTS " -k 50000 -o all.tsv --run");
  test_window_expect(RUN_FINISHED);
  g_assert_nonnull(test_window_find("1,000,000 found"));
  wait_until(test_window_find_type(GTK_TYPE_INSCRIPTION));
  GtkSelectionModel *model = gtk_column_view_get_model(GTK_COLUMN_VIEW(test_window_find_type(GTK_TYPE_COLUMN_VIEW)));
  wait_until(g_list_model_get_n_items(G_LIST_MODEL(model)) == 1000000);
  test_window_click_widget(test_window_find_type(GTK_TYPE_INSCRIPTION));
  test_window_press("End");
  wait_until(table_shows("\n19\t50000\t"));
  g_autofree char *all = harness_dup_contents("all.tsv");
  g_autofree char *table = test_window_dup_table();
  g_auto(GStrv) rows = g_strsplit(g_strstrip(table), "\n", -1);
  g_assert_cmpuint(g_strv_length(rows), <, 1000);
  assert_contains(all, rows[g_strv_length(rows) - 1]);
  test_window_close();
}

static void test_moving_the_timeline_stops_following(void) {
  make_inputs(5000);
  test_window_open(INPUTS " --transfer staged --chunk 4K --run");
  test_window_expect(RUN_FINISHED);
  GtkToggleButton *follow = GTK_TOGGLE_BUTTON(gtk_widget_get_parent(test_window_wait_for("Latest Pass")));
  test_window_click_widget(test_window_find_type(timeline_view_get_type()));
  static const char *const moves[] = {"key w w d", "key f", "keydown shift click 5 keyup shift",
                                      "keydown ctrl click 4 keyup ctrl",
                                      "mousedown 1 mousemove_relative 60 0 mouseup 1"};
  for (gsize i = 0; i < G_N_ELEMENTS(moves); i++) {
    wait_until(gtk_toggle_button_get_active(follow));
    g_free(xdotool("%s", moves[i]));
    wait_until(!gtk_toggle_button_get_active(follow));
    test_window_press("l");
  }
  test_window_close();
}

static gboolean has_name(GtkWidget *control) {
  g_autoptr(GPtrArray) labels = test_window_list_shown(GTK_TYPE_LABEL);
  for (guint i = 0; i < labels->len; i++) {
    if (GTK_IS_BUTTON(control) && gtk_widget_is_ancestor(labels->pdata[i], control))
      return TRUE;
  }
  return gtk_test_accessible_has_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL) ||
         gtk_test_accessible_has_relation(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

/* The toolkit's compound widgets name their own parts. */
static gboolean is_a_part(GtkWidget *control) {
  GtkWidget *parent = gtk_widget_get_parent(control);
  return GTK_IS_MENU_BUTTON(parent) || GTK_IS_DROP_DOWN(parent) || GTK_IS_WINDOW_CONTROLS(parent);
}

static void test_every_page_fits_and_names_its_controls(void) {
  make_inputs(5000);
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  static const char *const pages[][2] = {
      {"alt+1", "Match"}, {"alt+2", "Results"}, {"alt+3", "Link"}, {"alt+4", "Compare"}, {"alt+5", "Trace"}};
  const GType types[] = {GTK_TYPE_BUTTON, GTK_TYPE_ENTRY, GTK_TYPE_DROP_DOWN, GTK_TYPE_TEXT_VIEW};
  for (gsize i = 0; i < G_N_ELEMENTS(pages); i++) {
    test_window_press(pages[i][0]);
    GtkWidget *page = GTK_WIDGET(test_window_get_page(pages[i][1]));
    wait_until(gtk_widget_get_mapped(page));
    GtkRequisition least;
    gtk_widget_get_preferred_size(GTK_WIDGET(gtk_widget_get_root(page)), &least, NULL);
    g_assert_true(least.width <= 1280 && least.height <= 720);
    for (gsize type = 0; type < G_N_ELEMENTS(types); type++) {
      g_autoptr(GPtrArray) controls = test_window_list_shown(types[type]);
      for (guint j = 0; j < controls->len; j++) {
        if (!is_a_part(controls->pdata[j]) && !has_name(controls->pdata[j]))
          g_error("a %s on the %s page has no name", G_OBJECT_TYPE_NAME(controls->pdata[j]), pages[i][1]);
      }
    }
  }
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  g_test_add_func("/window/demo", test_demo);
  g_test_add_func("/window/choose-run-and-export", test_choose_run_and_export);
  g_test_add_func("/window/gallery-stays-placed", test_gallery_stays_placed_until_an_option_moves_it);
  g_test_add_func("/window/every-option-reaches-the-run", test_every_option_reaches_the_run);
  g_test_add_func("/window/dropped-files-show-their-ids-as-text", test_dropped_files_show_their_ids_as_text);
  g_test_add_func("/window/a-warning-shows-until-the-next-run", test_a_warning_shows_until_the_next_run);
  g_test_add_func("/window/a-million-matches-scroll", test_a_million_matches_scroll);
  g_test_add_func("/window/moving-the-timeline-stops-following", test_moving_the_timeline_stops_following);
  g_test_add_func("/window/every-page-fits-and-names-its-controls", test_every_page_fits_and_names_its_controls);
  return harness_run();
}
