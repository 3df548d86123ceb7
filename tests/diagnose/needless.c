/* The rules of data flow, on made-up programs with their faults and with healthy twins. */
#include "made-up-run.h"

#include <string.h>

#define TURNS 10
#define BYTES 10000000
#define TRANSFER_TIME 1000
#define READS ARGUMENT_MAY_READ
#define CHANGES (ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE)
#define HOST 0x10000000
#define OTHER_HOST 0x20000000
#define COPY_HOST_PTR (1 << 5)
#define SAME_BYTES 7

static MadeUpRun start(gboolean has_contents) {
  MadeUpRun made_up = made_up_start(FALSE);
  made_up_set_details(&made_up, (TraceFacts){.has_contents = has_contents});
  return made_up;
}

static guint64 allocate(MadeUpRun *made_up, guint64 bytes) {
  return made_up_call(made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, bytes});
}

static void release(MadeUpRun *made_up, guint64 buffer, gint64 time) {
  made_up_call(made_up, (Step){ACTIVITY_RELEASE, MEMORY_DEVICE, BYTES, buffer, .call = time});
}

static Step transfer(Activity activity, guint64 buffer, guint64 content) {
  return (Step){activity,         MEMORY_ALLOC_HOST, BYTES, buffer, .address = HOST, .run = TRANSFER_TIME,
                .blocking = TRUE, .content = content};
}

static void upload(MadeUpRun *made_up, guint64 buffer, guint64 content) {
  made_up_enqueue(made_up, transfer(ACTIVITY_WRITE, buffer, content));
}

static void download(MadeUpRun *made_up, guint64 buffer, guint64 content) {
  made_up_enqueue(made_up, transfer(ACTIVITY_READ, buffer, content));
}

/* It is too short for no-overlap. `output` may be 0. */
static void launch(MadeUpRun *made_up, guint64 input, guint64 access, guint64 output) {
  guint32 arguments = MADE_UP_LAUNCH(made_up, {input, 0, BYTES, access}, {output, 0, BYTES, CHANGES});
  made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .launch = arguments, .run = 10});
}

static void assert_only(const MadeUpRun *made_up, const char *rule, gint64 lost, const char *evidence) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  assert_findings(diagnosis, rule);
  assert_lost(diagnosis, 0, lost);
  assert_contains(diagnosis_get_finding(diagnosis, 0)->evidence, evidence);
}

static void assert_healthy(const MadeUpRun *made_up) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  static const char *const rules[] = {"unused-transfer", "round-trip", "repeated-upload", NULL};
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const char *rule = diagnosis_get_finding(diagnosis, i)->rule;
    g_assert_cmpstr(g_strv_contains(rules, rule) ? rule : NULL, ==, NULL);
  }
}

static void assert_unchecked(const MadeUpRun *made_up, const char *rule, const char *reason) {
  assert_healthy(made_up);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  g_assert_nonnull(find_unchecked(diagnosis, rule));
  assert_contains(find_unchecked(diagnosis, rule), reason);
}

static MadeUpRun upload_in_turns(gboolean has_contents, guint64 access, gboolean has_output, guint distinct_contents) {
  MadeUpRun made_up = start(has_contents);
  guint64 input = allocate(&made_up, BYTES), output = has_output ? allocate(&made_up, BYTES) : 0;
  for (guint i = 0; i < TURNS; i++) {
    upload(&made_up, input, has_contents ? SAME_BYTES + i % distinct_contents : 0);
    launch(&made_up, input, access, output);
  }
  return made_up;
}

static void test_repeated_upload(void) {
  g_auto(MadeUpRun) repeats = upload_in_turns(TRUE, READS, TRUE, 1);
  assert_only(&repeats, "repeated-upload", (gint64)(TURNS - 1) * TRANSFER_TIME, "9 of 10 uploads sent bytes that");
  g_auto(MadeUpRun) alternates = upload_in_turns(TRUE, READS, TRUE, 2);
  assert_healthy(&alternates);
  g_auto(MadeUpRun) restores = upload_in_turns(TRUE, CHANGES, FALSE, 1);
  assert_healthy(&restores);
  g_auto(MadeUpRun) may_restore = upload_in_turns(TRUE, CHANGES, TRUE, 1);
  assert_unchecked(&may_restore, "repeated-upload", "kernels may have changed the buffer");
  g_auto(MadeUpRun) unhashed = upload_in_turns(FALSE, READS, TRUE, 1);
  assert_unchecked(&unhashed, "repeated-upload", "--contents");
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&unhashed, MADE_UP_LINK);
  g_assert_null(find_unchecked(diagnosis, "round-trip"));
}

/* Each of these may change the buffer between two uploads, and read it too. */
static void test_what_may_change_a_buffer(void) {
  const Step steps[] = {
      {ACTIVITY_KERNEL},
      {ACTIVITY_OTHER, .name = "clEnqueueCommandBufferKHR"},
      {ACTIVITY_OTHER, .name = "clEnqueueReleaseGLObjects"},
      {ACTIVITY_MAP, .buffer = 1, .bytes = 64, .flags = TRACE_MAP_WRITE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    guint64 buffer = allocate(&made_up, BYTES), other = allocate(&made_up, BYTES);
    for (guint turn = 0; turn < TURNS; turn++) {
      upload(&made_up, buffer, SAME_BYTES);
      made_up_enqueue(&made_up, steps[i]);
      launch(&made_up, other, CHANGES, 0);
    }
    assert_healthy(&made_up);
  }
}

static void test_parts_of_one_buffer(void) {
  for (guint64 overlap = 0; overlap <= 1; overlap++) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    guint64 arena = allocate(&made_up, (guint64)2 * BYTES);
    guint32 parts = MADE_UP_LAUNCH(&made_up, {arena, 0, BYTES, READS}, {arena, BYTES - overlap, BYTES, CHANGES});
    for (guint i = 0; i < TURNS; i++) {
      upload(&made_up, arena, SAME_BYTES);
      made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = parts, .run = 10});
    }
    if (overlap)
      assert_healthy(&made_up);
    else
      assert_only(&made_up, "repeated-upload", (gint64)(TURNS - 1) * TRANSFER_TIME, "held already");
  }
}

static MadeUpRun copy_into_new_buffers(guint launches, gboolean is_read_back) {
  MadeUpRun made_up = start(TRUE);
  guint64 output = allocate(&made_up, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    guint64 input = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, BYTES, .flags = COPY_HOST_PTR,
                                                  .address = HOST, .content = SAME_BYTES, .call = TRANSFER_TIME});
    for (guint j = 0; j < launches; j++)
      launch(&made_up, input, CHANGES, output);
    if (is_read_back)
      download(&made_up, input, 100 + i);
    made_up_finish(&made_up, 0, 0);
    release(&made_up, input, i > 0 && i < TURNS - 1 ? 40 : 0);
  }
  return made_up;
}

static void test_repeats_into_new_buffers(void) {
  g_auto(MadeUpRun) repeats = copy_into_new_buffers(1, FALSE);
  assert_only(&repeats, "repeated-upload", (TURNS - 1) * TRANSFER_TIME + (TURNS - 2) * 40, "sent a new buffer");
  g_auto(MadeUpRun) works_in_place = copy_into_new_buffers(1, TRUE);
  assert_healthy(&works_in_place);
  g_auto(MadeUpRun) may_pass_results_on = copy_into_new_buffers(2, FALSE);
  assert_unchecked(&may_pass_results_on, "repeated-upload", "kernels may have changed the buffer");
}

/* It holds one chunk at a time, so the device may have no room for them all. */
static void test_passes_over_a_large_data_set(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  for (guint i = 0; i < 3 * 40; i++) {
    guint64 chunk = allocate(&made_up, BYTES);
    upload(&made_up, chunk, 1 + i % 40);
    launch(&made_up, chunk, READS, 0);
    release(&made_up, chunk, 0);
  }
  assert_healthy(&made_up);
}

static void test_equal_buffers_in_use_together(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  guint64 buffers[3];
  for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++) {
    buffers[i] = allocate(&made_up, BYTES);
    upload(&made_up, buffers[i], SAME_BYTES);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++)
    launch(&made_up, buffers[i], READS, 0);
  assert_healthy(&made_up);
}

static MadeUpRun fetch_and_send(gboolean has_contents, gboolean host_changes, guint32 to_device) {
  MadeUpRun made_up = start(has_contents);
  guint64 state = allocate(&made_up, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    launch(&made_up, state, CHANGES, 0);
    download(&made_up, state, has_contents ? 100 + i : 0);
    Step back = transfer(ACTIVITY_WRITE, state, has_contents ? 100 + i + host_changes * TURNS : 0);
    back.device = to_device;
    made_up_enqueue(&made_up, back);
  }
  return made_up;
}

static void test_round_trip(void) {
  g_auto(MadeUpRun) unchanged = fetch_and_send(TRUE, FALSE, 0);
  assert_only(&unchanged, "round-trip", (gint64)2 * TURNS * TRANSFER_TIME, "10 downloads");
  g_auto(MadeUpRun) changed = fetch_and_send(TRUE, TRUE, 0);
  assert_healthy(&changed);
  g_auto(MadeUpRun) to_another_device = fetch_and_send(TRUE, FALSE, 1);
  assert_healthy(&to_another_device);
  g_auto(MadeUpRun) unhashed = fetch_and_send(FALSE, FALSE, 0);
  assert_unchecked(&unhashed, "round-trip", "--contents");
}

/* As array libraries do: every value has a buffer of its own, and no kernel declares its inputs constant. */
static void test_array_library(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  for (guint i = 0; i < TURNS; i++) {
    guint64 weights = allocate(&made_up, BYTES + 4096), input = allocate(&made_up, BYTES),
            output = allocate(&made_up, BYTES);
    upload(&made_up, weights, SAME_BYTES);
    upload(&made_up, input, 100 + i);
    launch(&made_up, weights, CHANGES, output);
    launch(&made_up, input, CHANGES, output);
    download(&made_up, output, 101 + i);
    for (guint64 buffer = weights; buffer <= output; buffer++)
      release(&made_up, buffer, 0);
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "round-trip repeated-upload");
  assert_lost(diagnosis, 0, 2 * (TURNS - 1) * TRANSFER_TIME);
  assert_lost(diagnosis, 1, (TURNS - 1) * TRANSFER_TIME);
}

static void test_checkpoint_and_flag(void) {
  g_auto(MadeUpRun) restores = start(TRUE);
  guint64 state = allocate(&restores, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    download(&restores, state, 100 + i);
    launch(&restores, state, CHANGES, 0);
    upload(&restores, state, 100 + i);
    launch(&restores, state, CHANGES, 0);
  }
  assert_healthy(&restores);

  g_auto(MadeUpRun) resets = start(TRUE);
  guint64 flag = allocate(&resets, 4);
  for (guint i = 0; i < 2 * TURNS; i++) {
    Step step = transfer(i % 2 ? ACTIVITY_READ : ACTIVITY_WRITE, flag, SAME_BYTES);
    step.bytes = 4;
    made_up_enqueue(&resets, step);
    if (step.activity == ACTIVITY_WRITE)
      launch(&resets, flag, CHANGES, 0);
  }
  assert_healthy(&resets);
}

static MadeUpRun upload_twice(Memory memory, guint64 second_bytes, TraceFacts facts) {
  MadeUpRun made_up = made_up_start(FALSE);
  made_up_set_details(&made_up, facts);
  guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, memory, BYTES});
  for (guint i = 0; i < TURNS; i++) {
    upload(&made_up, buffer, 0);
    Step second = transfer(ACTIVITY_WRITE, buffer, 0);
    second.bytes = second_bytes;
    made_up_enqueue(&made_up, second);
    launch(&made_up, buffer, CHANGES, 0);
  }
  return made_up;
}

static void test_overwritten_upload(void) {
  g_auto(MadeUpRun) whole = upload_twice(MEMORY_DEVICE, BYTES, (TraceFacts){0});
  assert_only(&whole, "unused-transfer", (gint64)TURNS * TRANSFER_TIME, "10 of 20 uploads");
  g_auto(MadeUpRun) in_part = upload_twice(MEMORY_DEVICE, BYTES - 1, (TraceFacts){0});
  assert_healthy(&in_part);
  g_auto(MadeUpRun) seen_by_the_host = upload_twice(MEMORY_USE_HOST, BYTES, (TraceFacts){0});
  assert_healthy(&seen_by_the_host);
  g_auto(MadeUpRun) with_gaps = upload_twice(MEMORY_DEVICE, BYTES, (TraceFacts){.lost_records = 1});
  assert_unchecked(&with_gaps, "unused-transfer", "lost");
}

static void test_first_touch_is_not_saved(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 buffer = allocate(&made_up, BYTES);
  Step first = transfer(ACTIVITY_WRITE, buffer, 0);
  first.run = (gint64)3 * TRANSFER_TIME;
  made_up_enqueue(&made_up, first);
  upload(&made_up, buffer, 0);
  launch(&made_up, buffer, READS, 0);
  assert_only(&made_up, "unused-transfer", TRANSFER_TIME, "1 of 2 uploads");
}

static void test_released_upload(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 used = allocate(&made_up, BYTES), unused = allocate(&made_up, BYTES);
  upload(&made_up, used, 0);
  upload(&made_up, unused, 0);
  launch(&made_up, used, READS, 0);
  release(&made_up, used, 0);
  release(&made_up, unused, 0);
  assert_only(&made_up, "unused-transfer", TRANSFER_TIME, "1 of 2 uploads");
}

/* The kernel is enqueued first, and held back until the upload has run. */
static void test_reader_enqueued_first(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 buffer = allocate(&made_up, BYTES);
  guint32 reads = MADE_UP_LAUNCH(&made_up, {buffer, 0, BYTES, READS});
  for (guint i = 0; i < TURNS; i++) {
    made_up_enqueue(&made_up,
                    (Step){ACTIVITY_KERNEL, .launch = reads, .queue = 1, .call = 1, .delay = TRANSFER_TIME, .run = 10});
    upload(&made_up, buffer, 0);
    made_up_finish(&made_up, 1, 0);
  }
  release(&made_up, buffer, 0);
  assert_healthy(&made_up);
}

/* The second upload is enqueued before the kernel that reads the first, and held back until that has run. */
static void test_overwriter_held_back(void) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 buffer = allocate(&made_up, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    upload(&made_up, buffer, 0);
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_ALLOC_HOST, BYTES, buffer, .queue = 1, .call = 1,
                                     .delay = 100, .run = TRANSFER_TIME});
    launch(&made_up, buffer, READS, 0);
    made_up_finish(&made_up, 1, 0);
    launch(&made_up, buffer, READS, 0);
  }
  assert_healthy(&made_up);
}

static void test_counters_that_stay_at_zero(void) {
  for (gint64 clearing = 0; clearing <= 200; clearing += 200) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    guint64 counters = allocate(&made_up, BYTES);
    for (guint i = 0; i < TURNS; i++) {
      upload(&made_up, counters, SAME_BYTES);
      launch(&made_up, counters, CHANGES, 0);
      download(&made_up, counters, SAME_BYTES);
      made_up_pause(&made_up, clearing, clearing);
    }
    if (clearing)
      assert_healthy(&made_up);
    else
      assert_only(&made_up, "round-trip", (gint64)2 * (TURNS - 1) * TRANSFER_TIME, "9 downloads");
  }
}

static void test_host_changes_at_times(void) {
  g_auto(MadeUpRun) made_up = start(TRUE);
  guint64 state = allocate(&made_up, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    launch(&made_up, state, CHANGES, 0);
    download(&made_up, state, 100 + i);
    Step back = transfer(ACTIVITY_WRITE, state, i % 4 == 3 ? 200 + i : 100 + i);
    back.stack = 1;
    made_up_enqueue(&made_up, back);
  }
  assert_only(&made_up, "round-trip", (gint64)2 * 8 * TRANSFER_TIME, "2 uploads of other bytes, which must stay");
}

/* A result waits on the host while another buffer has its room, beside weights that fill most of the device. */
static void test_result_that_makes_room(void) {
  for (guint needs_room = 0; needs_room <= 1; needs_room++) {
    g_auto(MadeUpRun) made_up = start(TRUE);
    allocate(&made_up, 10 * GIB);
    Step step = transfer(ACTIVITY_READ, allocate(&made_up, GIB), SAME_BYTES);
    step.bytes = GIB;
    made_up_enqueue(&made_up, step);
    release(&made_up, step.buffer, 0);
    release(&made_up, allocate(&made_up, needs_room ? GIB : MIB), 0);
    step.activity = ACTIVITY_WRITE;
    step.buffer = allocate(&made_up, GIB);
    made_up_enqueue(&made_up, step);
    if (needs_room)
      assert_healthy(&made_up);
    else
      assert_only(&made_up, "round-trip", (gint64)2 * TRANSFER_TIME, "into a new buffer");
  }
}

static Diagnosis *diagnose_turns(guint64 upload_address, guint buffer_count) {
  g_auto(MadeUpRun) made_up = start(FALSE);
  guint64 first = allocate(&made_up, BYTES);
  allocate(&made_up, BYTES);
  for (guint i = 0; i < TURNS; i++) {
    guint64 buffer = first + i % buffer_count;
    Step step = transfer(ACTIVITY_WRITE, buffer, 0);
    step.address = upload_address;
    made_up_enqueue(&made_up, step);
    guint32 in_place = MADE_UP_LAUNCH(&made_up, {buffer, 0, BYTES, CHANGES});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .launch = in_place, .run = (gint64)2 * TRANSFER_TIME});
    download(&made_up, buffer, 0);
  }
  return made_up_diagnose(&made_up, MADE_UP_LINK);
}

static void test_overlap_and_dependencies(void) {
  g_autoptr(Diagnosis) fed_back = diagnose_turns(HOST, 1);
  assert_findings(fed_back, "");
  g_autoptr(Diagnosis) one_buffer = diagnose_turns(OTHER_HOST, 1);
  assert_findings(one_buffer, "no-overlap");
  assert_contains(diagnosis_get_finding(one_buffer, 0)->remedy, "rotate two device buffers");
  g_autoptr(Diagnosis) two_buffers = diagnose_turns(OTHER_HOST, 2);
  assert_findings(two_buffers, "no-overlap");
  g_assert_null(strstr(diagnosis_get_finding(two_buffers, 0)->remedy, "rotate"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/needless/repeated-upload", test_repeated_upload);
  g_test_add_func("/diagnose/needless/what-may-change-a-buffer", test_what_may_change_a_buffer);
  g_test_add_func("/diagnose/needless/parts-of-one-buffer", test_parts_of_one_buffer);
  g_test_add_func("/diagnose/needless/repeats-into-new-buffers", test_repeats_into_new_buffers);
  g_test_add_func("/diagnose/needless/passes-over-a-large-data-set", test_passes_over_a_large_data_set);
  g_test_add_func("/diagnose/needless/equal-buffers-in-use-together", test_equal_buffers_in_use_together);
  g_test_add_func("/diagnose/needless/round-trip", test_round_trip);
  g_test_add_func("/diagnose/needless/array-library", test_array_library);
  g_test_add_func("/diagnose/needless/checkpoint-and-flag", test_checkpoint_and_flag);
  g_test_add_func("/diagnose/needless/overwritten-upload", test_overwritten_upload);
  g_test_add_func("/diagnose/needless/first-touch-is-not-saved", test_first_touch_is_not_saved);
  g_test_add_func("/diagnose/needless/released-upload", test_released_upload);
  g_test_add_func("/diagnose/needless/reader-enqueued-first", test_reader_enqueued_first);
  g_test_add_func("/diagnose/needless/overlap-and-dependencies", test_overlap_and_dependencies);
  g_test_add_func("/diagnose/needless/overwriter-held-back", test_overwriter_held_back);
  g_test_add_func("/diagnose/needless/counters-that-stay-at-zero", test_counters_that_stay_at_zero);
  g_test_add_func("/diagnose/needless/host-changes-at-times", test_host_changes_at_times);
  g_test_add_func("/diagnose/needless/result-that-makes-room", test_result_that_makes_room);
  return harness_run();
}
