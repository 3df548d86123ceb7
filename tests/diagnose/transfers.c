/* The arithmetic of the rules about transfers and pace, and of the verdict, on made-up runs. */
#include "diagnose/report.h"
#include "made-up-run.h"

/* 1,000 microseconds at the link's rate. */
#define CHUNK 10000000
#define ROUNDS 10

static Step write_of(Memory memory, gint64 run) {
  return (Step){ACTIVITY_WRITE, memory, CHUNK, .buffer = 1, .address = 4096, .label = "chunk", .run = run};
}

static void take_turns(MadeUpRun *made_up, Memory memory, gint64 staging, gint64 upload, gint64 kernel) {
  for (int i = 0; i < ROUNDS; i++) {
    if (staging)
      made_up_stage(made_up, staging);
    made_up_enqueue(made_up, write_of(memory, upload));
    made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .run = kernel});
    made_up_finish(made_up, 0, 0);
  }
}

static void overlap(MadeUpRun *made_up, Memory memory, gint64 upload, gint64 kernel) {
  for (int i = 0; i < ROUNDS; i++) {
    guint64 uploaded = made_up_enqueue(made_up, write_of(memory, upload));
    made_up_call(made_up, (Step){ACTIVITY_FLUSH});
    made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .queue = 1, .after = uploaded, .run = kernel});
  }
  made_up_finish(made_up, 1, 0);
}

static void test_healthy(void) {
  const struct {
    gint64 kernel;
    Verdict verdict;
  } runs[] = {{600, VERDICT_LINK}, {3000, VERDICT_KERNEL}};
  for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    overlap(&made_up, MEMORY_ALLOC_HOST, 1000, runs[i].kernel);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, "");
    g_assert_cmpint(diagnosis->verdict, ==, runs[i].verdict);
    g_assert_cmpfloat_with_epsilon(diagnosis->figures.of[FIGURE_OVERLAP], 0.9, 1e-6);
    TransferTotal total = diagnosis->transfers[TRAFFIC_UPLOAD][MEMORY_ALLOC_HOST];
    g_assert_cmpuint(total.bytes, ==, (guint64)ROUNDS * CHUNK);
    g_assert_cmpfloat_with_epsilon(total.seconds, 0.01, 1e-9);
  }
}

static void test_two_faults_share_the_time(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  take_turns(&made_up, MEMORY_HEAP, 0, 5000, 2000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "pageable-transfer no-overlap");
  assert_lost(diagnosis, 0, ROUNDS * 3990);
  /* Only what is left of each upload can be hidden, and not the first. */
  assert_lost(diagnosis, 1, (ROUNDS - 1) * 1010);
  const Finding *finding = diagnosis_get_finding(diagnosis, 0);
  assert_contains(finding->evidence, "(2 GB/s). Compare the link's measured 10 GB/s");
  assert_contains(finding->remedy, "CL_MEM_ALLOC_HOST_PTR");
  g_assert_cmpuint(finding->option_count, ==, 0);
  g_assert_cmpuint(finding->events->len, ==, ROUNDS);
  g_assert_cmpuint(g_array_index(finding->events, guint64, 1), ==, 4);
  g_assert_cmpint(finding->begin, ==, 0);
  g_assert_cmpint(finding->end, ==, 68000000);
}

static void test_hidden_time_is_not_lost(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  overlap(&made_up, MEMORY_HEAP, 5000, 4000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "pageable-transfer");
  assert_lost(diagnosis, 0, 3990 + (ROUNDS - 1) * 1000);
}

static void test_assumed_rates(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  overlap(&made_up, MEMORY_HEAP, 5000, 1);
  g_autoptr(Diagnosis) guessed = made_up_diagnose(&made_up, 0);
  assert_contains(diagnosis_get_finding(guessed, 0)->evidence, "an assumed 25 GB/s");
  assert_lost(guessed, 0, ROUNDS * 4590);
  overlap(&made_up, MEMORY_VENDOR_PINNED, 2000, 1);
  g_autoptr(Diagnosis) seen = made_up_diagnose(&made_up, 0);
  assert_contains(diagnosis_get_finding(seen, 0)->evidence, "an assumed 5 GB/s, which pinned transfers reached");
  g_autoptr(Diagnosis) slow_link = made_up_diagnose(&made_up, 2.5e9);
  assert_findings(slow_link, "");
}

static void test_cheap_findings_are_dropped(void) {
  for (gint64 kernel = 50; kernel <= 70; kernel += 20) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    take_turns(&made_up, MEMORY_ALLOC_HOST, 0, 1000, kernel);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, kernel == 50 ? "" : "no-overlap");
  }
}

static void test_one_upload_is_no_pipeline(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_enqueue(&made_up, write_of(MEMORY_ALLOC_HOST, 10000));
  for (int i = 0; i < ROUNDS; i++) {
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .run = 2000});
    made_up_enqueue(&made_up, (Step){ACTIVITY_READ, MEMORY_HEAP, 4, .blocking = TRUE, .run = 2});
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
}

static void test_own_run(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_call(&made_up, (Step){ACTIVITY_BUILD, .call = 900000});
  take_turns(&made_up, MEMORY_HEAP, 0, 9000, 1);
  made_up_phase(&made_up, "place", 0);
  gint64 begin = made_up.now;
  take_turns(&made_up, MEMORY_VENDOR_PINNED, 3000, 1000, 500);
  made_up_phase(&made_up, "search", begin);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_cmpfloat_with_epsilon(diagnosis->seconds, 0.045, 1e-9);
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_HOST);
  assert_findings(diagnosis, "no-overlap");
  assert_lost(diagnosis, 0, (ROUNDS - 1) * 1500);
  const Finding *finding = diagnosis_get_finding(diagnosis, 0);
  g_assert_cmpstr(finding->remedy, ==, "Run with --buffers 2.");
  g_autoptr(RiffleOptions) options = riffle_options_new();
  g_assert_true(riffle_options_set(options, finding->options[0].name, finding->options[0].value, NULL));
}

static void test_busy_host_hides_transfers(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < ROUNDS; i++) {
    made_up_enqueue(&made_up, write_of(MEMORY_HEAP, 5000));
    made_up.now += 8000;
    made_up_finish(&made_up, 0, 0);
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_HOST);
  assert_findings(diagnosis, "");
}

static void test_small_transfers(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 1000; i++)
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, 10000, .call = 3, .delay = 5, .run = 3});
  made_up_finish(&made_up, 0, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LATENCY);
  assert_findings(diagnosis, "small-transfers");
  /* All but the millisecond that the bytes need. */
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(diagnosis, 0)->seconds_lost, diagnosis->seconds - 0.001, 1e-4);
}

static void test_sync_per_command(void) {
  g_auto(MadeUpRun) made_up = made_up_start(TRUE);
  /* The driver compiles the kernel, which is no part of the run. */
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .delay = 900000, .run = 2});
  for (int i = 0; i < 100; i++) {
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .call = 5, .delay = 6, .run = 2});
    made_up_finish(&made_up, 0, 7);
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LATENCY);
  assert_findings(diagnosis, "sync-per-command");
  /* Each 20 microseconds would become the 5 of the call. */
  assert_lost(diagnosis, 0, 100 * 15);
}

static void test_own_short_scans(void) {
  for (guint64 growth = 0; growth <= 1; growth++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    for (guint64 i = 0; i < 100; i++) {
      made_up_enqueue(&made_up,
                      (Step){ACTIVITY_KERNEL, .bytes = 4096 + growth * i, .label = "scan", .delay = 6, .run = 2});
      made_up_finish(&made_up, 0, 7);
    }
    made_up_phase(&made_up, "search", 0);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, growth ? "" : "sync-per-command");
  }
}

static void test_own_small_chunks(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 100; i++) {
    made_up_enqueue(&made_up,
                    (Step){ACTIVITY_WRITE, MEMORY_VENDOR_PINNED, 100000, .label = "chunk", .delay = 5, .run = 15});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .delay = 5, .run = 50});
    made_up_enqueue(&made_up, (Step){ACTIVITY_READ, MEMORY_VENDOR_PINNED, 64, .blocking = TRUE, .delay = 5, .run = 2});
  }
  made_up_phase(&made_up, "search", 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "small-transfers");
  /* Of each 82 microseconds there stay the upload's 10, and the 30 of the scan that these cannot hide. */
  assert_lost(diagnosis, 0, 100 * 42);
  g_assert_cmpstr(diagnosis_get_finding(diagnosis, 0)->remedy, ==, "Run with --chunk 64M.");
}

/* A transfer of 60 microseconds is large enough alone, but not with a chunk's other commands. */
static void test_own_chunks_must_be_larger(void) {
  for (int is_own = 0; is_own <= 1; is_own++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    for (int i = 0; i < 100; i++)
      made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_VENDOR_PINNED, 600000, .label = "chunk", .run = 80});
    made_up_finish(&made_up, 0, 7);
    if (is_own)
      made_up_phase(&made_up, "search", 0);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, is_own ? "small-transfers" : "");
  }
}

static void test_buffer_churn(void) {
  for (guint64 growth = 0; growth <= 1; growth++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 1});
    for (int i = 0; i < ROUNDS; i++) {
      Step step = {ACTIVITY_ALLOCATE, MEMORY_DEVICE, (guint64)CHUNK << (growth * i), .buffer = made_up.ends->len,
                   .call = 100};
      made_up_call(&made_up, step);
      made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .call = 304, .run = 2000});
      made_up_finish(&made_up, 0, 0);
      step.activity = ACTIVITY_RELEASE;
      made_up_call(&made_up, step);
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, growth ? "" : "buffer-churn");
    if (!growth)
      assert_lost(diagnosis, 0, ROUNDS * 500 - 100);
  }
}

static void test_copy_on_shared_memory(void) {
  g_auto(MadeUpRun) made_up = made_up_start(TRUE);
  take_turns(&made_up, MEMORY_HEAP, 0, 5000, 2000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "copy-on-shared-memory");
  assert_lost(diagnosis, 0, ROUNDS * 5000);
}

static void test_misaligned_transfers(void) {
  for (gint64 run = 1000; run <= 9000; run += 8000) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    for (int i = 0; i < ROUNDS; i++) {
      made_up_enqueue(&made_up,
                      (Step){ACTIVITY_READ, MEMORY_HEAP, CHUNK, .address = 4096, .blocking = TRUE, .run = 1000});
      made_up_enqueue(&made_up,
                      (Step){ACTIVITY_READ, MEMORY_HEAP, CHUNK, .address = 4112, .blocking = TRUE, .run = run});
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, run == 1000 ? "" : "misaligned-host-pointer");
    if (run > 1000)
      assert_lost(diagnosis, 0, ROUNDS * 8000);
  }
}

static Step random_step(void) {
  static const Activity activities[] = {ACTIVITY_WRITE, ACTIVITY_READ, ACTIVITY_MAP, ACTIVITY_UNMAP, ACTIVITY_KERNEL};
  return (Step){activities[g_test_rand_int_range(0, G_N_ELEMENTS(activities))],
                g_test_rand_int_range(0, MEMORY_COUNT),
                (guint64)1 << g_test_rand_int_range(4, 25),
                .buffer = g_test_rand_int_range(0, 3),
                .flags = 1U << g_test_rand_int_range(0, 3),
                .address = g_test_rand_int_range(4096, 4098),
                .label = "chunk",
                .queue = g_test_rand_int_range(0, MADE_UP_QUEUES),
                .blocking = g_test_rand_bit(),
                .call = g_test_rand_int_range(0, 60),
                .delay = g_test_rand_int_range(0, 60),
                .run = g_test_rand_int_range(0, 2) << g_test_rand_int_range(0, 13),
                .hidden = g_test_rand_int_range(0, 2) << g_test_rand_int_range(0, 11)};
}

/* `made_up_diagnose` checks the sum. */
static void test_losses_never_exceed_the_run(void) {
  guint findings = 0;
  for (int i = 0; i < 300; i++) {
    g_auto(MadeUpRun) made_up = made_up_start(i % 3 == 0);
    for (int j = 0; j < 200; j++)
      made_up_enqueue(&made_up, random_step());
    if (i % 2)
      made_up_phase(&made_up, "search", made_up.now / 4);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 1e12);
    findings += diagnosis->findings->len;
  }
  g_assert_cmpuint(findings, >, 300);
}

/* Once the copies are gone, nothing is left to overlap, however long each took to start. */
static void test_cured_copies_take_no_turns(void) {
  g_auto(MadeUpRun) made_up = made_up_start(TRUE);
  for (int i = 0; i < ROUNDS; i++) {
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, CHUNK, .blocking = TRUE, .delay = 800, .run = 2000});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 2000});
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "copy-on-shared-memory");
  assert_lost(diagnosis, 0, ROUNDS * 2000);
}

#define COPY_HOST_PTR 32

static void test_contents_given_at_creation(void) {
  for (int rounds = 1; rounds <= ROUNDS; rounds += ROUNDS - 1) {
    g_auto(MadeUpRun) made_up = made_up_start(TRUE);
    for (int i = 0; i < rounds; i++) {
      guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, CHUNK, made_up.ends->len,
                                                     COPY_HOST_PTR, 4096, .call = 3000});
      made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 100});
      made_up_call(&made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, CHUNK, buffer, .call = 500});
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LINK);
    g_assert_cmpuint(diagnosis->transfers[TRAFFIC_UPLOAD][MEMORY_HEAP].bytes, ==, (guint64)rounds * CHUNK);
    assert_findings(diagnosis, rounds == 1 ? "copy-on-shared-memory" : "copy-on-shared-memory buffer-churn");
    assert_lost(diagnosis, 0, rounds * 3000);
    /* Keeping the buffer saves only its releases. */
    if (rounds > 1)
      assert_lost(diagnosis, 1, (ROUNDS - 1) * 500);
  }
}

static void test_only_first_builds_are_setup(void) {
  const char *const kernels[] = {"a", "b", "c", "d"};
  for (int same = 0; same <= 1; same++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    for (gsize i = 0; i < G_N_ELEMENTS(kernels); i++) {
      made_up_call(&made_up, (Step){ACTIVITY_BUILD, .call = 30000});
      made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = kernels[same ? 0 : i], .blocking = TRUE, .run = 2000});
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    g_assert_cmpint(diagnosis->verdict, ==, same ? VERDICT_HOST : VERDICT_KERNEL);
    g_assert_cmpfloat_with_epsilon(diagnosis->seconds, same ? 0.098 : 0.008, 1e-9);
  }
}

static void test_remedies_fit_the_calls(void) {
  const struct {
    const char *call, *advised, *not_advised;
    guint64 bytes;
    gboolean shares_host_memory;
  } runs[] = {
      {"clEnqueueWriteImage", "clEnqueueMapImage", "clEnqueueMapBuffer", CHUNK, TRUE},
      {"clEnqueueWriteImage", "clEnqueueWriteImage", "clEnqueueWriteBuffer", CHUNK, FALSE},
      {"clEnqueueWriteBufferRect", "one flat", "clEnqueueWriteBufferRect", 1000, FALSE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_auto(MadeUpRun) made_up = made_up_start(runs[i].shares_host_memory);
    for (int j = 0; j < 20; j++)
      made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, runs[i].bytes, .name = runs[i].call, .run = 5000});
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    g_assert_cmpuint(diagnosis->findings->len, ==, 1);
    assert_contains(diagnosis_get_finding(diagnosis, 0)->remedy, runs[i].advised);
    g_assert_null(strstr(diagnosis_get_finding(diagnosis, 0)->remedy, runs[i].not_advised));
  }
}

static void test_losses_beside_another_device(void) {
  for (guint32 device = 0; device <= 1; device++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .queue = 1, .device = device, .run = 4000});
    made_up_enqueue(&made_up, write_of(MEMORY_HEAP, 9000));
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, "pageable-transfer");
    g_autofree char *loss = diagnosis_dup_loss(diagnosis, diagnosis_get_finding(diagnosis, 0));
    g_assert_cmpstr(loss, ==, device ? "at least 5 ms lost, 56%" : "5 ms lost, 56%");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/healthy", test_healthy);
  g_test_add_func("/diagnose/two-faults-share-the-time", test_two_faults_share_the_time);
  g_test_add_func("/diagnose/hidden-time-is-not-lost", test_hidden_time_is_not_lost);
  g_test_add_func("/diagnose/assumed-rates", test_assumed_rates);
  g_test_add_func("/diagnose/cheap-findings-are-dropped", test_cheap_findings_are_dropped);
  g_test_add_func("/diagnose/one-upload-is-no-pipeline", test_one_upload_is_no_pipeline);
  g_test_add_func("/diagnose/own-run", test_own_run);
  g_test_add_func("/diagnose/busy-host-hides-transfers", test_busy_host_hides_transfers);
  g_test_add_func("/diagnose/small-transfers", test_small_transfers);
  g_test_add_func("/diagnose/sync-per-command", test_sync_per_command);
  g_test_add_func("/diagnose/own-short-scans", test_own_short_scans);
  g_test_add_func("/diagnose/own-small-chunks", test_own_small_chunks);
  g_test_add_func("/diagnose/own-chunks-must-be-larger", test_own_chunks_must_be_larger);
  g_test_add_func("/diagnose/buffer-churn", test_buffer_churn);
  g_test_add_func("/diagnose/copy-on-shared-memory", test_copy_on_shared_memory);
  g_test_add_func("/diagnose/misaligned-transfers", test_misaligned_transfers);
  g_test_add_func("/diagnose/losses-never-exceed-the-run", test_losses_never_exceed_the_run);
  g_test_add_func("/diagnose/cured-copies-take-no-turns", test_cured_copies_take_no_turns);
  g_test_add_func("/diagnose/contents-given-at-creation", test_contents_given_at_creation);
  g_test_add_func("/diagnose/only-first-builds-are-setup", test_only_first_builds_are_setup);
  g_test_add_func("/diagnose/remedies-fit-the-calls", test_remedies_fit_the_calls);
  g_test_add_func("/diagnose/losses-beside-another-device", test_losses_beside_another_device);
  return harness_run();
}
