/* The longest that the main loop stalls while the real Results page takes ten million matches, of pairs, groups or
 * clusters, and sorts, filters and scrolls them. Exits with 1 where the main thread works for 100 ms at a stretch. */
#include "../tests/ui/test-window.h"
#include "results/browser/result-table.h"
#include "results/results-page.h"
#include "results/threshold/score-chart.h"
#include "support/random.h"

#include <time.h>

#define MATCHES 10000000
#define RECORD_BYTES 4
#define MAX_STALL_MS 100
/* A table fills in steps, a frame at a time. */
#define SETTLING_FRAMES 12

static gboolean missed;
static MatchList *list;
static guint busiest; /* the table that has the most rows */

static double milliseconds_of(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static RiffleGallery *random_gallery(guint64 rows) {
  guint8 *bytes = g_malloc(rows * RECORD_BYTES);
  random_fill(rows, 0, bytes, rows * RECORD_BYTES);
  g_autoptr(GBytes) held = g_bytes_new_take(bytes, rows * RECORD_BYTES);
  return riffle_gallery_new_bits(held, RECORD_BYTES, NULL);
}

static MatchList *make_empty_list(ResultsKind kind, guint64 probe_count) {
  g_autoptr(RiffleGallery) gallery = random_gallery(MATCHES), probes = random_gallery(probe_count);
  Scoring scoring =
      scoring_of(choices_find(&metric_choices, "tanimoto", NULL), gallery_get_shape(gallery), ELEMENT_BITS);
  g_autoptr(PairReader) pairs = pair_reader_new(gallery, probes, &scoring, NULL);
  g_autoptr(RiffleGroups) groups = kind == RESULTS_GROUPS ? groups_open("every:1", gallery, NULL, NULL) : NULL;
  ResultsSpec spec = {.gallery = gallery,
                      .probes = probes,
                      .k = MATCHES / probe_count,
                      .score_type = kind == RESULTS_CLUSTERS ? SCORES_WHOLE : scoring.code->score_type,
                      .kind = kind,
                      .record_groups = groups};
  MatchList *made = match_list_new(&spec, MATCHES);
  match_list_set_inputs(made, pairs, NULL);
  return made;
}

/* The scores are fractions that seldom repeat, which are the slowest to sort. Each cluster has two records. */
static MatchList *make_list(ResultsKind kind, guint64 probe_count) {
  MatchList *made = make_empty_list(kind, probe_count);
  guint64 k = made->spec.k;
  for (guint64 i = 0; i < MATCHES; i++) {
    gint64 record = (gint64)(random_at(1, i) % MATCHES);
    double score = 1 - ((double)(i % k) + (double)(random_at(2, i) % MATCHES) / MATCHES) / (double)k;
    if (kind == RESULTS_CLUSTERS) {
      record = (gint64)(i % (MATCHES / 2));
      score = 2;
    }
    match_list_append(made, &(RiffleBatch){i / k, 1, (guint64[]){0, 1}, &record, &score});
  }
  return made;
}

static gpointer find_shown(GType type, guint index) {
  g_autoptr(GPtrArray) widgets = test_window_list_shown(type);
  return widgets->pdata[index];
}

static ResultTable *get_table(guint index) {
  return find_shown(result_table_get_type(), index);
}

static void load(void) {
  results_page_set_list(RIFFLE_RESULTS_PAGE(test_window_get_page("Results")), list, NULL);
}

static void sort_by_record(void) {
  data_table_sort(result_table_get_table(get_table(busiest)), list->spec.kind == RESULTS_CLUSTERS ? 0 : 1);
}

static void sort_by_score(void) {
  data_table_sort(result_table_get_table(get_table(busiest)), list->spec.kind == RESULTS_CLUSTERS ? 1 : 2);
}

static void scroll(void) {
  GtkWidget *scroller = adw_bin_get_child(ADW_BIN(result_table_get_table(get_table(busiest))));
  GtkAdjustment *place = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
  gtk_adjustment_set_value(place, gtk_adjustment_get_upper(place) / 2);
}

static void move_threshold(void) {
  static double threshold = 0.5;
  threshold += 0.01;
  g_signal_emit_by_name(find_shown(score_chart_get_type(), 0), "moved", threshold);
}

static void set_filter(ProbeFilter filter) {
  gtk_drop_down_set_selected(find_shown(GTK_TYPE_DROP_DOWN, 0), filter);
}

static void filter(void) {
  set_filter(PROBES_MATCHED);
}

static void set_search(const char *text) {
  GtkEditable *entry = find_shown(GTK_TYPE_SEARCH_ENTRY, 0);
  gtk_editable_set_text(entry, text);
  g_signal_emit_by_name(entry, "search-changed");
}

static void search(void) {
  set_search("7");
}

static void list_all(void) {
  if (match_list_has_pair_scores(list))
    set_filter(PROBES_ALL);
  set_search("");
}

static void copy(void) {
  data_table_copy(result_table_get_table(get_table(busiest)));
}

static gboolean is_working(ResultTable *probes, ResultTable *matches) {
  const ResultQuery *query = result_table_get_query(probes);
  return !query || result_table_is_ordering(probes) || result_table_is_ordering(matches);
}

static void measure(const char *name, void (*act)(void)) {
  ResultTable *probes = NULL, *matches = NULL;
  GdkFrameClock *frames = gtk_widget_get_frame_clock(GTK_WIDGET(test_window_get_page("Results")));
  double began = milliseconds_of(CLOCK_MONOTONIC), all_began = milliseconds_of(CLOCK_PROCESS_CPUTIME_ID);
  double longest_work = 0, longest_wait = 0, done = began;
  gint64 last_frame = G_MAXINT64;
  for (gboolean is_first = TRUE; gdk_frame_clock_get_frame_counter(frames) < last_frame; is_first = FALSE) {
    double work = milliseconds_of(CLOCK_THREAD_CPUTIME_ID), wait = milliseconds_of(CLOCK_MONOTONIC);
    gboolean was_idle = FALSE;
    if (is_first)
      act();
    else
      was_idle = !g_main_context_iteration(NULL, FALSE);
    longest_work = MAX(longest_work, milliseconds_of(CLOCK_THREAD_CPUTIME_ID) - work);
    longest_wait = MAX(longest_wait, milliseconds_of(CLOCK_MONOTONIC) - wait);
    /* Another kind of results brings other tables. */
    if (is_first) {
      probes = get_table(0);
      matches = get_table(1);
    }
    if (is_first || is_working(probes, matches)) {
      done = milliseconds_of(CLOCK_MONOTONIC);
      last_frame = G_MAXINT64;
    } else {
      last_frame = MIN(last_frame, gdk_frame_clock_get_frame_counter(frames) + SETTLING_FRAMES);
      gdk_frame_clock_request_phase(frames, GDK_FRAME_CLOCK_PHASE_UPDATE);
    }
    if (was_idle)
      g_usleep(1000);
  }
  g_print("  %-22s %10.0f %10.0f %10.0f %10.0f\n", name, longest_work, longest_wait, done - began,
          milliseconds_of(CLOCK_PROCESS_CPUTIME_ID) - all_began);
  missed |= longest_work >= MAX_STALL_MS;
}

static void measure_list(const char *title, ResultsKind kind, guint64 probes) {
  static const struct {
    const char *name;
    void (*act)(void);
    gboolean needs_threshold;
  } steps[] = {{"load", load},
               {"sort by record", sort_by_record},
               {"sort by score", sort_by_score},
               {"scroll", scroll},
               {"move the threshold", move_threshold, TRUE},
               {"filter", filter, TRUE},
               {"move it, filtered", move_threshold, TRUE},
               {"search", search},
               {"list all again", list_all},
               {"copy", copy}};
  list = make_list(kind, probes);
  busiest = probes * probes < MATCHES;
  g_print("%s\n", title);
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    if (!steps[i].needs_threshold || match_list_has_pair_scores(list))
      measure(steps[i].name, steps[i].act);
  }
  g_clear_pointer(&list, match_list_unref);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  test_window_open("");
  page_present(test_window_get_page("Results"));
  page_show_results(test_window_get_page("Results"), TRUE);
  test_window_wait_for("Use for Next Run");
  g_print("Milliseconds. A stall's work is the main thread's own time, which other programs do not add to.\n");
  g_print("  %-22s %10s %10s %10s %10s\n", "", "stall work", "stall wall", "until done", "all threads");
  measure_list("10,000,000 probes of one match each", RESULTS_PAIRS, MATCHES);
  measure_list("One probe of 10,000,000 matches", RESULTS_PAIRS, 1);
  measure_list("10,000 probes of 1,000 matches each", RESULTS_PAIRS, 10000);
  measure_list("10,000 probes of 1,000 record groups each", RESULTS_GROUPS, 10000);
  measure_list("5,000,000 clusters of two records", RESULTS_CLUSTERS, MATCHES);
  test_window_close();
  return missed;
}
