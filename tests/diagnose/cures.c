/* Which findings a cure covers, how much of each, and the command that the report gives. */
#include "diagnose/report.h"
#include "made-up-run.h"
#include "support/json.h"

#define COPY_HOST_PTR (1 << 5)
#define UNORDERED_QUEUE 2
#define ROUNDS 20
#define WRITES 100

static MadeUpRun start(gboolean shares_host_memory) {
  MadeUpRun made_up = made_up_start(shares_host_memory);
  made_up_set_details(&made_up, (TraceFacts){0});
  trace_append(made_up.trace, &(TraceRecord){.kind = RECORD_QUEUE,
                                             .queue = UNORDERED_QUEUE + 1,
                                             .name = "Queue",
                                             .flags = TRACE_QUEUE_OUT_OF_ORDER});
  return made_up;
}

/* Checks that the rule is found, and that `cure` covers that share of its loss. With a share of 0 no cure is named. */
static void assert_covered(const MadeUpRun *made_up, const char *rule, const char *cure, double share) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const Finding *finding = diagnosis_get_finding(diagnosis, i);
    if (!g_str_equal(finding->rule, rule))
      continue;
    g_assert_cmpstr(finding->cure ? finding->cure->name : NULL, ==, share > 0 ? cure : NULL);
    g_assert_cmpfloat_with_epsilon(finding->seconds_covered / finding->seconds_lost, share, 0.011);
    return;
  }
  assert_findings(diagnosis, rule);
}

static guint64 allocate(MadeUpRun *made_up, Memory memory, guint64 bytes) {
  return made_up_call(made_up, (Step){ACTIVITY_ALLOCATE, memory, bytes, .name = "clCreateBuffer"});
}

/* At a fifth of the link's rate. */
static void move_heap(MadeUpRun *made_up, Step step, guint rounds) {
  step.memory = MEMORY_HEAP;
  step.address = 4096;
  step.blocking = TRUE;
  step.run = (gint64)step.bytes / 2000;
  for (guint i = 0; i < rounds; i++)
    made_up_enqueue(made_up, step);
}

static void test_stage(void) {
  static const struct {
    Step step;
    Memory buffer;
    double share;
  } cases[] = {
      {{ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueWriteBuffer"}, MEMORY_DEVICE, 1},
      {{ACTIVITY_READ, .bytes = 32 * MIB, .name = "clEnqueueReadBufferRect"}, MEMORY_DEVICE, 1},
      {{ACTIVITY_READ, .bytes = 32 * MIB, .name = "clEnqueueReadImage"}, MEMORY_DEVICE, 1},
      /* The first 15 pass before enough has moved. */
      {{ACTIVITY_WRITE, .bytes = 2 * MIB, .name = "clEnqueueWriteBuffer"}, MEMORY_DEVICE, 45.0 / 60},
      {{ACTIVITY_WRITE, .bytes = 2 * MIB - 1, .name = "clEnqueueWriteBuffer"}, MEMORY_DEVICE, 0},
      {{ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueWriteBuffer"}, MEMORY_ALLOC_HOST, 0},
      {{ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueWriteBuffer"}, MEMORY_USE_HOST, 0},
      {{ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueSVMMemcpy"}, MEMORY_SVM, 0},
      {{ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueWriteBuffer", .queue = UNORDERED_QUEUE}, MEMORY_DEVICE, 0},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    Step step = cases[i].step;
    step.buffer = allocate(&made_up, cases[i].buffer, step.bytes);
    move_heap(&made_up, step, 60);
    assert_covered(&made_up, "pageable-transfer", "stage", cases[i].share);
  }
}

static void test_too_little_is_not_staged(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  move_heap(&made_up, (Step){ACTIVITY_WRITE, .bytes = 2 * MIB, .name = "clEnqueueWriteBuffer"}, 16);
  assert_covered(&made_up, "pageable-transfer", "stage", 0);
}

static void test_uploads_at_creation_are_staged(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  for (guint i = 0; i < ROUNDS; i++) {
    guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, 32 * MIB, .flags = COPY_HOST_PTR,
                                                   .name = "clCreateBuffer", .call = 16000});
    guint32 launch = MADE_UP_LAUNCH(&made_up, {.buffer = buffer});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = launch, .run = 100});
    made_up_finish(&made_up, 0, 0);
  }
  assert_covered(&made_up, "pageable-transfer", "stage", 1);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    if (diagnosis_get_finding(diagnosis, i)->cure)
      assert_contains(diagnosis_get_finding(diagnosis, i)->remedy, "in place of CL_MEM_COPY_HOST_PTR");
  }
}

static void test_own_runs_have_no_cure(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  move_heap(&made_up, (Step){ACTIVITY_WRITE, .bytes = 32 * MIB, .name = "clEnqueueWriteBuffer"}, ROUNDS);
  made_up_phase(&made_up, "search", 0);
  assert_covered(&made_up, "pageable-transfer", "stage", 0);
}

/* Each buffer is `growth` bytes larger than the last. */
static void churn(MadeUpRun *made_up, Step allocation, guint64 growth) {
  allocation.activity = ACTIVITY_ALLOCATE;
  allocation.call = 1000;
  made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .run = 100, .blocking = TRUE});
  for (guint i = 0; i < ROUNDS; i++, allocation.bytes += growth) {
    guint64 buffer = made_up_call(made_up, allocation);
    made_up_call(made_up, (Step){ACTIVITY_RELEASE, allocation.memory, allocation.bytes, buffer});
    made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .run = 100, .blocking = TRUE});
  }
}

static void test_pool(void) {
  static const struct {
    Step allocation;
    guint64 growth;
    gboolean is_shared, is_covered;
  } cases[] = {
      {{.memory = MEMORY_DEVICE, .bytes = 256 * KIB, .name = "clCreateBuffer"}, .is_covered = TRUE},
      {{.memory = MEMORY_DEVICE, .bytes = 255 * KIB, .name = "clCreateBuffer"}},
      {{.memory = MEMORY_DEVICE, .bytes = 32 * MIB, .name = "clCreateBuffer"}, .is_shared = TRUE, .is_covered = TRUE},
      {{.memory = MEMORY_DEVICE, .bytes = 31 * MIB, .name = "clCreateBuffer"}, .is_shared = TRUE},
      {{.memory = MEMORY_DEVICE, .bytes = MIB, .name = "clCreateBuffer"}, .growth = 4},
      {{.memory = MEMORY_ALLOC_HOST, .bytes = MIB, .name = "clCreateBuffer"}},
      {{.memory = MEMORY_USE_HOST, .bytes = MIB, .name = "clCreateBuffer"}},
      {{.memory = MEMORY_DEVICE, .bytes = MIB, .name = "clCreateImage"}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(MadeUpRun) made_up = start(cases[i].is_shared);
    churn(&made_up, cases[i].allocation, cases[i].growth);
    assert_covered(&made_up, "buffer-churn", "pool", cases[i].is_covered ? (ROUNDS - 1.0) / ROUNDS : 0);
  }
}

static void test_batch(void) {
  static const struct {
    Step step;
    guint run_length; /* between two kernels */
    gboolean has_wait_list;
    double share;
  } cases[] = {
      {{ACTIVITY_WRITE, .bytes = 4096, .name = "clEnqueueWriteBuffer"}, WRITES, .share = 0.84},
      {{ACTIVITY_WRITE, .bytes = 256, .name = "clEnqueueWriteBuffer"}, 20, .share = 0.2},
      {{ACTIVITY_WRITE, .bytes = 256, .name = "clEnqueueWriteBuffer"}, 16},
      {{ACTIVITY_WRITE, .bytes = 4097, .name = "clEnqueueWriteBuffer"}, WRITES},
      {{ACTIVITY_WRITE, .bytes = 256, .name = "clEnqueueWriteBuffer"}, WRITES, .has_wait_list = TRUE},
      {{ACTIVITY_WRITE, .bytes = 256, .name = "clEnqueueWriteBuffer", .queue = UNORDERED_QUEUE}, WRITES},
      {{ACTIVITY_WRITE, .bytes = 256, .name = "clEnqueueWriteBufferRect"}, WRITES},
      {{ACTIVITY_READ, .bytes = 256, .name = "clEnqueueReadBuffer"}, WRITES},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    Step step = cases[i].step;
    step.run = 10;
    for (guint j = 0; j < WRITES; j++) {
      if (j % cases[i].run_length == 0) {
        guint64 kernel = made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .queue = step.queue, .run = 30});
        step.after = cases[i].has_wait_list ? kernel : 0;
      }
      made_up_enqueue(&made_up, step);
    }
    made_up_finish(&made_up, step.queue, 0);
    assert_covered(&made_up, "small-transfers", "batch", cases[i].share);
  }
}

/* A batched write returns at once, but clFinish sends the batch. */
static void test_batch_covers_only_the_waits_within_writes(void) {
  for (gboolean blocks = FALSE; blocks <= TRUE; blocks++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    guint64 buffer = allocate(&made_up, MEMORY_DEVICE, MIB);
    for (guint i = 0; i < WRITES; i++) {
      made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, 256, buffer, .offset = (guint64)i * 256,
                                       .name = "clEnqueueWriteBuffer", .blocking = blocks, .delay = 20, .run = 10});
      if (!blocks)
        made_up_finish(&made_up, 0, 0);
    }
    assert_covered(&made_up, "sync-per-command", "batch", blocks ? 0.84 : 0);
    assert_covered(&made_up, "small-transfers", "batch", blocks ? 0.84 : 0);
  }
}

static void rebuild(MadeUpRun *made_up, const char *creation, const char *build) {
  for (guint i = 0; i < ROUNDS; i++) {
    made_up_call(made_up, (Step){ACTIVITY_SETUP, .name = creation});
    made_up_call(made_up, (Step){ACTIVITY_BUILD, .name = build, .content = 7, .call = 10000});
    made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .run = 100, .blocking = TRUE});
  }
}

static void test_builds(void) {
  static const struct {
    const char *creation, *build;
    double share;
  } cases[] = {{"clCreateProgramWithSource", "clBuildProgram", 1},
               {"clCreateProgramWithSource", "clCompileProgram", 0},
               {"clCreateProgramWithBinary", "clBuildProgram", 0},
               {"clCreateProgramWithIL", "clBuildProgram", 0}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    rebuild(&made_up, cases[i].creation, cases[i].build);
    assert_covered(&made_up, "repeated-build", "builds", cases[i].share);
  }
}

static json_object *dup_json_report(const MadeUpRun *made_up) {
  made_up_save(made_up, "trace.json");
  g_autoptr(Outcome) outcome = harness_shell("riffle diagnose --json trace.json");
  assert_outcome(outcome, 0, "");
  return json_tokener_parse(outcome->out);
}

static json_object *member_at(json_object *document, const char *pointer) {
  json_object *member = NULL;
  g_assert_cmpint(json_pointer_get(document, pointer, &member), ==, 0);
  return member;
}

static void test_one_command_covers_all(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  rebuild(&made_up, "clCreateProgramWithSource", "clBuildProgram");
  move_heap(&made_up, (Step){ACTIVITY_READ, .bytes = 32 * MIB, .name = "clEnqueueReadBuffer"}, ROUNDS);
  json_object *report = dup_json_report(&made_up);
  g_assert_cmpstr(json_object_get_string(member_at(report, "/findings/0/cure")), ==, "stage");
  g_assert_cmpstr(json_object_get_string(member_at(report, "/findings/1/cure")), ==, "builds");
  g_assert_cmpstr(json_object_get_string(member_at(report, "/cure/command")), ==, "riffle cure -- made-up");
  double left = json_object_get_double(member_at(report, "/seconds")) -
                json_object_get_double(member_at(report, "/findings/0/seconds_covered")) -
                json_object_get_double(member_at(report, "/findings/1/seconds_covered"));
  g_assert_cmpfloat_with_epsilon(json_object_get_double(member_at(report, "/cure/predicted_seconds")), left, 1e-6);
  json_object_put(report);

  g_autoptr(Outcome) text = harness_shell("riffle diagnose trace.json");
  assert_contains(text->out, "\n   Cure      builds covers 190 ms of this.");
  assert_contains(text->out, duration_text(left).text);
  assert_contains(text->out, "  riffle cure -- made-up\n");
}

static void test_no_command_without_a_cure(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  rebuild(&made_up, "clCreateProgramWithBinary", "clBuildProgram");
  json_object *report = dup_json_report(&made_up);
  g_assert_null(member_at(report, "/findings/0/cure"));
  g_assert_null(member_at(report, "/cure"));
  json_object_put(report);
  g_autoptr(Outcome) text = harness_shell("riffle diagnose trace.json | grep -i cure");
  g_assert_cmpstr(text->out, ==, "");
}

static void test_the_name_stays_one_word(void) {
  static const char *const cases[][2] = {{"python3.11", "python3.11"},
                                         {"it's $(x); y", "'it'\\''s $(x); y'"},
                                         {"two\nlines", "PROGRAM"},
                                         {"\033[2J", "PROGRAM"},
                                         {"", "PROGRAM"},
                                         {NULL, "PROGRAM"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *command = diagnosis_dup_cure_command(&(Diagnosis){.facts.program = cases[i][0]});
    g_autofree char *expected = g_strconcat("riffle cure -- ", cases[i][1], NULL);
    g_assert_cmpstr(command, ==, expected);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/cures/stage", test_stage);
  g_test_add_func("/diagnose/cures/too-little-is-not-staged", test_too_little_is_not_staged);
  g_test_add_func("/diagnose/cures/uploads-at-creation", test_uploads_at_creation_are_staged);
  g_test_add_func("/diagnose/cures/own-runs", test_own_runs_have_no_cure);
  g_test_add_func("/diagnose/cures/pool", test_pool);
  g_test_add_func("/diagnose/cures/batch", test_batch);
  g_test_add_func("/diagnose/cures/batch-and-waits", test_batch_covers_only_the_waits_within_writes);
  g_test_add_func("/diagnose/cures/builds", test_builds);
  g_test_add_func("/diagnose/cures/one-command-covers-all", test_one_command_covers_all);
  g_test_add_func("/diagnose/cures/no-command-without-a-cure", test_no_command_without_a_cure);
  g_test_add_func("/diagnose/cures/the-name-stays-one-word", test_the_name_stays_one_word);
  return harness_run();
}
