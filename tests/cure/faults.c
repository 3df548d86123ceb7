/* Fails the Nth call that reaches the card, for every N, under a short program for each cure. The program may be given
 * an error. It must not crash, hang, get wrong bytes without an error, break a rule of the card or leave an object. */
#include "cured-card.h"

#define SETTINGS "eager=1,slot=1024,small=16,threads=1"
/* This is one piece more than the ring has slots. */
#define BYTES 9000
#define MAX_OBJECTS 2
#define SETTLING_SECONDS 30
/* This is no shortage of memory, so the layer does not try the call again. */
#define DRIVER_ERROR "-9999"

/* Once a call has failed, the program makes no more but those that clear up. */
#define STEP(call) (status = status == CL_SUCCESS ? (call) : status)
#define MAKE(function, ...) (status == CL_SUCCESS ? function(__VA_ARGS__, &status) : NULL)

static cl_int status;
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, other_queue;
static cl_mem buffer;
static cl_event events[MAX_OBJECTS];
static cl_program programs[MAX_OBJECTS];
static guint8 expected[BYTES], found[BYTES];

static void change_expected(guint salt) {
  for (guint i = 0; i < BYTES; i++)
    expected[i] = (guint8)((i + salt) * 2654435761U >> 17);
}

static void check_found(gsize bytes) {
  if (status == CL_SUCCESS)
    g_assert_cmpmem(found, bytes, expected, bytes);
}

static void check_buffer(cl_command_queue reader, gsize bytes) {
  STEP(clEnqueueReadBuffer(reader, buffer, CL_TRUE, 0, bytes, found, 0, NULL, NULL));
  check_found(bytes);
}

static void release_buffer(void) {
  cl_int released = buffer ? clReleaseMemObject(g_steal_pointer(&buffer)) : CL_SUCCESS;
  STEP(released);
}

static void stage_blocking(void) {
  change_expected(1);
  buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, BYTES, expected);
  check_buffer(queue, BYTES);
  change_expected(2);
  STEP(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES / 4, expected, 0, NULL, &events[0]));
  check_buffer(other_queue, BYTES / 4);
}

static void stage_in_background(void) {
  change_expected(3);
  buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, BYTES, NULL);
  STEP(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES / 4, expected, 0, NULL, &events[0]));
  STEP(clFlush(queue));
  STEP(clEnqueueReadBuffer(other_queue, buffer, CL_FALSE, 0, BYTES / 4, found, 1, &events[0], &events[1]));
  release_buffer();
  STEP(clWaitForEvents(1, &events[1]));
  check_found(BYTES / 4);
}

/* No event tells this program of a transfer that failed, so a later call must. */
static void stage_without_events(void) {
  change_expected(4);
  buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, BYTES, NULL);
  STEP(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES / 4, expected, 0, NULL, NULL));
  check_buffer(queue, 100);
  STEP(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES / 4, found, 0, NULL, NULL));
  STEP(clFinish(queue));
  check_found(BYTES / 4);
}

/* The pool never waits for a buffer to be cleared, so the turns go on until one has been reused. */
static void pool(void) {
  const gsize bytes = 100;
  for (guint turn = 0; turn < 4 || (count_of(CURE_POOL) == 0 && !simcard_state().failure_fired); turn++) {
    change_expected(turn);
    buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, NULL);
    STEP(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, expected, 0, NULL, NULL));
    STEP(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, found, 0, NULL, NULL));
    release_buffer();
    /* This one is asked for while the last is still in use. */
    buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, NULL);
    STEP(clFinish(queue));
    check_found(bytes);
    release_buffer();
    if (status != CL_SUCCESS)
      return;
  }
}

static void write_small(cl_mem_flags flags) {
  const gsize bytes = 100;
  buffer = MAKE(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, bytes, expected);
  for (gsize offset = 0; offset < bytes; offset += 20) {
    memset(expected + offset, (int)offset + 1, 8);
    STEP(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, 8, expected + offset, 0, NULL, NULL));
  }
  check_buffer(other_queue, bytes);
}

static void batch_by_kernel(void) {
  write_small(CL_MEM_READ_WRITE);
}

static void batch_by_writes(void) {
  write_small(CL_MEM_READ_ONLY);
}

static cl_program build(void) {
  const char *source = "kernel void set(global uchar *to) { *to = 7; }";
  cl_program program = MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
  STEP(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  return program;
}

/* The first program with this source was built before the fork, since a build takes as long as ten of these runs. */
static void builds(void) {
  programs[1] = build();
  buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, 1, NULL);
  cl_kernel kernel = MAKE(clCreateKernel, programs[1], "set");
  STEP(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  STEP(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
  g_clear_pointer(&kernel, clReleaseKernel);
  expected[0] = 7;
  check_buffer(queue, 1);
}

typedef struct {
  const char *path;
  CureId cure;
  const char *pose;
  void (*run)(void);
  gboolean starts_before_queues; /* which all the programs make alike */
} Sweep;

typedef struct {
  const Sweep *sweep;
  char card_settings[100];
} Failure;

enum {
  FAILURE_FIRED = 10,
  NOTHING_FAILED
};

static void clear_up(void) {
  release_buffer();
  for (guint i = 0; i < MAX_OBJECTS; i++) {
    g_clear_pointer(&events[i], clReleaseEvent);
    g_clear_pointer(&programs[i], clReleaseProgram);
  }
  g_clear_pointer(&queue, clReleaseCommandQueue);
  g_clear_pointer(&other_queue, clReleaseCommandQueue);
  g_clear_pointer(&context, clReleaseContext);
}

static int run_with_failure(const void *data) {
  const Failure *failure = data;
  if (failure->sweep->starts_before_queues)
    simcard_configure(failure->card_settings);
  queue = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  other_queue = MAKE(clCreateCommandQueue, context, device, 0);
  if (!failure->sweep->starts_before_queues)
    simcard_configure(failure->card_settings);
  failure->sweep->run();
  clear_up();
  /* Transfers that the program gave up on end in their own time. */
  gint64 deadline = g_get_monotonic_time() + SETTLING_SECONDS * G_TIME_SPAN_SECOND;
  while (simcard_state().live_objects > 0 && g_get_monotonic_time() < deadline)
    g_usleep(100);
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(live, ==, "");
  SimcardState state = simcard_state();
  g_assert_cmpuint(state.violations, ==, 0);
  if (state.failure_fired)
    return FAILURE_FIRED;
  assert_cl(status);
  g_assert_cmpuint(count_of(failure->sweep->cure), >, 0);
  return NOTHING_FAILED;
}

/* Returns whether the program made `nth` calls. */
static gboolean fail_call(const Sweep *sweep, const char *way, guint nth) {
  Failure failure = {.sweep = sweep};
  g_snprintf(failure.card_settings, sizeof failure.card_settings, "pose=%s,%s=%u", sweep->pose, way, nth);
  int outcome = cured_card_fork(run_with_failure, &failure);
  if (outcome != FAILURE_FIRED && outcome != NOTHING_FAILED)
    g_error("%s went wrong on a card with %s", sweep->path, failure.card_settings);
  return outcome == FAILURE_FIRED;
}

/* A sanitizer makes each run far slower, so there each call fails in only one of the ways. */
static void test_sweep(const void *data) {
  static const char *const ways[] = {"fail", "fail_status=" DRIVER_ERROR ",fail", "fail_for_good"};
  guint nth = 0;
  for (gboolean has_fired = TRUE; has_fired;) {
    nth++;
    has_fired = FALSE;
    for (gsize way = 0; way < G_N_ELEMENTS(ways); way++)
      if (!harness_is_sanitized() || way == nth % G_N_ELEMENTS(ways))
        has_fired |= fail_call(data, ways[way], nth);
  }
  g_test_message("%u calls", nth - 1);
  g_assert_cmpuint(nth, >, 10);
}

/* After a build that was not cached, the heap is in so many pieces that each child would take half a second. */
static int fill_kernel_cache(const void *data) {
  return clReleaseProgram(build());
}

int main(int argc, char **argv) {
  static const Sweep sweeps[] = {
      {.path = "/faults/stage/blocking", .cure = CURE_STAGE, .pose = "generic", .run = stage_blocking},
      {.path = "/faults/stage/background", .cure = CURE_STAGE, .pose = "nvidia", .run = stage_in_background},
      {.path = "/faults/stage/without-events", .cure = CURE_STAGE, .pose = "amd", .run = stage_without_events},
      {.path = "/faults/pool", .cure = CURE_POOL, .pose = "generic", .run = pool},
      {.path = "/faults/batch/by-kernel", .cure = CURE_BATCH, .pose = "generic", .run = batch_by_kernel},
      {.path = "/faults/batch/by-writes",
       .cure = CURE_BATCH,
       .pose = "generic",
       .run = batch_by_writes,
       .starts_before_queues = TRUE},
      {.path = "/faults/builds", .cure = CURE_BUILDS, .pose = "generic", .run = builds},
  };
  g_setenv(CURE_SETTINGS_VARIABLE, SETTINGS, TRUE);
  cured_card_init_for_forks(&argc, &argv);
  /* The children inherit the context, and a program that has been built. */
  assert_cl(clGetPlatformIDs(1, &platform, NULL));
  assert_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
  context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
  g_assert_cmpint(cured_card_fork(fill_kernel_cache, NULL), ==, CL_SUCCESS);
  programs[0] = build();
  assert_cl(status);
  for (gsize i = 0; i < G_N_ELEMENTS(sweeps); i++)
    g_test_add_data_func(sweeps[i].path, &sweeps[i], test_sweep);
  int result = harness_run();
  clear_up();
  return result;
}
