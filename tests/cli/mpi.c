/* Any number of ranks gives what one process gives. */
#include "harness.h"
#include "support/json.h"

#include <string.h>

/* All on this machine, through shared memory. hwloc would try other tests' displays. Open MPI leaks from modules that
 * it has unloaded, which no suppression can name. */
#define MPIRUN                                                                                                         \
  "HWLOC_COMPONENTS=-gl ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "                                                    \
  "timeout 120 mpirun -q --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
#define FILES "gallery.npy probes.npy --metric hamming "

static void assert_same(int ranks, const char *arguments) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle match %s >one.txt && " MPIRUN
                    "-n %d riffle-mpi match %s >many.txt && cmp one.txt many.txt && wc -l <one.txt",
                    arguments, ranks, arguments);
  assert_outcome(outcome, 0, "");
  g_assert_cmpint(g_ascii_strtoll(outcome->out, NULL, 10), >, 1);
}

static void test_same_results(void) {
  assert_same(1, FILES);
  assert_same(2, FILES "--threshold 256 --host-memory 1M");
  assert_same(5, FILES "-k 3000 --transfer pinned --chunk 10K --repeat 2");
  assert_same(2, "gallery.npy probes.npy --metric tanimoto -k 7");
  assert_same(5, "gallery.npy --self --metric hamming --limit 700 --threshold 105");
  assert_same(2, FILES "--update-rows rows.txt --update-records probes.npy");
}

/* The second rank's only record is too far to score, which matters only where it is among the best of all. */
static void test_float64(void) {
  harness_write("far.csv", "0.5,5411932.171\n0.5,5411932.174\n0.5,1e200\n", -1);
  harness_write("near.csv", "0.5,5411932.173\n", -1);
  assert_same(2, "far.csv near.csv -k 2");
  g_autoptr(Outcome) outcome = harness_shell(MPIRUN "-n 2 riffle-mpi match far.csv near.csv -k 3");
  g_assert_nonnull(strstr(outcome->err, "record 2 overflows float64"));
}

static void test_ties_across_shares(void) {
  assert_same(5, "probes.npy probes.npy probes.npy probes.npy --probes probes.npy --metric hamming -k 6");
  assert_same(2, "probes.npy probes.npy probes.npy --self --metric hamming -k 1");
}

static void test_fewer_records_than_ranks(void) {
  assert_same(5, FILES "--limit 3");
}

static void test_stats_and_trace(void) {
  g_autoptr(Outcome) run =
      harness_shell(MPIRUN "-n 2 riffle-mpi match " FILES "--transfer staged --chunk 32000 --stats stats.json "
                           "--trace trace.json -o out.npy && riffle diagnose trace.json >/dev/null");
  assert_outcome(run, 0, "200 matches for 20 probes in 10,000 records");
  g_autoptr(json_object) stats = json_object_from_file("stats.json");
  json_object *pass = json_object_array_get_idx(json_object_object_get(stats, "passes"), 0);
  g_assert_cmpuint(json_object_array_length(json_object_object_get(stats, "devices")), ==, 2);
  g_assert_cmpint(json_object_get_int(json_object_object_get(stats, "chunks")), ==, 10);
  g_assert_cmpint(json_object_get_int(json_object_object_get(pass, "uploaded_bytes")), ==, 320000);
  g_autoptr(Outcome) writes = harness_shell("grep '\"command\"' trace.json | grep WriteBuffer | grep '\"chunk\"' | "
                                            "grep -o '\"pid\":[0-9]*' | sort | uniq -c | awk '{ print $1 }'; "
                                            "grep -o 'rank [0-9]' trace.json | sort -u");
  g_assert_cmpstr(writes->out, ==, "5\n5\nrank 0\nrank 1\n");
}

/* No rank may be in MPI_Finalize when another aborts, which can crash mpirun. */
static void test_failure_on_one_rank(void) {
  g_autoptr(Outcome) outcome = harness_shell(
      "mkdir -p none; echo earlier >out.tsv; match=(\"$RIFFLE_MPI_SPIED\" match " FILES "-o out.tsv); " MPIRUN
      "-n 2 \"${match[@]}\" : -n 1 env OCL_ICD_VENDORS=none \"${match[@]}\"; status=$?; cat out.tsv; exit $status");
  g_assert_true(g_file_test("called-abort", G_FILE_TEST_EXISTS));
  g_assert_false(g_file_test("called-finalize", G_FILE_TEST_EXISTS));
  assert_outcome(outcome, 1, "riffle: rank 2: no OpenCL platform");
  g_assert_cmpstr(outcome->out, ==, "earlier\n");
}

/* Only rank 0 is given standard input. */
static void test_ranks_read_otherwise(void) {
  g_autoptr(Outcome) outcome = harness_shell("printf '%%s\\n' 00ff00ff00ff00fe 00ff00ff00ff00ff >h.txt; " MPIRUN
                                             "-n 2 riffle-mpi match h.txt - <h.txt");
  assert_outcome(outcome, 2, "rank 1 read 2 records and 0 probes, but rank 0 read 2 and 2");
  g_assert_cmpstr(outcome->out, ==, "");
}

static void test_failure_on_all(void) {
  g_autoptr(Outcome) outcome = harness_shell(MPIRUN "-n 3 riffle-mpi match gone.npy probes.npy");
  assert_outcome(outcome, 2, "gone.npy");
  g_assert_true(strstr(outcome->err, "riffle: ") == g_strrstr(outcome->err, "riffle: "));
  g_assert_cmpstr(outcome->out, ==, "");
}

/* Rank 1 is stopped, so rank 0 comes to wait for a message that never arrives. */
static void test_a_signal_ends_the_wait_for_a_rank(void) {
  harness_write("rank.sh",
                "echo $$ >pid$1; exec riffle-mpi match " FILES "--repeat 1000000 -o lost/out.tsv --trace lost/t.json",
                -1);
  g_autoptr(Outcome) outcome = harness_shell(
      "mkdir lost; " MPIRUN "-n 1 sh rank.sh 0 : -n 1 sh rank.sh 1 & "
      "until [[ -s pid0 && $(ls -l /proc/$(<pid0)/fd) == *lost/* ]] || ! kill -0 $!; do sleep 0.05; done; "
      "kill -STOP $(<pid1); sleep 1; kill $(<pid0); wait $!; status=$?; ls -A lost; exit $status");
  assert_outcome(outcome, 143, "interrupted");
  g_assert_cmpstr(outcome->out, ==, "t.json\n");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_autoptr(Outcome) made = harness_shell(
      "riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20 && seq 4990 5009 >rows.txt");
  assert_outcome(made, 0, "");
  g_test_add_func("/mpi/same-results", test_same_results);
  g_test_add_func("/mpi/float64", test_float64);
  g_test_add_func("/mpi/ties-across-shares", test_ties_across_shares);
  g_test_add_func("/mpi/fewer-records-than-ranks", test_fewer_records_than_ranks);
  g_test_add_func("/mpi/stats-and-trace", test_stats_and_trace);
  g_test_add_func("/mpi/failure-on-one-rank", test_failure_on_one_rank);
  g_test_add_func("/mpi/ranks-read-otherwise", test_ranks_read_otherwise);
  g_test_add_func("/mpi/failure-on-all", test_failure_on_all);
  g_test_add_func("/mpi/a-signal-ends-the-wait-for-a-rank", test_a_signal_ends_the_wait_for_a_rank);
  return harness_run();
}
