/* The rules about maps, and the faults of correctness, on made-up runs. */
#include "made-up-run.h"

#define BYTES (16 * MIB)
#define ROUNDS 10

static guint64 allocate(MadeUpRun *made_up, Memory memory, guint64 address) {
  return made_up_call(made_up,
                      (Step){ACTIVITY_ALLOCATE, memory, BYTES, .buffer = made_up->ends->len, .address = address});
}

/* `map` gives the buffer and flags; `unmap` only times. */
static void map_and_unmap(MadeUpRun *made_up, Step map, Step unmap) {
  map.activity = ACTIVITY_MAP;
  map.bytes = map.bytes ? map.bytes : BYTES;
  map.blocking = TRUE;
  made_up_enqueue(made_up, map);
  made_up_enqueue(made_up,
                  (Step){ACTIVITY_UNMAP, map.memory, map.bytes, map.buffer, map.flags, .call = unmap.call,
                         .delay = unmap.delay, .run = unmap.run, .hidden = unmap.hidden, .on_core = unmap.on_core});
  made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .run = 10});
  made_up_finish(made_up, 0, 0);
}

static void test_hidden_copy_wherever_it_hides(void) {
  const Step unmaps[] = {{.run = 1000000}, {.hidden = 1000000}, {.delay = 1000000}, {.call = 1000000}};
  for (gsize i = 0; i < G_N_ELEMENTS(unmaps); i++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    Step map = {.buffer = allocate(&made_up, MEMORY_ALLOC_HOST, 0), .flags = TRACE_MAP_WRITE};
    made_up_sample_core_wait(&made_up, 0);
    map_and_unmap(&made_up, map, unmaps[i]);
    made_up_sample_core_wait(&made_up, 0);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, "hidden-copy");
    assert_lost(diagnosis, 0, 1000000);
    g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LINK);
    assert_contains(diagnosis_get_finding(diagnosis, 0)->evidence, i == 0 ? "report 1 s of it." : "only the host's");
  }
}

/* Each unmap holds the host up for 4 ms that its event does not show. A negative wait records no samples. */
static Diagnosis *diagnose_slow_unmaps(Step unmap, gint64 core_wait) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  Step map = {
      .memory = MEMORY_ALLOC_HOST, .buffer = allocate(&made_up, MEMORY_ALLOC_HOST, 0), .flags = TRACE_MAP_INVALIDATE};
  for (int i = 0; i <= ROUNDS; i++) {
    if (core_wait >= 0 && i % 5 == 0)
      made_up_sample_core_wait(&made_up, i > 0 ? 5 * core_wait : 0);
    if (i < ROUNDS)
      map_and_unmap(&made_up, map, unmap);
  }
  return made_up_diagnose(&made_up, MADE_UP_LINK);
}

static void test_work_is_told_from_waiting_for_a_core(void) {
  const struct {
    Step unmap;
    gint64 core_wait, copying;
    const char *unchecked;
  } runs[] = {
      {.unmap = {.hidden = 4000}, .core_wait = 0, .copying = 4000},
      {.unmap = {.hidden = 4000}, .core_wait = 400, .copying = 3600},
      {.unmap = {.call = 4000, .on_core = 4000}, .core_wait = -1, .copying = 4000},
      {.unmap = {.call = 4000, .on_core = 1000}, .core_wait = 9000, .copying = 1000},
      {.unmap = {.hidden = 4000}, .core_wait = 3900, .unchecked = "threads were waiting for a core"},
      {.unmap = {.call = 4000, .on_core = 30}, .core_wait = 3970, .unchecked = "threads were waiting for a core"},
      {.unmap = {.delay = 4000}, .core_wait = -1, .unchecked = "cannot tell copying from waiting for a core"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_autoptr(Diagnosis) diagnosis = diagnose_slow_unmaps(runs[i].unmap, runs[i].core_wait);
    TransferTotal uploads = diagnosis->transfers[TRAFFIC_UPLOAD][MEMORY_ALLOC_HOST];
    assert_findings(diagnosis, runs[i].copying ? "hidden-copy" : "");
    g_assert_cmpuint(uploads.bytes, ==, runs[i].copying ? ROUNDS * BYTES : 0);
    if (runs[i].copying) {
      assert_lost(diagnosis, 0, ROUNDS * runs[i].copying);
    } else {
      assert_contains(find_unchecked(diagnosis, "hidden-copy"), runs[i].unchecked);
      g_assert_true(runs[i].core_wait >= 0 || diagnosis->no_verdict);
    }
  }
}

static void test_map_readback(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  guint64 buffer = allocate(&made_up, MEMORY_ALLOC_HOST, 0);
  /* The first map pins the buffer. */
  for (int i = 0; i <= ROUNDS; i++)
    map_and_unmap(&made_up, (Step){.buffer = buffer, .flags = TRACE_MAP_WRITE, .run = i == 0 ? 50000 : 1700},
                  (Step){.run = 1700});
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "map-readback");
  assert_lost(diagnosis, 0, ROUNDS * 1690);
  assert_contains(diagnosis_get_finding(diagnosis, 0)->remedy, "CL_MAP_WRITE_INVALIDATE_REGION");
}

static void test_one_stall_is_no_copy(void) {
  g_auto(MadeUpRun) made_up = made_up_start(TRUE);
  Step map = {.buffer = allocate(&made_up, MEMORY_ALLOC_HOST, 0), .flags = TRACE_MAP_WRITE};
  made_up_sample_core_wait(&made_up, 0);
  for (int i = 0; i < 6; i++)
    map_and_unmap(&made_up, map, (Step){.hidden = i == 3 ? 9000 : 0});
  made_up_sample_core_wait(&made_up, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
}

static void test_time_must_grow_with_size(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < ROUNDS; i++)
    map_and_unmap(&made_up, (Step){.bytes = i % 2 ? BYTES : 64, .flags = TRACE_MAP_INVALIDATE, .run = 900},
                  (Step){.run = 900});
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
}

static void test_pinning_is_setup(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  Step mapping = {ACTIVITY_MAP,    MEMORY_ALLOC_HOST, BYTES,       allocate(&made_up, MEMORY_ALLOC_HOST, 0),
                  TRACE_MAP_WRITE, .blocking = TRUE,  .run = 80000};
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 100});
  made_up_enqueue(&made_up, mapping);
  made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_ALLOC_HOST, BYTES, .blocking = TRUE, .run = 1700});
  mapping.activity = ACTIVITY_UNMAP;
  made_up_enqueue(&made_up, mapping);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
  g_assert_cmpfloat_with_epsilon(diagnosis->seconds, 0.0818, 1e-9);
}

/* A card that copies every wrapped buffer would copy an aligned one too. */
static void test_misaligned_buffer(void) {
  for (int shares = 0; shares <= 1; shares++) {
    g_auto(MadeUpRun) made_up = made_up_start(shares);
    Step map = {
        .memory = MEMORY_USE_HOST, .buffer = allocate(&made_up, MEMORY_USE_HOST, 4112), .flags = TRACE_MAP_INVALIDATE};
    for (int i = 0; i < ROUNDS; i++)
      map_and_unmap(&made_up, map, (Step){.run = 3000});
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, shares ? "misaligned-host-pointer" : "hidden-copy");
    assert_lost(diagnosis, 0, ROUNDS * 3000);
  }
}

static void test_exhaustion(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, BYTES, .blocking = TRUE, .run = 9000});
  made_up_call(&made_up, (Step){ACTIVITY_KERNEL, .status = -5});
  guint64 released = allocate(&made_up, MEMORY_DEVICE, 0);
  allocate(&made_up, MEMORY_DEVICE, 0);
  made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, BYTES, released});
  for (int i = 0; i < 3; i++)
    allocate(&made_up, MEMORY_ALLOC_HOST, 0);
  made_up_call(&made_up, (Step){ACTIVITY_MAP, MEMORY_ALLOC_HOST, BYTES, .status = -12});
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "device-memory-exhausted failed-call");
  assert_lost(diagnosis, 0, 0);
  assert_contains(
      diagnosis_get_finding(diagnosis, 0)->evidence,
      "map of 16 MiB failed with CL_MAP_FAILURE (-12). Held then: 16 MiB in 1 device buffer, and 48 MiB in 3 "
      "pinned");
}

static void test_refusal_in_own_run(void) {
  for (int is_survived = 0; is_survived <= 1; is_survived++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    Step refused = {ACTIVITY_WRITE, MEMORY_ALLOC_HOST, BYTES, .status = -4, .call = 10};
    if (is_survived)
      made_up_call(&made_up, refused);
    gint64 begin = made_up.now += 10;
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 9000});
    if (!is_survived)
      made_up_call(&made_up, refused);
    made_up.now += 10;
    made_up_phase(&made_up, is_survived ? "search" : "unfinished search", begin);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, is_survived ? "" : "device-memory-exhausted");
  }
}

static void test_missing_flush(void) {
  /* w: a write on queue 0; b: a blocking one; k: a kernel on queue 1 that waits for it; f: clFlush of queue 0;
   * 0, 1: clFinish; W, K: clWaitForEvents on the write or the kernel. */
  const char *const wrong[] = {"wk1", "wk10", "fwk1", "wkK", "wk", "wfkwk1"};
  const char *const right[] = {"wfk1", "wkf1", "wk01", "bk1", "wWkK", "wkfK"};
  for (gsize i = 0; i < G_N_ELEMENTS(wrong) + G_N_ELEMENTS(right); i++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    guint64 write = 0, kernel = 0;
    for (const char *next = i % 2 ? wrong[i / 2] : right[i / 2]; *next; next++) {
      made_up.now++;
      if (*next == 'w' || *next == 'b')
        write = made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, .blocking = *next == 'b', .run = 5});
      else if (*next == 'k') kernel
        = made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .queue = 1, .after = write, .run = 5});
      else if (g_ascii_isdigit(*next))
        made_up_finish(&made_up, *next - '0', 0);
      else if (*next == 'f')
        made_up_call(&made_up, (Step){ACTIVITY_FLUSH});
      else
        made_up_call(&made_up, (Step){ACTIVITY_WAIT, .queue = 2, .after = *next == 'W' ? write : kernel});
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, i % 2 ? "missing-flush" : "");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/hidden-copy-wherever-it-hides", test_hidden_copy_wherever_it_hides);
  g_test_add_func("/diagnose/work-or-waiting-for-a-core", test_work_is_told_from_waiting_for_a_core);
  g_test_add_func("/diagnose/map-readback", test_map_readback);
  g_test_add_func("/diagnose/one-stall-is-no-copy", test_one_stall_is_no_copy);
  g_test_add_func("/diagnose/time-must-grow-with-size", test_time_must_grow_with_size);
  g_test_add_func("/diagnose/pinning-is-setup", test_pinning_is_setup);
  g_test_add_func("/diagnose/misaligned-buffer", test_misaligned_buffer);
  g_test_add_func("/diagnose/exhaustion", test_exhaustion);
  g_test_add_func("/diagnose/refusal-in-own-run", test_refusal_in_own_run);
  g_test_add_func("/diagnose/missing-flush", test_missing_flush);
  return harness_run();
}
