/* Memory, descriptors and device objects stay flat over many searches, updates and cancels. */
#include "engine/card-setup.h"
#include "trace/heap.h"

#include <string.h>

#define RECORDS 300
#define WARM_UP 1000
#define OPERATIONS 10000

typedef struct {
  RiffleMatcher *matcher;
  RiffleOptions *options;
  ReferenceTable *gallery, *expected, *probes;
  GRand *random;
  guint operations;
} Soak;

typedef struct {
  gsize heap_bytes;
  guint descriptors;
  guint64 device_bytes, pinned_bytes;
  guint buffers;
} Usage;

static Usage measure(void) {
  SimcardState card = simcard_state();
  Usage usage = {heap_bytes(), 0, card.device_bytes, card.pinned_bytes, card.live[SIMCARD_BUFFER]};
  g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
  while (g_dir_read_name(descriptors))
    usage.descriptors++;
  g_assert_cmpuint(card.live[SIMCARD_EVENT], ==, 0);
  return usage;
}

static void update(Soak *soak) {
  guint64 length = (guint64)g_rand_int_range(soak->random, 1, 100);
  guint64 offset = (guint64)g_rand_int_range(soak->random, 0, RECORDS * 32 - 100);
  for (guint64 i = 0; i < length; i++)
    soak->expected->bytes[offset + i] = (guint8)g_rand_int(soak->random);
  g_assert_true(riffle_matcher_update(soak->matcher, 1, &offset, &length, soak->expected->bytes + offset, NULL));
}

static gboolean cancel(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer cancellable, GError **error) {
  g_cancellable_cancel(cancellable);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static void search_cancelled(Soak *soak) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  if (g_rand_boolean(soak->random))
    g_cancellable_cancel(cancellable);
  riffle_matcher_search(soak->matcher, soak->probes->gallery, cancel, cancellable, cancellable, &error);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void search(Soak *soak) {
  g_autoptr(GArray) hits = search_setup_search(soak->matcher, soak->probes, NULL, NULL);
  g_assert_nonnull(hits);
  assert_hits(hits, soak->expected, soak->probes, soak->options);
}

static gpointer cancel_now(gpointer cancellable) {
  g_cancellable_cancel(cancellable);
  return NULL;
}

/* The cancel lands anywhere in the search, or after it. */
static void search_against_a_cancel(Soak *soak) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  GThread *canceller = g_thread_new("canceller", cancel_now, cancellable);
  g_autoptr(GArray) hits = search_setup_search(soak->matcher, soak->probes, cancellable, &error);
  g_thread_join(canceller);
  if (hits)
    assert_hits(hits, soak->expected, soak->probes, soak->options);
  else
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gpointer operate(gpointer data) {
  static void (*const operations[])(Soak *) = {search, update, search_cancelled, search_against_a_cancel};
  Soak *soak = data;
  for (guint i = 0; i < soak->operations; i++)
    operations[g_rand_int_range(soak->random, 0, G_N_ELEMENTS(operations))](soak);
  return NULL;
}

static void operate_together(Soak *soaks, guint count, guint operations) {
  g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func((GDestroyNotify)(GCallback)g_thread_join);
  for (guint i = 0; i < count; i++) {
    soaks[i].operations = operations;
    g_ptr_array_add(threads, g_thread_new("soak", operate, &soaks[i]));
  }
}

static void test_soak(gconstpointer on_two_threads) {
  static const char *const words[] = {"transfer=resident device-memory=24K chunk=2K",
                                      "transfer=staged device-memory=1M"};
  guint count = on_two_threads ? 2 : 1;
  Soak soaks[2];
  simcard_configure("pose=nvidia");
  for (guint i = 0; i < count; i++) {
    soaks[i] = (Soak){riffle_matcher_new(),
                      search_setup_options(words[i]),
                      table_new_random(BITS(256), RECORDS, i),
                      table_new_random(BITS(256), RECORDS, i),
                      table_new_random(BITS(256), 1, 9),
                      g_rand_new_with_seed(i)};
    g_assert_true(riffle_matcher_place(soaks[i].matcher, soaks[i].gallery->gallery, soaks[i].options, NULL, NULL));
  }
  operate_together(soaks, count, WARM_UP);
  Usage before = measure();
  /* A sanitizer makes each operation far slower, and needs no repetition to find a leak. */
  operate_together(soaks, count, OPERATIONS / count / (harness_is_sanitized() ? 5 : 1));
  Usage after = measure();
  /* The smallest block, lost by one kind of operation each time, would come to 80 KB. */
  g_assert_cmpuint(after.heap_bytes, <, before.heap_bytes + 70000);
  g_assert_cmpuint(after.descriptors, ==, before.descriptors);
  g_assert_cmpuint(after.device_bytes, ==, before.device_bytes);
  g_assert_cmpuint(after.pinned_bytes, ==, before.pinned_bytes);
  g_assert_cmpuint(after.buffers, ==, before.buffers);
  for (guint i = 0; i < count; i++) {
    riffle_matcher_free(soaks[i].matcher);
    riffle_options_free(soaks[i].options);
    table_free(soaks[i].gallery);
    table_free(soaks[i].expected);
    table_free(soaks[i].probes);
    g_rand_free(soaks[i].random);
  }
  assert_card_is_clean();
}

typedef struct {
  RiffleWatch *watch;
  _Atomic gboolean is_over;
  guint64 scans;
} Watcher;

static void count_scan(const char *lane, const char *name, const char *label, gint64 begin, gint64 end, guint64 bytes,
                       gpointer scans) {
  *(guint64 *)scans += g_str_equal(lane, "Compute") && g_strcmp0(label, "scan") == 0;
}

static gpointer keep_draining(gpointer data) {
  Watcher *watcher = data;
  for (gboolean is_last = FALSE; !is_last; g_thread_yield()) {
    is_last = watcher->is_over;
    g_assert_cmpuint(riffle_watch_drain(watcher->watch, count_scan, &watcher->scans), ==, 0);
  }
  return NULL;
}

static void test_watch_from_another_thread(void) {
  simcard_configure("pose=nvidia");
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  search_setup_check(matcher, gallery, probes, "transfer=staged chunk=2K");
  g_autoptr(RiffleWatch) watch = riffle_watch_new(matcher);
  Watcher watcher = {watch};
  GThread *thread = g_thread_new("watcher", keep_draining, &watcher);
  guint64 scans = 0;
  for (guint i = 0; i < 100; i++) {
    g_assert_true(riffle_matcher_search(matcher, probes->gallery, NULL, NULL, NULL, NULL));
    scans += riffle_matcher_get_pass_stats(matcher)->scans;
  }
  watcher.is_over = TRUE;
  g_thread_join(thread);
  g_assert_cmpuint(watcher.scans, ==, scans);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  simcard_install();
  g_test_add_data_func("/soak/one-matcher", NULL, test_soak);
  g_test_add_data_func("/soak/two-threads", "two", test_soak);
  g_test_add_func("/soak/watch-from-another-thread", test_watch_from_another_thread);
  return harness_run();
}
