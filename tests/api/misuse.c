/* A wrong call gives an error or a critical, and leaves everything as it was. */
#include "engine/search-setup.h"
#include "support/parallel.h"

#include <sys/wait.h>
#include <unistd.h>

/* Runs a call that sets `error`. */
#define assert_refused(call, text)                                                                                     \
  do {                                                                                                                 \
    g_autoptr(GError) error = NULL;                                                                                    \
    g_assert_false(call);                                                                                              \
    g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE);                                                           \
    assert_contains(error->message, text);                                                                             \
  } while (0)

#define assert_critical(call)                                                                                          \
  do {                                                                                                                 \
    g_test_expect_message(NULL, G_LOG_LEVEL_CRITICAL, "*riffle_*");                                                    \
    call;                                                                                                              \
    g_test_assert_expected_messages();                                                                                 \
  } while (0)

static const guint64 zero = 0, one = 1;

static void ignore_event(const char *lane, const char *name, const char *label, gint64 begin, gint64 end, guint64 bytes,
                         gpointer data) {}

static void test_null(void) {
  riffle_options_free(NULL);
  riffle_gallery_unref(NULL);
  riffle_matcher_free(NULL);
  riffle_watch_free(NULL);
  riffle_progress_free(NULL);

  g_autoptr(ReferenceTable) table = table_new_random(BITS(64), 30, 31);
  g_autoptr(GBytes) bytes = g_bytes_new_static("abcd", 4);
  g_autoptr(RiffleOptions) options = riffle_options_new();
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(RiffleWatch) watch = riffle_watch_new(matcher);
  g_assert_true(riffle_matcher_place(matcher, table->gallery, NULL, NULL, NULL));
  assert_refused(riffle_options_set(NULL, "k", "1", &error), "options is NULL");
  assert_refused(riffle_options_set(options, NULL, "1", &error), "name is NULL");
  assert_refused(riffle_gallery_open(NULL, NULL, &error), "paths is NULL");
  assert_refused(riffle_gallery_new_bits(NULL, 4, &error), "rows is NULL");
  assert_refused(riffle_gallery_new_vectors(NULL, "uint8", 4, &error), "rows is NULL");
  assert_refused(riffle_gallery_new_vectors(bytes, NULL, 4, &error), "type is NULL");
  assert_refused(riffle_matcher_place(NULL, table->gallery, NULL, NULL, &error), "matcher is NULL");
  assert_refused(riffle_matcher_place(matcher, NULL, NULL, NULL, &error), "gallery is NULL");
  assert_refused(riffle_matcher_search(NULL, NULL, NULL, NULL, NULL, &error), "matcher is NULL");
  assert_refused(riffle_matcher_update(NULL, 1, &zero, &one, "x", &error), "matcher is NULL");
  assert_refused(riffle_matcher_update(matcher, 1, NULL, &one, "x", &error), "offsets is NULL");
  assert_refused(riffle_matcher_update(matcher, 1, &zero, NULL, "x", &error), "lengths is NULL");
  assert_refused(riffle_matcher_update(matcher, 1, &zero, &one, NULL, &error), "bytes is NULL");
  assert_refused(riffle_matcher_update_unplaced(NULL, NULL, NULL, 1, &zero, &one, "x", &error), "matcher is NULL");
  assert_refused(riffle_matcher_update_unplaced(matcher, NULL, NULL, 1, &zero, &one, "x", &error), "gallery is NULL");
  assert_refused(riffle_matcher_query(NULL, NULL, NULL, NULL, NULL, NULL, &error), "matcher is NULL");
  assert_refused(riffle_matcher_prepare(NULL, NULL, NULL, &error), "matcher is NULL");
  assert_refused(riffle_matcher_open_devices(NULL, NULL, &error), "matcher is NULL");
  assert_refused(riffle_matcher_set_share(NULL, 0, 1, 0, 1, &error), "matcher is NULL");
  assert_refused(riffle_matcher_set_share(matcher, 2, 2, 0, 1, &error), "rank 2 of 2");
  assert_refused(riffle_matcher_set_share(matcher, 0, 2, 1, 1, &error), "rank 1 of the 1");
  assert_refused(riffle_watch_save(NULL, "trace.json", &error), "watch is NULL");
  assert_refused(riffle_watch_save(watch, NULL, &error), "path is NULL");
  assert_critical(g_assert_null(riffle_gallery_ref(NULL)));
  assert_critical(g_assert_cmpuint(riffle_gallery_get_records(NULL), ==, 0));
  assert_critical(g_assert_null(riffle_gallery_dup_id(NULL, 0)));
  assert_critical(riffle_matcher_on_warning(NULL, NULL, NULL));
  assert_critical(riffle_matcher_unplace(NULL));
  assert_critical(riffle_matcher_set_progress(NULL, NULL));
  assert_critical(g_assert_null(riffle_matcher_get_placement_stats(NULL)));
  assert_critical(g_assert_null(riffle_matcher_get_pass_stats(NULL)));
  assert_critical(g_assert_null(riffle_progress_get_stage(NULL)));
  assert_critical(g_assert_cmpfloat(riffle_progress_get_fraction(NULL), <, 0));
  assert_critical(g_assert_null(riffle_watch_new(NULL)));
  assert_critical(riffle_matcher_set_watch(NULL, watch));
  assert_critical(riffle_watch_drain(NULL, ignore_event, NULL));
  assert_critical(riffle_watch_drain(watch, NULL, NULL));
  g_assert_true(riffle_matcher_update(matcher, 0, NULL, NULL, NULL, NULL));
  search_setup_check(matcher, table, NULL, "k=2");
}

static void test_options_that_name_files(void) {
  g_autoptr(ReferenceTable) table = table_new_random(BITS(64), 30, 32);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_assert_true(riffle_matcher_place(matcher, table->gallery, NULL, NULL, NULL));
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    /* These are for opening a gallery, or are the matcher's own. */
    const char *const read_by_library[] = {"record-ids", "record-masks", "only", "except", NULL};
    if (option->kind != VALUE_PATH || g_strv_contains(read_by_library, option->choice.name))
      continue;
    g_autoptr(RiffleOptions) options = riffle_options_new();
    g_assert_true(riffle_options_set(options, option->choice.name, "file", NULL));
    assert_refused(riffle_matcher_place(matcher, table->gallery, options, NULL, &error), option->choice.name);
    assert_refused(riffle_matcher_query(matcher, NULL, options, NULL, NULL, NULL, &error), option->choice.name);
  }
}

typedef struct {
  RiffleMatcher *matcher;
  ReferenceTable *gallery, *inner_probes;
  RiffleOptions *options;
  GArray *hits;
  guint batches;
} Meddler;

static gpointer search_from_another_thread(gpointer matcher) {
  assert_refused(riffle_matcher_search(matcher, NULL, NULL, NULL, NULL, &error), "another thread");
  return NULL;
}

static gboolean gather(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer hits, GError **error) {
  for (gsize i = 0; i < probe_count; i++)
    for (guint64 at = offsets[i]; at < offsets[i + 1]; at++)
      g_array_append_vals(hits, &(Hit){first_probe + i, records[at], scores[at]}, 1);
  return TRUE;
}

static gboolean meddle(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **unused) {
  Meddler *meddler = data;
  RiffleMatcher *matcher = meddler->matcher;
  g_autoptr(GArray) inner = g_array_new(FALSE, FALSE, sizeof(Hit));
  g_assert_true(riffle_matcher_search(matcher, meddler->inner_probes->gallery, gather, inner, NULL, NULL));
  assert_hits(inner, meddler->gallery, meddler->inner_probes, meddler->options);
  assert_refused(riffle_matcher_place(matcher, meddler->inner_probes->gallery, NULL, NULL, &error), "another call");
  assert_refused(riffle_matcher_update(matcher, 1, &zero, &one, "x", &error), "another call");
  assert_critical(riffle_matcher_free(matcher));
  assert_critical(riffle_matcher_unplace(matcher));
  assert_refused(riffle_matcher_open_devices(matcher, NULL, &error), "another call");
  assert_critical(g_assert_null(riffle_watch_new(matcher)));
  g_thread_join(g_thread_new("intruder", search_from_another_thread, matcher));
  meddler->batches++;
  return gather(first_probe, probe_count, offsets, records, scores, meddler->hits, NULL);
}

/* The outer search takes several rounds, and the inner one needs another kernel. */
static void test_calls_from_a_results_function(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_UINT8, 16), 300, 33);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_UINT8, 16), 400, 34);
  g_autoptr(ReferenceTable) inner_probes = table_new_random(shape_of(ELEMENT_FLOAT32, 16), 2, 35);
  g_autoptr(RiffleOptions) options = search_setup_options("metric=l2 k=3 host-memory=200K");
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
  Meddler meddler = {matcher, gallery, inner_probes, options, hits};
  g_assert_true(riffle_matcher_place(matcher, gallery->gallery, options, NULL, NULL));
  g_assert_true(riffle_matcher_search(matcher, probes->gallery, meddle, &meddler, NULL, NULL));
  g_assert_cmpuint(meddler.batches, >, 1);
  assert_hits(hits, gallery, probes, options);
}

typedef struct {
  RiffleWatch *watch;
  guint events;
} Drainer;

static void meddle_with_watch(const char *lane, const char *name, const char *label, gint64 begin, gint64 end,
                              guint64 bytes, gpointer data) {
  Drainer *drainer = data;
  assert_critical(riffle_watch_drain(drainer->watch, ignore_event, NULL));
  assert_critical(riffle_watch_free(drainer->watch));
  drainer->events++;
}

static void test_calls_from_an_event_function(void) {
  g_autoptr(ReferenceTable) table = table_new_random(BITS(64), 30, 36);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(RiffleWatch) watch = riffle_watch_new(matcher);
  search_setup_check(matcher, table, NULL, "k=2");
  Drainer drainer = {watch};
  riffle_watch_drain(watch, meddle_with_watch, &drainer);
  g_assert_cmpuint(drainer.events, >, 0);

  drainer.events = 0;
  riffle_matcher_set_watch(matcher, NULL);
  search_setup_check(matcher, table, NULL, "k=2");
  riffle_watch_drain(watch, meddle_with_watch, &drainer);
  g_assert_cmpuint(drainer.events, ==, 0);
}

static gboolean count_range(guint64 first, guint64 count, gpointer total, GError **error) {
  g_atomic_int_add((int *)total, (int)count);
  return TRUE;
}

static void test_fork(void) {
  g_autoptr(ReferenceTable) table = table_new_random(BITS(64), 30, 37);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  search_setup_check(matcher, table, NULL, "k=2");
  int total = 0, status = 0;
  parallel_for(50, 1, count_range, &total, NULL);
  pid_t child = fork();
  if (child == 0) {
    /* A hang must fail the test. */
    alarm(60);
    RiffleMatcher *fresh = riffle_matcher_new();
    assert_refused(riffle_matcher_place(fresh, table->gallery, NULL, NULL, &error), "forked");
    assert_refused(riffle_matcher_search(matcher, NULL, NULL, NULL, NULL, &error), "forked");
    assert_refused(riffle_matcher_update(matcher, 1, &zero, &one, "x", &error), "forked");
    assert_refused(riffle_devices_list(&error), "forked");
    riffle_matcher_free(fresh);
    riffle_matcher_free(matcher);
    parallel_for(50, 1, count_range, &total, NULL);
    _exit(total == 100 ? 0 : 1);
  }
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  g_assert_cmpint(status, ==, 0);
  search_setup_check(matcher, table, NULL, "k=3");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/misuse/null", test_null);
  g_test_add_func("/misuse/options-that-name-files", test_options_that_name_files);
  g_test_add_func("/misuse/calls-from-a-results-function", test_calls_from_a_results_function);
  g_test_add_func("/misuse/calls-from-an-event-function", test_calls_from_an_event_function);
  g_test_add_func("/misuse/fork", test_fork);
  return harness_run();
}
