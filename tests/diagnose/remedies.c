/* Under each driver's pose, a remedy about memory must lead to a run that draws no other such remedy. */
#include "diagnose/diagnosis.h"
#include "harness.h"

#include <string.h>

typedef struct {
  const char *settings, *facts;
} Pose;

static const Pose apu = {"pose=apu,link=40M", "device-maps-copy"};
static const Pose rusticl = {"pose=rusticl,link=40M", "device-maps-copy,alloc-host-maps-copy"};
static const Pose rocm = {"pose=rocm,link=200M,pageable=20M", ""};
static const Pose arc = {"pose=arc,link=200M,pageable=20M", ""};
static const Pose rusticl_card = {"pose=rusticl-card,link=200M,pageable=20M", "pinning-gains-nothing"};

/* The command writes trace.json. It is read without the facts in the environment, so the trace must carry them. */
static Diagnosis *diagnose(const Pose *pose, const char *command) {
  g_autoptr(Outcome) outcome =
      harness_shell("OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=%s RIFFLE_MEMORY_FACTS=%s %s",
                    pose->settings, pose->facts, command);
  assert_outcome(outcome, 0, "");
  g_autoptr(GError) error = NULL;
  g_autoptr(OperationTable) table = operation_table_read("trace.json", NULL, NULL, &error);
  g_assert_no_error(error);
  DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
  options.min_share_lost = 0;
  return diagnosis_new(table, &options);
}

static Diagnosis *diagnose_program(const Pose *pose, const char *program) {
  g_autofree char *command =
      g_strdup_printf("riffle trace -o trace.json -- \"$RIFFLE_FAULT_PROGRAM\" %s 1M 6 0", program);
  return diagnose(pose, command);
}

static const Finding *find_about_memory(const Diagnosis *diagnosis) {
  static const char *const rules[] = {"copy-on-shared-memory", "hidden-copy", "map-readback", "pageable-transfer",
                                      NULL};
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    if (g_strv_contains(rules, diagnosis_get_finding(diagnosis, i)->rule))
      return diagnosis_get_finding(diagnosis, i);
  }
  return NULL;
}

static const char *remedy_about_memory(const Diagnosis *diagnosis) {
  const Finding *finding = find_about_memory(diagnosis);
  return finding ? finding->remedy : "";
}

static void test_shared_memory(gconstpointer pose) {
  g_autoptr(Diagnosis) writing = diagnose_program(pose, "copy-on-shared-memory faulty");
  assert_contains(remedy_about_memory(writing), "CL_MEM_USE_HOST_PTR");
  g_assert_cmpint(strstr(remedy_about_memory(writing), "CL_MEM_ALLOC_HOST_PTR") != NULL, ==, pose == &apu);
  g_autoptr(Diagnosis) wrapping = diagnose_program(pose, "copy-on-shared-memory cured");
  g_assert_cmpstr(remedy_about_memory(wrapping), ==, "");

  /* This program maps an ALLOC_HOST_PTR buffer. */
  g_autoptr(Diagnosis) mapping = diagnose_program(pose, "hidden-copy faulty");
  if (pose == &apu)
    g_assert_cmpstr(remedy_about_memory(mapping), ==, "");
  else
    assert_contains(remedy_about_memory(mapping), "Create it with CL_MEM_USE_HOST_PTR");
}

static void test_nothing_direct(void) {
  const Pose pose = {"pose=rusticl,link=40M,unmap_copy=1", "device-maps-copy,alloc-host-maps-copy,use-host-maps-copy"};
  g_autoptr(Diagnosis) writing = diagnose_program(&pose, "copy-on-shared-memory faulty");
  g_assert_cmpstr(remedy_about_memory(writing), ==, "");
}

static void test_card(gconstpointer pose) {
  g_autoptr(Diagnosis) heap = diagnose_program(pose, "pageable-transfer faulty");
  g_assert_cmpint(strstr(remedy_about_memory(heap), "CL_MEM_ALLOC_HOST_PTR") != NULL, ==, pose != &rusticl_card);
  g_autoptr(Diagnosis) pinned = diagnose_program(pose, "pageable-transfer cured");
  g_assert_cmpstr(remedy_about_memory(pinned), ==, "");
}

static Diagnosis *diagnose_match(const Pose *pose, const char *transfer) {
  g_autofree char *command = g_strdup_printf(
      "riffle match gallery.npy probe.npy --metric hamming --chunk 1M --trace trace.json --transfer %s", transfer);
  return diagnose(pose, command);
}

static void test_match(gconstpointer pose) {
  g_autoptr(Outcome) made =
      harness_shell("riffle generate gallery.npy --records 128K --probes probe.npy --probe-count 1");
  assert_outcome(made, 0, "");
  const char *const copying[] = {"staged", "map"};
  for (gsize i = 0; i < G_N_ELEMENTS(copying); i++) {
    g_autoptr(Diagnosis) diagnosis = diagnose_match(pose, copying[i]);
    const Finding *finding = find_about_memory(diagnosis);
    g_assert_true(finding && finding->option_count > 0);
    g_assert_cmpstr(finding->options[0].value, ==, "map-host-ptr");
  }
  g_autoptr(Diagnosis) followed = diagnose_match(pose, "map-host-ptr");
  g_assert_cmpstr(remedy_about_memory(followed), ==, "");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_data_func("/remedies/shared-memory/apu", &apu, test_shared_memory);
  g_test_add_data_func("/remedies/shared-memory/rusticl", &rusticl, test_shared_memory);
  g_test_add_func("/remedies/nothing-direct", test_nothing_direct);
  g_test_add_data_func("/remedies/card/rocm", &rocm, test_card);
  g_test_add_data_func("/remedies/card/arc", &arc, test_card);
  g_test_add_data_func("/remedies/card/rusticl", &rusticl_card, test_card);
  g_test_add_data_func("/remedies/match/apu", &apu, test_match);
  g_test_add_data_func("/remedies/match/rusticl", &rusticl, test_match);
  return harness_run();
}
