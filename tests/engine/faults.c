/* Fails the Nth OpenCL call, for every N, once and for good, in every mode. */
#include "engine/search-setup.h"
#include "simcard.h"

#include <sched.h>
#include <string.h>

typedef struct {
  ReferenceTable *gallery, *probes;
  Updates *updates;
  RiffleOptions *options;
  GArray *expected;
} Sweep;

static GArray *run(RiffleMatcher *matcher, const Sweep *sweep, GError **error) {
  riffle_matcher_unplace(matcher);
  return riffle_matcher_place(matcher, sweep->gallery->gallery, sweep->options, NULL, error) &&
                 (!sweep->updates || matcher_update(matcher, sweep->updates, error))
             ? search_setup_search(matcher, sweep->probes, NULL, error)
             : NULL;
}

static void check_outcome(const Sweep *sweep, const GArray *hits, const GError *error) {
  if (hits) {
    g_assert_no_error(error);
    assert_same_hits(hits, sweep->expected);
    return;
  }
  g_assert_true(error && error->domain == RIFFLE_ERROR);
  g_assert_true(error->code == RIFFLE_ERROR_DEVICE || error->code == RIFFLE_ERROR_MEMORY);
  assert_contains(error->message, " failed with CL_");
}

/* Returns whether the run made `nth` calls. */
static gboolean fail_call(const Sweep *sweep, guint64 nth, gboolean for_good) {
  RiffleMatcher *matcher = riffle_matcher_new();
  g_autoptr(GError) error = NULL;
  simcard_fail(nth, for_good);
  g_autoptr(GArray) hits = run(matcher, sweep, &error);
  check_outcome(sweep, hits, error);
  /* A sample of the failures shows that the matcher serves again. */
  if (!hits && !for_good && nth % 16 == 0) {
    g_autoptr(GArray) again = run(matcher, sweep, NULL);
    g_assert_nonnull(again);
    assert_same_hits(again, sweep->expected);
  }
  riffle_matcher_free(matcher);
  SimcardState state = simcard_state();
  if (state.violations || state.live_objects)
    g_error("failing call %" G_GUINT64_FORMAT "%s: %s %s", nth, for_good ? " for good" : "", simcard_dup_violations(),
            simcard_dup_live());
  return state.failure_fired;
}

static guint sweeps_begun;

/* A sanitizer makes each run far slower, so there a call fails in one way. The sweeps take turns at which. */
static gboolean fail_both_ways(const Sweep *sweep, guint64 nth) {
  if (harness_is_sanitized())
    return fail_call(sweep, nth, (nth + sweeps_begun) % 2 != 0);
  return fail_call(sweep, nth, FALSE) && fail_call(sweep, nth, TRUE);
}

static void test_sweep(gconstpointer data) {
  g_auto(GStrv) settings = g_strsplit(data, " ", 2);
  g_autofree char *card = g_strconcat("memory=64M,hold=2000,pose=", settings[0], NULL);
  g_autofree char *words = g_strconcat("k=3 chunk=1K device-memory=256K ", settings[1], NULL);
  simcard_configure(card);
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), strstr(words, "resident") ? 200 : 80, 1);
  g_autoptr(ReferenceTable) updated = table_new_random(BITS(256), gallery->count, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  g_autoptr(Updates) updates = strstr(words, "update") ? updates_new() : NULL;
  for (guint64 row = 0; updates && row < 2; row++)
    updates_add(updates, row * 40 * 32, memcpy(table_row(updated, 40 * row), table_row(probes, row), 32), 32, NULL);

  Sweep sweep = {gallery, probes, updates, options};
  RiffleMatcher *matcher = riffle_matcher_new();
  g_autoptr(GArray) expected = run(matcher, &sweep, NULL);
  riffle_matcher_free(matcher);
  g_assert_nonnull(expected);
  assert_hits(expected, updated, probes, options);
  sweep.expected = expected;
  sweeps_begun++;
  guint64 nth = 1;
  while (fail_both_ways(&sweep, nth))
    nth++;
  g_assert_cmpuint(nth, >, 100);
}

/* The threads of these thousands of short runs take turns, and waking them across cores costs a third of the time. */
static void stay_on_this_core(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  g_assert_no_errno(sched_setaffinity(0, sizeof cores, &cores));
}

int main(int argc, char **argv) {
  /* Each upload, readback and update mode stands in at least one. */
  static const char *const sweeps[] = {
      "nvidia transfer=auto update=auto",
      "generic transfer=pageable readback=read",
      "nvidia transfer=staged readback=read-pinned update=scatter",
      "nvidia transfer=pinned readback=copy",
      "amd transfer=alloc-host-ptr readback=map-pinned",
      "generic transfer=use-host-ptr readback=use-host-ptr",
      "generic transfer=copy update=write",
      "generic transfer=map readback=map update=map",
      "amd transfer=persistent update=persistent",
      "generic transfer=svm",
      "apu transfer=map-host-ptr",
      "nvidia transfer=zero-copy",
      "nvidia transfer=resident device-memory=21K",
  };
  harness_init(&argc, &argv);
  stay_on_this_core();
  simcard_install();
  for (gsize i = 0; i < G_N_ELEMENTS(sweeps); i++) {
    g_autofree char *path = g_strdelimit(g_strconcat("/faults/", sweeps[i], NULL), " ", ',');
    g_test_add_data_func(path, sweeps[i], test_sweep);
  }
  return harness_run();
}
