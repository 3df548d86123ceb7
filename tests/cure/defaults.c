/* Where stage, pool and batch act with their default settings, where they stand aside, and what they may hold. The
 * simulated card fails any test that breaks a rule or leaves an object behind. */
#include "cured-card.h"

/* It is no multiple of a slot, so the last piece is short. */
#define LARGE (STAGE_START_BYTES + 4321)
#define WRITES 3000
#define WRITE_BYTES 100

static guint64 asides_of(CureId cure, AsideReason reason) {
  return tally->cures[cure].asides[reason];
}

static guint8 *new_pattern(gsize bytes, guint seed) {
  guint8 *pattern = g_malloc(bytes);
  for (gsize i = 0; i < bytes; i++)
    pattern[i] = (guint8)((i + seed) * 2654435761U >> 17);
  return pattern;
}

static void assert_holds(cl_mem buffer, const guint8 *expected, gsize bytes) {
  g_autofree guint8 *found = g_malloc0(bytes);
  assert_cl(clEnqueueReadBuffer(card.other_queue, buffer, CL_TRUE, 0, bytes, found, 0, NULL, NULL));
  g_assert_true(memcmp(found, expected, bytes) == 0);
}

static void assert_command_type(cl_event event, cl_command_type expected) {
  cl_command_type type = 0;
  assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  g_assert_cmphex(type, ==, expected);
}

static void assert_stamps_in_order(cl_event event) {
  cl_ulong earlier = 0;
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
    cl_ulong stamp = 0;
    assert_cl(clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL));
    g_assert_cmpuint(stamp, >=, earlier);
    earlier = stamp;
  }
}

static void test_stage_keeps_events(void) {
  g_autofree guint8 *sent = new_pattern(LARGE, 1);
  cl_mem buffer = card_context_buffer(CL_MEM_READ_WRITE, LARGE, NULL);
  for (cl_bool blocking = CL_FALSE; blocking <= CL_TRUE; blocking++) {
    g_autofree guint8 *received = g_malloc0(LARGE);
    cl_event write = NULL, read = NULL;
    assert_cl(clEnqueueWriteBuffer(card.queue, buffer, blocking, 0, LARGE, sent, 0, NULL, &write));
    assert_cl(clEnqueueReadBuffer(card.queue, buffer, blocking, 0, LARGE, received, 0, NULL, &read));
    assert_cl(clWaitForEvents(1, &read));
    g_assert_true(memcmp(received, sent, LARGE) == 0);
    assert_command_type(write, CL_COMMAND_WRITE_BUFFER);
    assert_command_type(read, CL_COMMAND_READ_BUFFER);
    assert_stamps_in_order(write);
    assert_stamps_in_order(read);
    assert_cl(clReleaseEvent(write));
    assert_cl(clReleaseEvent(read));
  }
  g_assert_cmpuint(count_of(CURE_STAGE), ==, 4);
  g_assert_cmpuint(simcard_state().pinned_bytes, <=, 17 * MIB);
}

/* NVIDIA's driver may copy a small write's source inside the call, so the read's bytes must be there by then. */
static void test_stage_delivers_before_a_relay(void) {
  g_autofree guint8 *sent = new_pattern(LARGE, 5), *relayed = g_malloc0(LARGE);
  cl_mem from = card_context_buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, LARGE, sent);
  cl_mem to = card_context_buffer(CL_MEM_READ_WRITE, SMALL, NULL);
  const gsize last = LARGE - SMALL;
  /* On an idle queue, the read would be staged inside its call. */
  assert_cl(clEnqueueMarkerWithWaitList(card.queue, 0, NULL, NULL));
  assert_cl(clEnqueueReadBuffer(card.queue, from, CL_FALSE, 0, LARGE, relayed, 0, NULL, NULL));
  assert_cl(clEnqueueWriteBuffer(card.queue, to, CL_FALSE, 0, SMALL, relayed + last, 0, NULL, NULL));
  g_assert_cmpuint(count_of(CURE_STAGE), ==, 2);
  g_assert_true(memcmp(relayed + last, sent + last, SMALL) == 0);
  assert_cl(clFinish(card.queue));
  assert_holds(to, sent + last, SMALL);
}

static void test_stage_fills_new_buffers(void) {
  g_autofree guint8 *sent = new_pattern(LARGE, 2);
  cl_mem buffer = card_context_buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, LARGE, sent);
  g_assert_cmpuint(count_of(CURE_STAGE), ==, 1);
  cl_mem_flags flags = 0;
  assert_cl(clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
  g_assert_cmphex(flags, ==, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  assert_holds(buffer, sent, LARGE);
}

static void test_stage_spares_the_card(void) {
  g_autofree guint8 *sent = g_malloc0(LARGE);
  card_context_buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, LARGE, sent);
  g_assert_cmpuint(count_of(CURE_STAGE), ==, 1);
  g_assert_cmpuint(simcard_state().device_bytes, <, LARGE + MIB);
}

static void test_stage_needs_a_gain(void) {
  g_autofree guint8 *sent = g_malloc0(LARGE);
  cl_mem buffer = card_context_buffer(CL_MEM_READ_WRITE, LARGE, NULL);
  assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, 0, LARGE, sent, 0, NULL, NULL));
  g_assert_cmpuint(asides_of(CURE_STAGE, ASIDE_NO_GAIN_FROM_PINNING), ==, 1);
}

static void test_stage_stands_aside(void) {
  g_autofree guint8 *sent = new_pattern(LARGE, 3);
  cl_mem buffer = card_context_buffer(CL_MEM_READ_WRITE, LARGE, NULL);
  assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, 0, STAGE_MIN_BYTES, sent, 0, NULL, NULL));
  g_assert_cmpuint(asides_of(CURE_STAGE, ASIDE_TOO_FEW), ==, 1);
  g_assert_cmpuint(simcard_state().pinned_bytes, ==, 0);

  cl_mem pinned = card_context_buffer(CL_MEM_ALLOC_HOST_PTR, LARGE, NULL);
  guint8 *mapped = card_context_map(pinned, CL_MAP_WRITE, LARGE);
  assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, 0, LARGE, mapped, 0, NULL, NULL));
  card_context_unmap(pinned, mapped);
  g_assert_cmpuint(asides_of(CURE_STAGE, ASIDE_ALREADY_PINNED), ==, 1);

  /* The source is read only once the user event is set, so the last change to it must arrive. */
  cl_event gate = clCreateUserEvent(card.context, NULL);
  assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_FALSE, 0, LARGE, sent, 1, &gate, NULL));
  sent[0]++;
  assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
  assert_cl(clFinish(card.queue));
  assert_cl(clReleaseEvent(gate));
  g_assert_cmpuint(asides_of(CURE_STAGE, ASIDE_USER_EVENT), ==, 1);
  g_assert_cmpuint(count_of(CURE_STAGE), ==, 0);
  assert_holds(buffer, sent, LARGE);
}

/* Where devices share a buffer, the driver must be given its commands in the program's order. */
static void test_stage_keeps_order_among_devices(void) {
  cl_device_id devices[2];
  cl_uint count = 0;
  assert_cl(clGetDeviceIDs(card.platform, CL_DEVICE_TYPE_GPU, 2, devices, &count));
  if (count < 2) {
    g_test_skip("The platform has one device.");
    return;
  }
  g_autofree guint8 *sent = new_pattern(LARGE, 6);
  cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, devices[0], 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, LARGE, NULL, NULL);
  for (cl_bool blocking = CL_FALSE; blocking <= CL_TRUE; blocking++) {
    assert_cl(clEnqueueWriteBuffer(queue, buffer, blocking, 0, LARGE, sent, 0, NULL, NULL));
    assert_cl(clFinish(queue));
    g_assert_cmpuint(count_of(CURE_STAGE), ==, blocking ? 1 : 0);
  }
  assert_cl(clReleaseMemObject(buffer));
  assert_cl(clReleaseCommandQueue(queue));
  assert_cl(clReleaseContext(context));
}

static void CL_CALLBACK count_destruction(cl_mem buffer, void *count) {
  g_atomic_int_inc((int *)count);
}

static cl_mem new_used_buffer(gsize bytes) {
  const guint8 value = 7;
  cl_mem buffer = clCreateBuffer(card.context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  assert_cl(clEnqueueFillBuffer(card.queue, buffer, &value, 1, 0, bytes, 0, NULL, NULL));
  assert_cl(clFinish(card.queue));
  return buffer;
}

/* The pool never waits for a buffer to be cleared, so it takes some turns before one is ready. */
static void test_pool_gives_cleared_buffers(void) {
  g_autofree guint8 *zeros = g_malloc0(POOL_MIN_BYTES);
  cl_mem buffer = NULL;
  while (!buffer) {
    assert_cl(clReleaseMemObject(new_used_buffer(POOL_MIN_BYTES)));
    guint64 reused = count_of(CURE_POOL);
    buffer = clCreateBuffer(card.context, CL_MEM_READ_WRITE, POOL_MIN_BYTES, NULL, NULL);
    if (count_of(CURE_POOL) == reused)
      g_clear_pointer(&buffer, clReleaseMemObject);
  }
  assert_holds(buffer, zeros, POOL_MIN_BYTES);
  assert_cl(clReleaseMemObject(buffer));
}

static void test_pool_keeps_to_its_share(void) {
  for (int turn = 0; turn < 3; turn++) {
    cl_mem buffers[24];
    for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++)
      buffers[i] = new_used_buffer(MIB);
    for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++)
      assert_cl(clReleaseMemObject(buffers[i]));
  }
  g_assert_cmpuint(simcard_state().live[SIMCARD_BUFFER], >, 0);
  g_assert_cmpuint(simcard_state().device_bytes_peak, <=, (24 + 64 / 8) * MIB);
}

static void test_pool_leaves_watched_buffers(void) {
  int destroyed = 0;
  for (int turn = 0; turn < 8; turn++) {
    cl_mem buffer = new_used_buffer(POOL_MIN_BYTES);
    assert_cl(clSetMemObjectDestructorCallback(buffer, count_destruction, &destroyed));
    assert_cl(clReleaseMemObject(buffer));
  }
  while (g_atomic_int_get(&destroyed) < 8)
    g_thread_yield();
  g_assert_cmpuint(asides_of(CURE_POOL, ASIDE_KIND_OF_MEMORY), ==, 8);
}

/* The writes overlap here and there, their source changes at once, and another queue reads the outcome. */
static void write_many(cl_mem_flags flags) {
  g_autofree guint8 *expected = new_pattern(MIB, 4);
  cl_mem buffer = card_context_buffer(flags | CL_MEM_COPY_HOST_PTR, MIB, expected);
  guint8 source[WRITE_BYTES];
  for (guint i = 0; i < WRITES; i++) {
    gsize offset = g_test_rand_int_range(0, MIB - WRITE_BYTES);
    memset(source, (int)i, sizeof source);
    memcpy(expected + offset, source, sizeof source);
    assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, offset, sizeof source, source, 0, NULL, NULL));
  }
  g_assert_cmpuint(count_of(CURE_BATCH), ==, WRITES - BATCH_START_WRITES);
  assert_holds(buffer, expected, MIB);
}

static void test_batch_scatters(void) {
  write_many(CL_MEM_READ_WRITE);
  g_assert_cmpuint(simcard_state().live[SIMCARD_KERNEL], ==, 1);
  g_assert_cmpuint(simcard_state().calls, <, WRITES / 10);
}

static void test_batch_writes_read_only_buffers(void) {
  write_many(CL_MEM_READ_ONLY);
  g_assert_cmpuint(simcard_state().live[SIMCARD_KERNEL], ==, 0);
}

static void test_batch_passes_bad_writes_on(void) {
  const guint8 value = 1;
  cl_mem buffer = card_context_buffer(CL_MEM_READ_WRITE, SMALL, NULL);
  for (gsize offset = 0; offset < SMALL; offset++)
    assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, offset, 1, &value, 0, NULL, NULL));
  g_assert_cmpint(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, SMALL, 1, &value, 0, NULL, NULL), ==,
                  CL_INVALID_VALUE);
  g_assert_cmpuint(count_of(CURE_BATCH), ==, SMALL - BATCH_START_WRITES);
  assert_buffer(buffer, value);
}

typedef struct {
  const char *path, *card_settings;
  void (*test)(void);
} Case;

static void run_case(const void *data) {
  const Case *it = data;
  if (g_str_has_prefix(it->path, "/cure/stage") && g_get_num_processors() == 1) {
    g_test_skip("stage needs a second core");
    return;
  }
  memset(tally, 0, sizeof *tally);
  card_context_open(it->card_settings);
  it->test();
  card_context_close();
}

int main(int argc, char **argv) {
  static const Case cases[] = {
      {"/cure/stage/keeps-events", "pose=nvidia", test_stage_keeps_events},
      {"/cure/stage/delivers-before-a-relay", "pose=nvidia", test_stage_delivers_before_a_relay},
      {"/cure/stage/fills-new-buffers", "pose=amd", test_stage_fills_new_buffers},
      {"/cure/stage/spares-the-card", "pose=arc", test_stage_spares_the_card},
      {"/cure/stage/needs-a-gain", "pose=rusticl-card", test_stage_needs_a_gain},
      {"/cure/stage/stands-aside", "", test_stage_stands_aside},
      {"/cure/stage/keeps-order-among-devices", "", test_stage_keeps_order_among_devices},
      {"/cure/pool/gives-cleared-buffers", "", test_pool_gives_cleared_buffers},
      {"/cure/pool/keeps-to-its-share", "memory=64M", test_pool_keeps_to_its_share},
      {"/cure/pool/keeps-to-its-share-while-clearing", "memory=64M,hold=1000", test_pool_keeps_to_its_share},
      {"/cure/pool/leaves-watched-buffers", "", test_pool_leaves_watched_buffers},
      {"/cure/batch/scatters", "", test_batch_scatters},
      {"/cure/batch/writes-read-only-buffers", "", test_batch_writes_read_only_buffers},
      {"/cure/batch/passes-bad-writes-on", "bad_calls=1", test_batch_passes_bad_writes_on},
  };
  g_setenv("POCL_DEVICES", "pthread pthread", FALSE);
  cured_card_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], run_case);
  return harness_run();
}
