/* Diagnoses of a chosen range, and with a chosen threshold. */
#include "made-up-run.h"

#define MILLISECOND ((gint64)1000000)

/* Ten unmaps copy for 10 ms each, and then a kernel runs for 4 s. */
static OperationTable *table_of_two_phases(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 10; i++)
    made_up_enqueue(&made_up, (Step){ACTIVITY_UNMAP, MEMORY_DEVICE, 100000000, .run = 10000, .blocking = TRUE});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .run = 4000000, .blocking = TRUE});
  return operation_table_new(made_up.trace);
}

static void test_again_and_again(void) {
  g_autoptr(OperationTable) table = table_of_two_phases();
  for (int i = 0; i < 2; i++) {
    g_autoptr(Diagnosis) whole = diagnosis_new(table, NULL);
    assert_findings(whole, "");
    g_assert_cmpint(whole->verdict, ==, VERDICT_KERNEL);

    DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
    options.to = 55 * MILLISECOND;
    g_autoptr(Diagnosis) start = diagnosis_new(table, &options);
    assert_findings(start, "hidden-copy");
    assert_lost(start, 0, 55000);
    g_assert_cmpint(start->verdict, ==, VERDICT_LINK);

    options.from = 5000 * MILLISECOND;
    options.to = G_MAXINT64;
    g_autoptr(Diagnosis) beyond = diagnosis_new(table, &options);
    g_assert_cmpstr(beyond->no_verdict, ==, "no command ran");
  }
}

static void test_threshold(void) {
  g_autoptr(OperationTable) table = table_of_two_phases();
  DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
  options.min_share_lost = 0.02;
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, &options);
  assert_findings(diagnosis, "hidden-copy");
  assert_lost(diagnosis, 0, 100000);
}

/* A hundred uploads are enqueued within 0.1 ms, and then run for 1 ms each. */
static void test_queued_commands(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 100; i++)
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_ALLOC_HOST, 10000000, .call = 1, .run = 1000});
  made_up_finish(&made_up, 0, 0);
  g_autoptr(OperationTable) table = operation_table_new(made_up.trace);
  for (gint64 from = 0; from <= 50 * MILLISECOND; from += 50 * MILLISECOND) {
    DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
    options.from = from + MILLISECOND / 100;
    options.to = from + 10 * MILLISECOND;
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, &options);
    g_assert_cmpuint(diagnosis->commands, ==, 10);
    g_assert_cmpfloat(diagnosis->figures.of[FIGURE_COMMANDS], ==, 10);
    g_assert_cmpuint(diagnosis->transfers[TRAFFIC_UPLOAD][MEMORY_ALLOC_HOST].count, ==, 10);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/ranges/again-and-again", test_again_and_again);
  g_test_add_func("/ranges/threshold", test_threshold);
  g_test_add_func("/ranges/queued-commands", test_queued_commands);
  return g_test_run();
}
