/* The rules about what the host does while the device idles, and the account of the wall time, on made-up runs. */
#include "made-up-run.h"

#define ROUNDS 10
#define CHUNK 10000000
#define COPY_HOST_PTR 32

static MadeUpRun start(gboolean shares_host_memory) {
  MadeUpRun made_up = made_up_start(shares_host_memory);
  made_up_set_details(&made_up, (TraceFacts){0});
  return made_up;
}

/* A kernel that uses one buffer of the device. */
static guint64 launch(MadeUpRun *made_up, guint64 buffer, Step step) {
  step.activity = ACTIVITY_KERNEL;
  step.label = "step";
  step.launch = MADE_UP_LAUNCH(made_up, {.buffer = buffer, .access = ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE});
  return made_up_enqueue(made_up, step);
}

static void launch_and_wait(MadeUpRun *made_up, gint64 run) {
  launch(made_up, 1, (Step){.run = run});
  made_up_finish(made_up, 0, 0);
}

static Diagnosis *diagnose(const MadeUpRun *made_up, const char *rules) {
  Diagnosis *diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  assert_findings(diagnosis, rules);
  return diagnosis;
}

#define assert_microseconds(seconds, microseconds) g_assert_cmpfloat_with_epsilon((seconds)*1e6, microseconds, 1)

static void test_repeated_builds(void) {
  /* Ten sources, then five that are each built twice, as for two contexts, and then one. */
  const int source_counts[] = {ROUNDS, ROUNDS / 2, 1};
  for (gsize i = 0; i < G_N_ELEMENTS(source_counts); i++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (int j = 0; j < ROUNDS; j++) {
      made_up_call(&made_up, (Step){ACTIVITY_BUILD, .content = 1 + j % source_counts[i], .call = 30000});
      made_up_call(&made_up, (Step){ACTIVITY_SETUP, .name = "clCreateKernel", .call = 100});
      launch_and_wait(&made_up, 2000);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, source_counts[i] == 1 ? "repeated-build" : "");
    assert_microseconds(diagnosis->wall_seconds[WALL_FIRST_BUILDS], 30000);
    if (source_counts[i] == 1)
      assert_lost(diagnosis, 0, (ROUNDS - 1) * 30100);
  }
}

/* The device's clock is known only roughly, and here it puts each kernel's end before a poll that found it running. */
static void test_polling_under_a_rough_clock(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  for (int i = 0; i < ROUNDS; i++) {
    Step poll = {ACTIVITY_POLL, .after = launch(&made_up, 1, (Step){.run = 5})};
    made_up_pause(&made_up, 30, 30);
    made_up_call(&made_up, poll);
    made_up_call(&made_up, (Step){ACTIVITY_FLUSH});
    made_up_pause(&made_up, 5000, 20);
    poll.flags = TRACE_POLL_SAW_END;
    made_up_call(&made_up, poll);
  }
  diagnosis_free(diagnose(&made_up, "polling"));
}

static void test_polling(void) {
  const struct {
    gint64 polling, on_core, core_wait;
    gboolean is_broken; /* by another call, so that each poll has a record of its own */
    const char *rules;
  } runs[] = {
      {.polling = 5000, .on_core = 20, .rules = "polling"},
      {.polling = 5000, .on_core = 20, .is_broken = TRUE, .rules = "polling"},
      {.polling = 2005, .on_core = 20, .rules = ""},
      {.polling = 5000, .on_core = 4900, .rules = ""},
      {.polling = 5000, .on_core = 20, .core_wait = 2000, .rules = "polling"},
      {.polling = 5000, .on_core = 500, .core_wait = 4500, .rules = ""},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    made_up_sample_core_wait(&made_up, 0);
    for (int j = 0; j < ROUNDS; j++) {
      Step poll = {ACTIVITY_POLL, .after = launch(&made_up, 1, (Step){.run = 2000})};
      if (runs[i].is_broken) {
        made_up_call(&made_up, poll);
        made_up_call(&made_up, (Step){ACTIVITY_FLUSH});
        made_up_pause(&made_up, runs[i].polling, runs[i].on_core);
      } else {
        poll.call = runs[i].polling;
        poll.on_core = runs[i].on_core;
      }
      poll.flags = TRACE_POLL_SAW_END;
      made_up_call(&made_up, poll);
      made_up_sample_core_wait(&made_up, runs[i].core_wait);
    }
    launch_and_wait(&made_up, 2000);
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, runs[i].rules);
    if (*runs[i].rules)
      assert_lost(diagnosis, 0, ROUNDS * 2990);
  }
}

/* On the busy host, every wake-up waits for a core. */
static void test_small_kernels(void) {
  for (gint64 core_wait = 0; core_wait <= 4000; core_wait += 4000) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    made_up_sample_core_wait(&made_up, 0);
    for (int i = 0; i < ROUNDS; i++) {
      for (int j = 0; j < 100; j++)
        launch(&made_up, 1, (Step){.call = 8, .run = 2});
      made_up_finish(&made_up, 0, core_wait);
      made_up_sample_core_wait(&made_up, core_wait);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "small-kernels");
    g_assert_null(diagnosis->no_verdict);
    g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LATENCY);
    assert_lost(diagnosis, 0, ROUNDS * 99 * 6);
    assert_contains(diagnosis_get_finding(diagnosis, 0)->evidence, "The commonest is step");
  }
}

static void test_step_on_the_host(void) {
  const struct {
    gint64 on_core, core_wait;
    const char *rules;
  } runs[] = {{.on_core = 20000, .rules = "host-gap"}, {.rules = "host-gap"}, {.core_wait = 20000, .rules = ""}};
  for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    made_up_sample_core_wait(&made_up, 0);
    for (int j = 0; j < ROUNDS; j++) {
      launch(&made_up, 1, (Step){.run = 3000});
      Step mapping = {ACTIVITY_MAP, MEMORY_ALLOC_HOST, CHUNK, 1, TRACE_MAP_READ, .blocking = TRUE};
      made_up_enqueue(&made_up, mapping);
      made_up_pause(&made_up, 20000, runs[i].on_core);
      made_up_enqueue(&made_up, (Step){ACTIVITY_UNMAP, MEMORY_ALLOC_HOST, CHUNK, 1, TRACE_MAP_READ});
      made_up_sample_core_wait(&made_up, runs[i].core_wait);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, runs[i].rules);
    if (!*runs[i].rules)
      continue;
    const Finding *finding = diagnosis_get_finding(diagnosis, 0);
    g_assert_cmpfloat_with_epsilon(finding->seconds_lost, ROUNDS * 0.02, 1e-4);
    assert_contains(finding->evidence, "10 times between map and unmap");
    /* The call that opens the gap is the one to look at. */
    g_assert_cmpuint(g_array_index(finding->events, guint64, 0), ==, 2);
  }
}

static void test_frames_in_one_piece_of_memory(void) {
  for (int works = 0; works <= 1; works++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    made_up_sample_core_wait(&made_up, 0);
    for (int i = 0; i < ROUNDS; i++) {
      Step frame = {ACTIVITY_WRITE, MEMORY_ALLOC_HOST, CHUNK, 1, .address = 4096, .blocking = TRUE, .run = 100};
      made_up_enqueue(&made_up, frame);
      launch(&made_up, 1, (Step){.run = 3000});
      frame.activity = ACTIVITY_READ;
      made_up_enqueue(&made_up, frame);
      made_up_pause(&made_up, 20000, works ? 20000 : 30);
      made_up_sample_core_wait(&made_up, 0);
    }
    diagnosis_free(diagnose(&made_up, works ? "host-gap" : ""));
  }
}

/* A loop that sleeps away the rest of each frame would only sleep longer. One that often lacks a core would gain. */
static void test_loop_that_keeps_to_a_rate(void) {
  for (int sleeps = 0; sleeps <= 1; sleeps++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (int i = 0; i <= ROUNDS; i++) {
      made_up_pause(&made_up, sleeps || i % 3 ? 20000 : 12000, 12000);
      launch_and_wait(&made_up, 3000);
    }
    diagnosis_free(diagnose(&made_up, sleeps ? "" : "host-gap"));
  }
}

static void test_work_on_a_very_busy_host(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  made_up_sample_core_wait(&made_up, 0);
  for (int i = 0; i <= ROUNDS; i++) {
    made_up_pause(&made_up, 20000, 12000);
    launch_and_wait(&made_up, 3000);
    made_up_sample_core_wait(&made_up, 8000);
  }
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "");
  g_assert_nonnull(find_unchecked(diagnosis, "host-gap"));
}

/* Decoding can hide the kernels and no more. Waiting for input is no fault, and is still accounted for. */
static void test_work_between_turns(void) {
  for (int works = 0; works <= 1; works++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (int i = 0; i <= ROUNDS; i++) {
      made_up_pause(&made_up, 20000, works ? 20000 : 30);
      launch_and_wait(&made_up, 3000);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, works ? "host-gap" : "");
    if (works)
      assert_lost(diagnosis, 0, ROUNDS * 3000);
    g_assert_cmpuint(diagnosis->gaps->len, ==, 1);
    const GapTotal *gaps = &g_array_index(diagnosis->gaps, GapTotal, 0);
    g_assert_cmpstr(gaps->after, ==, "wait");
    g_assert_cmpstr(gaps->before, ==, "kernel");
    assert_microseconds(gaps->seconds, ROUNDS * 20000);
    assert_microseconds(gaps->processor_seconds, ROUNDS * (works ? 20000 : 30));
  }
}

/* On a busy host, the kernel may have run before the call that launched it returns. */
static void test_overlapped_work_is_no_gap(void) {
  for (gint64 flush = 0; flush <= 4000; flush += 4000) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (int i = 0; i < ROUNDS; i++) {
      launch(&made_up, 1, (Step){.run = 3000});
      made_up_call(&made_up, (Step){ACTIVITY_FLUSH, .call = flush});
      made_up_pause(&made_up, 20000, 20000);
      made_up_finish(&made_up, 0, 0);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "");
  }
}

static void copy_in_a_loop(MadeUpRun *made_up) {
  for (int i = 0; i < ROUNDS; i++) {
    made_up_enqueue(made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, CHUNK, 1, .run = 3000});
    launch_and_wait(made_up, 100);
  }
}

static void test_start_up_hides_no_fault(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  made_up.now = 7000;
  made_up_call(&made_up, (Step){ACTIVITY_SETUP, .call = 50000});
  made_up_call(&made_up, (Step){ACTIVITY_BUILD, .content = 1, .call = 400000});
  launch_and_wait(&made_up, 100);
  made_up_pause(&made_up, 3000000, 0);
  copy_in_a_loop(&made_up);
  made_up_set_details(&made_up, (TraceFacts){.end = (made_up.now + 9000) * 1000});
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "copy-on-shared-memory");
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LINK);
  const gint64 parts[WALL_PART_COUNT] = {[WALL_RUN] = 31100,
                                         [WALL_FIRST_BUILDS] = 400000,
                                         [WALL_SETUP] = 50000,
                                         [WALL_BEFORE_WORK] = 3007000,
                                         [WALL_AFTER_WORK] = 9000};
  for (WallPart part = 0; part < WALL_PART_COUNT; part++)
    assert_microseconds(diagnosis->wall_seconds[part], parts[part]);
  assert_microseconds(g_array_index(diagnosis->gaps, GapTotal, 0).seconds, 3000000);
}

static void test_idling_hides_no_fault(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  for (int i = 0; i < 20; i++) {
    made_up_pause(&made_up, 3000000, 0);
    copy_in_a_loop(&made_up);
  }
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "copy-on-shared-memory");
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_HOST);
  assert_lost(diagnosis, 0, 20 * ROUNDS * 3000);
}

static void test_hashing_is_no_part_of_the_run(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  for (int i = 0; i <= ROUNDS; i++) {
    gint64 begin = trace_get_origin(made_up.trace) + made_up.now * 1000;
    trace_append(made_up.trace,
                 &(TraceRecord){.kind = RECORD_WORK, .name = "hash contents", .begin = begin, .end = begin + 5000000});
    made_up_pause(&made_up, 5000, 5000);
    launch_and_wait(&made_up, 2000);
  }
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "");
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_KERNEL);
  assert_microseconds(diagnosis->seconds, (ROUNDS + 1) * 2000);
  assert_microseconds(diagnosis->wall_seconds[WALL_HASHING], (ROUNDS + 1) * 5000);
}

static void test_wait_for_a_result_is_needed(void) {
  for (int reads = 0; reads <= 1; reads++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (int i = 0; i < 200; i++) {
      launch(&made_up, 1, (Step){.call = 5, .delay = 6, .run = 2});
      if (reads)
        made_up_enqueue(&made_up, (Step){ACTIVITY_READ, MEMORY_HEAP, 4, 1, .delay = 6, .run = 2});
      made_up_finish(&made_up, 0, 7);
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, reads ? "" : "sync-per-command");
  }
}

/* Each buffer is a page larger than the last. Only on a processor do its pages fault within the fill. */
static void test_churn_with_page_faults(void) {
  for (int shares = 0; shares <= 1; shares++) {
    g_auto(MadeUpRun) made_up = start(shares);
    for (guint64 i = 0; i < ROUNDS; i++) {
      guint64 bytes = 40 * MIB + i * 4096;
      guint64 buffer =
          made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, bytes, .name = "clCreateBuffer"});
      made_up_enqueue(
          &made_up, (Step){ACTIVITY_OTHER, MEMORY_DEVICE, bytes, buffer, .name = "clEnqueueFillBuffer", .run = 20000});
      launch(&made_up, buffer, (Step){.run = 300, .blocking = TRUE});
      made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, bytes, buffer});
    }
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, shares ? "buffer-churn" : "");
    if (!shares)
      continue;
    assert_lost(diagnosis, 0, (ROUNDS - 1) * 15000);
    g_assert_cmpuint(diagnosis_get_finding(diagnosis, 0)->events->len, ==, ROUNDS);
    assert_contains(diagnosis_get_finding(diagnosis, 0)->remedy, "for the largest size");
  }
}

/* Every other buffer gets fresh pages. The copy stays either way. */
static void test_churn_keeps_the_copy(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  for (gint64 i = 0; i < ROUNDS; i++) {
    gint64 time = i % 2 ? 2900 : 1000;
    guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, CHUNK, .flags = COPY_HOST_PTR,
                                                   .call = time, .on_core = time});
    launch(&made_up, buffer, (Step){.run = 300, .blocking = TRUE});
    made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, CHUNK, buffer});
  }
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "copy-on-shared-memory buffer-churn");
  assert_lost(diagnosis, 1, 5 * 1900);
  assert_contains(diagnosis_get_finding(diagnosis, 0)->remedy, "in place of CL_MEM_COPY_HOST_PTR");
  assert_contains(diagnosis_get_finding(diagnosis, 1)->remedy, "Send new contents with clEnqueueWriteBuffer");
}

/* The driver copies the contents on the host, and uploads them in the launch's call. A write would take only that. */
static void test_churn_with_a_late_upload(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  for (gint64 i = 0; i < ROUNDS; i++) {
    guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, CHUNK, .flags = COPY_HOST_PTR,
                                                   .call = 3000, .on_core = 3000});
    launch(&made_up, buffer, (Step){.call = 2000, .run = 100});
    made_up_finish(&made_up, 0, 0);
    made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, CHUNK, buffer});
  }
  g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "buffer-churn");
  assert_lost(diagnosis, 0, ROUNDS * 3000);
}

/* Six tables of one size, each made by a line of its own, are no loop. */
static void test_churn_needs_a_loop(void) {
  for (guint32 is_loop = 0; is_loop <= 1; is_loop++) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    launch_and_wait(&made_up, 100);
    for (guint32 i = 0; i < 6; i++) {
      Step allocation = {ACTIVITY_ALLOCATE, MEMORY_DEVICE, CHUNK, .call = 500, .stack = is_loop ? 1 : i + 1};
      guint64 buffer = made_up_call(&made_up, allocation);
      launch(&made_up, buffer, (Step){.run = 2000, .blocking = TRUE});
      made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, CHUNK, buffer});
    }
    diagnosis_free(diagnose(&made_up, is_loop ? "buffer-churn" : ""));
  }
}

/* A solver reads a few partial sums in each turn, and needs them for the next. */
static void test_partial_sums_are_not_packed(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 sums = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, 3072});
  for (guint i = 0; i < 100; i++) {
    launch(&made_up, sums, (Step){.run = 30});
    made_up_enqueue(&made_up, (Step){ACTIVITY_READ, MEMORY_HEAP, 3072, sums, .blocking = TRUE, .run = 20});
  }
  diagnosis_free(diagnose(&made_up, ""));
}

/* 10 MB take 4.5 ms to pin, which one upload of 2 ms does not repay. */
static void test_pinning_must_pay(void) {
  for (guint uploads = 1; uploads <= 9; uploads += 8) {
    g_auto(MadeUpRun) made_up = start(FALSE);
    for (guint i = 0; i < uploads; i++) {
      made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, CHUNK, 1, .run = 2000});
      launch_and_wait(&made_up, 50);
    }
    diagnosis_free(diagnose(&made_up, uploads > 1 ? "pageable-transfer" : ""));
  }
}

/* A video's colour planes are under 256 KiB, and yet it is their memory that makes them slow. */
static void test_planes_of_a_frame_are_pageable(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  for (guint i = 0; i < 40; i++) {
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, 225 * KIB, 1, .run = 1000});
    launch_and_wait(&made_up, 30);
  }
  diagnosis_free(diagnose(&made_up, "pageable-transfer"));
}

static void test_narrow_rows(void) {
  for (int shares = 0; shares <= 1; shares++) {
    g_auto(MadeUpRun) made_up = start(shares);
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, CHUNK, 1, .name = "clEnqueueWriteBufferRect",
                                     .row_bytes = 4, .run = 50000});
    launch_and_wait(&made_up, 100);
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, "small-transfers");
    const Finding *finding = diagnosis_get_finding(diagnosis, 0);
    assert_lost(diagnosis, 0, 49000);
    assert_contains(finding->evidence, "2,500,000 rows of 4 bytes");
    g_assert_null(strstr(finding->remedy, "BufferRect"));
    g_assert_cmpint(strstr(finding->remedy, "pinned") == NULL, ==, shares);
  }
}

static void test_no_flag_is_advised_twice(void) {
  for (int shares = 0; shares <= 1; shares++) {
    g_auto(MadeUpRun) made_up = start(shares);
    made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_ALLOC_HOST, CHUNK});
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, CHUNK, 1, .run = 9000});
    launch_and_wait(&made_up, 100);
    g_autoptr(Diagnosis) diagnosis = diagnose(&made_up, shares ? "copy-on-shared-memory" : "pageable-transfer");
    g_assert_null(strstr(diagnosis_get_finding(diagnosis, 0)->remedy, "CL_MEM_ALLOC_HOST_PTR"));
  }
}

static gint64 random_time(void) {
  return g_test_rand_int_range(0, 2) << g_test_rand_int_range(0, 14);
}

static void add_random_step(MadeUpRun *made_up) {
  static const Activity activities[] = {ACTIVITY_KERNEL,   ACTIVITY_WRITE,  ACTIVITY_READ, ACTIVITY_MAP,
                                        ACTIVITY_UNMAP,    ACTIVITY_BUILD,  ACTIVITY_POLL, ACTIVITY_SETUP,
                                        ACTIVITY_ALLOCATE, ACTIVITY_RELEASE};
  const int commands = 5, choice = g_test_rand_int_range(0, G_N_ELEMENTS(activities));
  Step step = {activities[choice],
               MEMORY_HEAP,
               (guint64)64 << (10 * g_test_rand_int_range(0, 3)),
               .buffer = g_test_rand_int_range(0, (gint32)made_up->ends->len),
               .flags = 1,
               .address = 4096,
               .content = 1,
               .after = made_up->ends->len - 1,
               .blocking = choice < commands && g_test_rand_bit(),
               .call = random_time(),
               .run = random_time()};
  made_up_pause(made_up, random_time(), random_time());
  if (choice < commands)
    made_up_enqueue(made_up, step);
  else
    made_up_call(made_up, step);
}

/* `made_up_diagnose` checks that the losses fit in the run. */
static void test_every_second_counts_once(void) {
  for (int i = 0; i < 100; i++) {
    g_auto(MadeUpRun) made_up = start(i % 2);
    for (int j = 0; j < 300; j++)
      add_random_step(&made_up);
    made_up_finish(&made_up, 0, 0);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_microseconds(diagnosis_wall_seconds(diagnosis), made_up.now);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/host/repeated-builds", test_repeated_builds);
  g_test_add_func("/host/polling", test_polling);
  g_test_add_func("/host/small-kernels", test_small_kernels);
  g_test_add_func("/host/step-on-the-host", test_step_on_the_host);
  g_test_add_func("/host/work-between-turns", test_work_between_turns);
  g_test_add_func("/host/frames-in-one-piece-of-memory", test_frames_in_one_piece_of_memory);
  g_test_add_func("/host/work-on-a-very-busy-host", test_work_on_a_very_busy_host);
  g_test_add_func("/host/loop-that-keeps-to-a-rate", test_loop_that_keeps_to_a_rate);
  g_test_add_func("/host/overlapped-work-is-no-gap", test_overlapped_work_is_no_gap);
  g_test_add_func("/host/start-up-hides-no-fault", test_start_up_hides_no_fault);
  g_test_add_func("/host/idling-hides-no-fault", test_idling_hides_no_fault);
  g_test_add_func("/host/hashing-is-no-part-of-the-run", test_hashing_is_no_part_of_the_run);
  g_test_add_func("/host/wait-for-a-result-is-needed", test_wait_for_a_result_is_needed);
  g_test_add_func("/host/churn-with-page-faults", test_churn_with_page_faults);
  g_test_add_func("/host/churn-keeps-the-copy", test_churn_keeps_the_copy);
  g_test_add_func("/host/churn-with-a-late-upload", test_churn_with_a_late_upload);
  g_test_add_func("/host/churn-needs-a-loop", test_churn_needs_a_loop);
  g_test_add_func("/host/partial-sums-are-not-packed", test_partial_sums_are_not_packed);
  g_test_add_func("/host/pinning-must-pay", test_pinning_must_pay);
  g_test_add_func("/host/planes-of-a-frame-are-pageable", test_planes_of_a_frame_are_pageable);
  g_test_add_func("/host/polling-under-a-rough-clock", test_polling_under_a_rough_clock);
  g_test_add_func("/host/narrow-rows", test_narrow_rows);
  g_test_add_func("/host/no-flag-is-advised-twice", test_no_flag_is_advised_twice);
  g_test_add_func("/host/every-second-counts-once", test_every_second_counts_once);
  return harness_run();
}
