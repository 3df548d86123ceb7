/* Each failure gives its message and exit code, and damages no file. */
#include "harness.h"

#include <string.h>

#define MATCH "riffle match gallery.npy probes.npy --metric hamming -o out.tsv "

typedef struct {
  const char *name, *line;
  int status;
  const char *message;
} Failure;

static const Failure failures[] = {
    {"no-platform", "mkdir -p none; OCL_ICD_VENDORS=none " MATCH, 1, "no OpenCL platform was found; install"},
    {"no-platform-to-list", "mkdir -p none; OCL_ICD_VENDORS=none riffle devices", 1, "no OpenCL platform"},
    {"no-platform-under-a-limit", "mkdir -p none; ulimit -v 1000000000000; OCL_ICD_VENDORS=none " MATCH, 1,
     "raise 'ulimit -v'"},
    {"missing-file", "riffle match gone.npy probes.npy -o out.tsv", 2, "gone.npy"},
    {"cut-off-file", "head -c 5000 gallery.npy >cut.npy; riffle match cut.npy probes.npy --metric hamming", 2,
     "cut.npy"},
    {"other-width", "riffle match gallery.npy narrow.npy --metric hamming -o out.tsv", 2, "128 bits"},
    {"no-metric", "riffle match gallery.npy probes.npy -o out.tsv", 2, "give --metric"},
    {"metric-for-vectors", "echo 00ff00ff00ff00ff >h.txt; riffle match h.txt h.txt --metric l2", 2, "compares vectors"},
    {"lacking-mode", MATCH "--device cpu --transfer persistent", 1, "These would work: auto, pageable, staged"},
    {"lacking-kernel", MATCH "--device cpu --kernel tensor", 1, "NVIDIA"},
    {"lacking-update", MATCH "--device cpu --update persistent", 1, "scatter"},
    {"unknown-mode", MATCH "--transfer warp", 2, "choose from auto, pageable"},
    {"unknown-device", MATCH "--device nonesuch", 2, "choose from 0 ("},
    {"unknown-option", MATCH "--fast", 2, "--fast"},
    {"unknown-command", "riffle mtach", 2, "choose from match"},
    {"zero-k", MATCH "-k 0", 2, "-k"},
    {"huge-k", MATCH "-k 9223372036854775807", 2, "above the limit"},
    {"decimal-comma", MATCH "--threshold 0,7", 2, "decimal point"},
    {"chunk-below-a-record", MATCH "--chunk 31", 2, "smaller than one record"},
    {"device-budget", MATCH "--device-memory 1K", 1, "raise --device-memory"},
    {"chunk-over-budget", MATCH "--device-memory 100K --chunk 200K --transfer staged", 1, "or lower --chunk"},
    {"host-budget", MATCH "--host-memory 200K --transfer pageable", 1, "--transfer staged would work"},
    {"no-probes", "riffle match gallery.npy --metric hamming", 2, "--self"},
    {"three-files", MATCH "gallery.npy", 2, "--probes"},
    {"self-and-probes", "riffle match gallery.npy --probes probes.npy --self", 2, "its own probes"},
    {"output-over-input", MATCH "--stats gallery.npy", 2, "gallery.npy"},
    {"missing-folder", MATCH "--stats none/such/stats.json", 1, "stats.json"},
    {"full-disk", "ulimit -f 200; " MATCH "-k 2000", 1, "out.tsv"},
    {"full-standard-output", "riffle match gallery.npy probes.npy --metric hamming >/dev/full", 1, "No space left"},
    {"full-stats", MATCH "--stats /dev/full", 1, "No space left"},
    {"full-trace", MATCH "--trace /dev/full", 1, "No space left"},
    {"no-room-to-spill", "TMPDIR=none/such " MATCH "--threshold 256 --host-memory 256K", 1, "set TMPDIR"},
    {"rows-without-records", MATCH "--update-rows rows.txt", 2, "give both"},
    {"update-count", "echo 1 >rows.txt; " MATCH "--update-rows rows.txt --update-records probes.npy", 2, "as many"},
    {"update-rows-not-text", MATCH "--update-rows probes.npy --update-records probes.npy", 2, "takes text"},
    {"update-past-end", "seq 9990 10009 >rows.txt; " MATCH "--update-rows rows.txt --update-records probes.npy", 2,
     "names row 10000"},
};

static void assert_nothing_damaged(void) {
  g_autoptr(Outcome) files = harness_shell("cat out.tsv; sha256sum --quiet -c sums; ls -A | grep -E '^\\.|out.tsv.'");
  g_assert_cmpstr(files->out, ==, "earlier\n");
}

static void test_failure(gconstpointer data) {
  const Failure *failure = data;
  g_autoptr(Outcome) outcome = harness_shell("%s", failure->line);
  assert_outcome(outcome, failure->status, failure->message);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(outcome->err), "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), <=, 2);
  assert_nothing_damaged();
}

/* Runs `action` once the search has started to write its results, and so is past placing. */
static Outcome *interrupt(const char *action) {
  return harness_shell(
      "cp gallery.npy live.npy; rm -f pipe.tsv trace.json; mkfifo pipe.tsv; set -m; "
      "riffle match live.npy probes.npy --metric hamming --repeat 1000000000 --transfer staged -k 5000 "
      "-o pipe.tsv --stats out.tsv --trace trace.json & exec 3<pipe.tsv; head -c 1 <&3; %s; "
      "cat <&3 >/dev/null; wait $!",
      action);
}

static void assert_trace_kept(void) {
  g_autofree char *trace = harness_dup_contents("trace.json");
  assert_contains(trace, "clEnqueueNDRangeKernel");
  g_assert_true(g_str_has_suffix(trace, "]\n"));
  assert_nothing_damaged();
}

static void test_signals(void) {
  g_autoptr(Outcome) interrupted = interrupt("kill -INT $!");
  assert_outcome(interrupted, 130, "interrupted");
  assert_trace_kept();
  g_autoptr(Outcome) terminated = interrupt("kill -TERM $!");
  assert_outcome(terminated, 143, "interrupted");
  assert_trace_kept();
}

static void test_gallery_cut_in_mid_run(void) {
  g_autoptr(Outcome) outcome = interrupt("truncate -s 1000 live.npy");
  assert_outcome(outcome, 2, "live.npy");
  assert_trace_kept();
}

static void test_closed_pipe(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle match gallery.npy probes.npy --metric hamming -k 9000 | head -n 1; exit ${PIPESTATUS[0]}");
  g_assert_cmpint(outcome->status, ==, 141);
  g_assert_cmpstr(outcome->err, ==, "");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_autoptr(Outcome) made =
      harness_shell("riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20 && "
                    "riffle generate narrow.npy --records 5 --bits 128 && " MATCH
                    "&& echo earlier >out.tsv && sha256sum *.npy >sums");
  assert_outcome(made, 0, "");
  for (gsize i = 0; i < G_N_ELEMENTS(failures); i++) {
    g_autofree char *path = g_strconcat("/failures/", failures[i].name, NULL);
    g_test_add_data_func(path, &failures[i], test_failure);
  }
  g_test_add_func("/failures/signals", test_signals);
  g_test_add_func("/failures/gallery-cut-in-mid-run", test_gallery_cut_in_mid_run);
  g_test_add_func("/failures/closed-pipe", test_closed_pipe);
  return harness_run();
}
