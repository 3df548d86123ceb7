/* Real programs, recorded and diagnosed. They assert which findings come, never how long anything took. */
#include "diagnose/diagnosis.h"
#include "diagnose/rules/rules.h"
#include "harness.h"

typedef struct {
  const char *rule;
  const char *card; /* the simulated card's settings, or NULL for the bare device */
  const char *sizes;
  gboolean needs_contents;
} Case;

static const Case cases[] = {
    {"pageable-transfer", "link=200M,pageable=20M", "1M 8 0"},
    {"no-overlap", "link=40M", "1M 8 1e7"},
    {"hidden-copy", "link=16M,hide_copy=1", "4M 3 0"},
    {"map-readback", "link=40M", "1M 8 0"},
    {"small-transfers", "link=1G", "256 2000 0"},
    {"sync-per-command", "link=1G", "64 2000 1"},
    {"repeated-build", NULL, "64 3 1"},
    {"polling", NULL, "64 5 1"},
    {"small-kernels", NULL, "64 10000 1"},
    {"host-gap", NULL, "64 8 1"},
    {"buffer-churn", "pose=amd,link=1000G", "48M 10 1"},
    {"copy-on-shared-memory", NULL, "32M 8 0"},
    {"misaligned-host-pointer", "pose=amd,link=1G", "128M 4 0"},
    {"device-memory-exhausted", "memory=16M", "4M 8 0"},
    {"missing-flush", NULL, "4K 3 1"},
    {"failed-call", NULL, "4K 3 0"},
    {"unfinished-work", NULL, "4K 1 1"},
    {"unused-buffer", NULL, "32M 4 1"},
    {"unused-transfer", "link=40M,pageable=20M", "1M 4 1"},
    {"round-trip", "link=40M", "1M 5 1", .needs_contents = TRUE},
    {"repeated-upload", "link=40M", "1M 8 1", .needs_contents = TRUE},
};

static char *dup_environment(const char *card) {
  return card ? g_strdup_printf("OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=%s", card) : g_strdup("");
}

static Diagnosis *diagnose_file(const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OperationTable) table = operation_table_read(path, NULL, NULL, &error);
  g_assert_no_error(error);
  return diagnosis_new(table, NULL);
}

static Diagnosis *diagnose_traced(const char *card, const char *options, const char *command) {
  g_autofree char *environment = dup_environment(card);
  g_autoptr(Outcome) outcome = harness_shell("%s riffle trace %s -o trace.json -- %s", environment, options, command);
  assert_outcome(outcome, 0, "");
  return diagnose_file("trace.json");
}

static Diagnosis *diagnose_program(const char *card, const char *command) {
  return diagnose_traced(card, "", command);
}

static Diagnosis *diagnose_case(const Case *it, const char *form) {
  g_autofree char *command = g_strdup_printf("\"$RIFFLE_FAULT_PROGRAM\" %s %s %s", it->rule, form, it->sizes);
  return diagnose_traced(it->card, it->needs_contents ? "--contents" : "", command);
}

static const Finding *find(const Diagnosis *diagnosis, const char *rule) {
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    if (g_str_equal(diagnosis_get_finding(diagnosis, i)->rule, rule))
      return diagnosis_get_finding(diagnosis, i);
  }
  return NULL;
}

static void assert_top(const Diagnosis *diagnosis, const char *rule) {
  g_assert_cmpstr(diagnosis->findings->len > 0 ? diagnosis_get_finding(diagnosis, 0)->rule : "nothing", ==, rule);
}

/* The twin goes first, so that the kernel is in the driver's cache for the faulty run. */
static void test_fault_and_twin(gconstpointer data) {
  const Case *it = data;
  g_autoptr(Diagnosis) twin = diagnose_case(it, "cured");
  g_assert_null(find(twin, it->rule));
  g_autoptr(Diagnosis) faulty = diagnose_case(it, "faulty");
  assert_top(faulty, it->rule);
  double lost = 0;
  for (guint i = 0; i < faulty->findings->len; i++)
    lost += diagnosis_get_finding(faulty, i)->seconds_lost;
  g_assert_cmpfloat(lost, <=, faulty->seconds);
}

static void test_every_rule_has_a_program(void) {
  /* No program causes or cures narrow-link, and only Riffle itself has a host-stage. */
  g_assert_cmpuint(G_N_ELEMENTS(cases) + 2, ==, rule_choices.count);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_nonnull(choices_find(&rule_choices, cases[i].rule, NULL));
}

static void test_healthy_program(void) {
  g_autoptr(Diagnosis) diagnosis = diagnose_case(&(Case){"no-overlap", "link=10M", "1M 8 1e6"}, "cured");
  assert_top(diagnosis, "nothing");
}

/* The card's START and END are an hour late. */
static void test_after_a_suspend(void) {
  const Case it = {"pageable-transfer", "link=200M,pageable=20M,suspended=3600000", "1M 8 0"};
  g_autoptr(Diagnosis) diagnosis = diagnose_case(&it, "faulty");
  g_assert_true(diagnosis->is_timed);
  g_assert_cmpfloat(diagnosis->seconds, <, 1800);
  assert_top(diagnosis, "pageable-transfer");
}

/* The reader of the results holds Riffle up for far longer than the search takes. */
static void test_search_that_waits_to_write(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle generate rows.npy --records 400 --type uint8 --dim 32 && "
                    "riffle match rows.npy --self --metric hamming --threshold 256 --trace trace.json | "
                    "{ head -c 4096 && sleep 2 && cat; } >/dev/null");
  assert_outcome(outcome, 0, "Finding  host-stage: ");
  g_autoptr(Diagnosis) diagnosis = diagnose_file("trace.json");
  assert_top(diagnosis, "host-stage");
  assert_contains(diagnosis_get_finding(diagnosis, 0)->evidence, "sorting and writing results, and the device");
}

/* The card holds four unmaps for a quarter of a second each, and their events report 2 ns. */
static void test_hidden_second(void) {
  g_autoptr(Diagnosis) diagnosis = diagnose_case(&cases[2], "faulty");
  assert_top(diagnosis, "hidden-copy");
  const Finding *finding = diagnosis_get_finding(diagnosis, 0);
  assert_contains(finding->evidence, "only the host's clock shows the rest");
  g_assert_cmpfloat(finding->seconds_lost, >, 0.5);
}

static guint64 count_moved_bytes(const Diagnosis *diagnosis, Traffic traffic) {
  guint64 bytes = 0;
  for (Memory memory = 0; memory < MEMORY_COUNT; memory++)
    bytes += diagnosis->transfers[traffic][memory].bytes;
  return bytes;
}

/* Only the simulated card's unmaps copy, and the busy threads must neither invent that nor hide it. */
static void test_maps_on_a_busy_host(void) {
  g_autoptr(Diagnosis) in_place = diagnose_program("pose=amd,link=1000G", "\"$RIFFLE_BUSY_MAPS\" 40");
  g_assert_null(find(in_place, "hidden-copy"));
  g_assert_null(find(in_place, "map-readback"));
  g_assert_cmpuint(count_moved_bytes(in_place, TRAFFIC_UPLOAD) + count_moved_bytes(in_place, TRAFFIC_DOWNLOAD), ==, 0);

  g_autoptr(Diagnosis) copying = diagnose_program("link=16M,hide_copy=1", "\"$RIFFLE_BUSY_MAPS\" 3");
  assert_top(copying, "hidden-copy");
  g_assert_cmpuint(count_moved_bytes(copying, TRAFFIC_DOWNLOAD), ==, 0);
}

static void test_hidden_copy_in_a_match(void) {
  g_autofree char *environment = dup_environment("link=4M,hide_copy=1");
  g_autoptr(Outcome) outcome =
      harness_shell("riffle generate hidden.npy --records 128K --probes one.npy --probe-count 1; "
                    "%s riffle match hidden.npy one.npy --metric hamming --transfer map --chunk 1M --trace hidden.json",
                    environment);
  assert_outcome(outcome, 0, "");
  g_autoptr(Diagnosis) diagnosis = diagnose_file("hidden.json");
  g_assert_nonnull(find(diagnosis, "hidden-copy"));
}

static void test_examples(void) {
  const char *card = "link=100M,pageable=2M";
  g_autoptr(Diagnosis) fast = diagnose_program(card, "\"$RIFFLE_EXAMPLES/fast\" 1 3 >fast.txt");
  g_autoptr(Diagnosis) slow = diagnose_program(card, "\"$RIFFLE_EXAMPLES/slow\" 1 3 >slow.txt");
  g_assert_nonnull(find(slow, "pageable-transfer"));
  g_assert_cmpuint(fast->transfers[TRAFFIC_UPLOAD][MEMORY_ALLOC_HOST].count, ==, 3);
  g_assert_null(find(fast, "missing-flush"));
  g_autoptr(Outcome) same = harness_shell("grep -c checksum slow.txt && diff <(head -1 slow.txt) <(head -1 fast.txt)");
  assert_outcome(same, 0, "");
}

static Outcome *match_on_card(const char *options) {
  g_autofree char *environment = dup_environment("pose=nvidia,link=40M,pageable=10M");
  Outcome *outcome = harness_shell("[ -e g.npy ] || riffle generate g.npy --records 256K --probes p.npy --probe-count "
                                   "1; [ -e many.npy ] || riffle generate many.npy --records 256 --seed 1;"
                                   "%s riffle match g.npy --metric hamming --chunk 1M --trace match.json %s",
                                   environment, options);
  assert_outcome(outcome, 0, "");
  return outcome;
}

static void test_match_summary(void) {
  g_autoptr(Outcome) pinned = match_on_card("p.npy --transfer pinned");
  assert_contains(pinned->err, "\nVerdict  ");
  g_autoptr(Diagnosis) healthy = diagnose_file("match.json");
  g_assert_null(find(healthy, "pageable-transfer"));

  g_autoptr(Outcome) pageable = match_on_card("p.npy --transfer pageable");
  assert_contains(pageable->err, "\nFinding  pageable-transfer: ");
  g_assert_true(g_str_has_suffix(pageable->err, "Run with --transfer pinned.\n"));
  g_autoptr(Outcome) quiet = match_on_card("p.npy --transfer pageable --quiet");
  g_assert_cmpstr(quiet->err, ==, "");
}

static void test_match_with_one_buffer(void) {
  g_autoptr(Outcome) warm = match_on_card("many.npy --transfer pinned --limit 1000");
  g_autoptr(Outcome) outcome = match_on_card("many.npy --transfer pinned --buffers 1");
  assert_contains(outcome->err, "\nFinding  no-overlap: ");
  g_assert_true(g_str_has_suffix(outcome->err, "Run with --buffers 2.\n"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/diagnose/programs/", cases[i].rule, NULL);
    g_test_add_data_func(path, &cases[i], test_fault_and_twin);
  }
  g_test_add_func("/diagnose/programs/every-rule", test_every_rule_has_a_program);
  g_test_add_func("/diagnose/programs/healthy", test_healthy_program);
  g_test_add_func("/diagnose/programs/after-a-suspend", test_after_a_suspend);
  g_test_add_func("/diagnose/programs/search-that-waits-to-write", test_search_that_waits_to_write);
  g_test_add_func("/diagnose/programs/hidden-second", test_hidden_second);
  g_test_add_func("/diagnose/programs/maps-on-a-busy-host", test_maps_on_a_busy_host);
  g_test_add_func("/diagnose/programs/hidden-copy-in-a-match", test_hidden_copy_in_a_match);
  g_test_add_func("/diagnose/programs/examples", test_examples);
  g_test_add_func("/diagnose/programs/match-summary", test_match_summary);
  g_test_add_func("/diagnose/programs/match-with-one-buffer", test_match_with_one_buffer);
  return harness_run();
}
