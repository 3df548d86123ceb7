/* What each kind of operation is taken to read and write. */
#include "diagnose/dataflow.h"

#include "made-up-run.h"

#define READS ARGUMENT_MAY_READ
#define WRITES ARGUMENT_MAY_WRITE

typedef struct {
  const char *name;
  Step step;
  gboolean conflicts; /* with a kernel that reads bytes 100 to 199 of buffer 1, and writes buffer 2 */
} ConflictCase;

static const ConflictCase conflict_cases[] = {
    {"write over its input", {ACTIVITY_WRITE, .buffer = 1, .offset = 199, .bytes = 10}, TRUE},
    {"write before its input", {ACTIVITY_WRITE, .buffer = 1, .bytes = 100}, FALSE},
    {"write after its input", {ACTIVITY_WRITE, .buffer = 1, .offset = 200, .bytes = 10}, FALSE},
    {"rectangle that starts before it", {ACTIVITY_WRITE, .buffer = 1, .bytes = 20, .row_bytes = 10}, TRUE},
    {"read of its input", {ACTIVITY_READ, .buffer = 1, .bytes = 300}, FALSE},
    {"read of its output", {ACTIVITY_READ, .buffer = 2, .bytes = 1}, TRUE},
    {"write to another buffer", {ACTIVITY_WRITE, .buffer = 3, .bytes = 300}, FALSE},
    {"write to an unknown buffer", {ACTIVITY_WRITE, .bytes = 300}, TRUE},
    {"copy from its input", {ACTIVITY_COPY, .buffer = 3, .other_buffer = 1, .bytes = 300}, FALSE},
    {"copy from its output", {ACTIVITY_COPY, .buffer = 3, .other_buffer = 2, .bytes = 1}, TRUE},
    {"download into its input",
     {ACTIVITY_COPY, .traffic = TRAFFIC_DOWNLOAD, .buffer = 3, .other_buffer = 1, .bytes = 1},
     TRUE},
    {"fill of its input", {ACTIVITY_OTHER, .name = "clEnqueueFillBuffer", .buffer = 1, .bytes = 101}, TRUE},
    {"fill beside it", {ACTIVITY_OTHER, .name = "clEnqueueFillBuffer", .buffer = 1, .bytes = 100}, FALSE},
    {"map to read its input", {ACTIVITY_MAP, .buffer = 1, .bytes = 300, .flags = TRACE_MAP_READ}, FALSE},
    {"map to write its input", {ACTIVITY_MAP, .buffer = 1, .bytes = 300, .flags = TRACE_MAP_WRITE}, TRUE},
    {"marker", {ACTIVITY_OTHER, .name = "clEnqueueMarkerWithWaitList"}, FALSE},
    {"command buffer", {ACTIVITY_OTHER, .name = "clEnqueueCommandBufferKHR"}, TRUE},
    {"kernel without a launch", {ACTIVITY_KERNEL}, TRUE},
};

static void test_conflicts(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_set_details(&made_up, (TraceFacts){0});
  guint32 launch = MADE_UP_LAUNCH(&made_up, {1, 100, 100, READS}, {2, 0, 50, WRITES});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = launch});
  for (gsize i = 0; i < G_N_ELEMENTS(conflict_cases); i++)
    made_up_enqueue(&made_up, conflict_cases[i].step);
  g_autoptr(OperationTable) table = operation_table_new(made_up.trace);
  for (guint i = 0; i < G_N_ELEMENTS(conflict_cases); i++) {
    g_test_message("%s", conflict_cases[i].name);
    g_assert_cmpint(dataflow_may_conflict(table, table_get_operation(table, 0), table_get_operation(table, i + 1)), ==,
                    conflict_cases[i].conflicts);
  }
}

static void test_reaching_the_host(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_set_details(&made_up, (TraceFacts){0});
  guint64 wrapped = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_USE_HOST, 64});
  guint64 plain = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, 64});
  guint32 to_host = MADE_UP_LAUNCH(&made_up, {plain, 0, 64, READS}, {wrapped, 0, 64, WRITES});
  guint32 from_host = MADE_UP_LAUNCH(&made_up, {wrapped, 0, 64, READS}, {plain, 0, 64, WRITES});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = to_host});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = from_host});
  made_up_enqueue(&made_up, (Step){ACTIVITY_READ, .buffer = plain, .bytes = 64, .address = 1000});
  made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, .buffer = plain, .bytes = 64, .address = 1063});
  made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, .buffer = plain, .bytes = 64, .address = 1064});
  g_autoptr(OperationTable) table = operation_table_new(made_up.trace);
  const Operation *commands = table_get_operation(table, 2);
  g_assert_true(dataflow_may_reach_host(table, &commands[0]));
  g_assert_false(dataflow_may_reach_host(table, &commands[1]));
  g_assert_true(dataflow_may_reach_host(table, &commands[2]));
  g_assert_false(dataflow_may_reach_host(table, &commands[3]));
  g_assert_true(dataflow_feeds_back(&commands[2], &commands[3]));
  g_assert_false(dataflow_feeds_back(&commands[2], &commands[4]));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/dataflow/conflicts", test_conflicts);
  g_test_add_func("/diagnose/dataflow/reaching-the-host", test_reaching_the_host);
  return harness_run();
}
