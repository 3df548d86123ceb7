/* cure-subject SCENARIO [SEED]
 *
 * An OpenCL program for `riffle cure --check`. It fills a buffer from the seed, and fetches it in the scenario's way.
 * It never looks at what it fetched, and wipes it as early as it may, so only a hash taken in time can see a change. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <glib.h>
#include <semaphore.h>
#include <string.h>

#define SIDE 64
#define BYTES ((size_t)SIDE * SIDE)
#define THREADS 4
#define check(call) g_assert_cmpint(call, ==, CL_SUCCESS)
#define ALONE 0, NULL, NULL

static const size_t corner[3] = {0}, square[3] = {SIDE, SIDE, 1};
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static guint8 fetched[2 * BYTES];
static guint seed;

static cl_command_queue new_queue(void) {
  return clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

static cl_mem new_buffer(void) {
  return clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
}

static cl_mem new_filled_buffer(cl_command_queue on_queue, guint first) {
  guint8 bytes[BYTES];
  for (size_t i = 0; i < BYTES; i++)
    bytes[i] = (first + i) % 251;
  cl_mem filled = new_buffer();
  check(clEnqueueWriteBuffer(on_queue, filled, CL_TRUE, 0, BYTES, bytes, ALONE));
  return filled;
}

static void wipe(void) {
  memset(fetched, 0, sizeof fetched);
}

static cl_event start_read(void) {
  cl_event event = NULL;
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, fetched, 0, NULL, &event));
  check(clFlush(queue));
  return event;
}

static void run_nothing(void) {}

static void run_read(void) {
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, fetched, ALONE));
  wipe();
}

static void run_finish(void) {
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, fetched, ALONE));
  check(clFinish(queue));
  wipe();
}

static void run_wait(void) {
  cl_event event = start_read();
  check(clWaitForEvents(1, &event));
  wipe();
  check(clReleaseEvent(event));
}

static void run_poll(void) {
  cl_event event = start_read();
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; g_thread_yield())
    check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  wipe();
  check(clReleaseEvent(event));
}

static void CL_CALLBACK on_read(cl_event event, cl_int status, void *done) {
  wipe();
  sem_post(done);
}

static void run_callback(void) {
  static sem_t done;
  sem_init(&done, 0, 0);
  cl_event event = start_read();
  check(clSetEventCallback(event, CL_COMPLETE, on_read, &done));
  sem_wait(&done);
  check(clReleaseEvent(event));
}

/* The rows lie apart, and the gaps between them, which did not come from the device, differ in every run. */
static void run_rectangle(void) {
  for (size_t i = 0; i < sizeof fetched; i++)
    fetched[i] = g_random_int();
  check(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, corner, corner, square, SIDE, 0, (size_t)2 * SIDE, 0, fetched,
                                ALONE));
}

static void run_image(void) {
  const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);
  check(clEnqueueCopyBufferToImage(queue, buffer, image, 0, corner, square, ALONE));
  check(clEnqueueReadImage(queue, image, CL_TRUE, corner, square, 0, 0, fetched, ALONE));
  check(clReleaseMemObject(image));
}

static void run_map(void) {
  void *mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, ALONE, NULL);
  check(clFinish(queue));
  memset(mapped, 0, BYTES);
  check(clEnqueueUnmapMemObject(queue, buffer, mapped, ALONE));
}

static void run_svm(void) {
  void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, shared, ALONE));
  check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, BYTES, ALONE));
  check(clEnqueueSVMUnmap(queue, shared, ALONE));
  check(clFinish(queue));
  clSVMFree(context, shared);
}

/* The second read lands on the first before the program could have looked. */
static void run_overwritten(void) {
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, fetched, ALONE));
  run_read();
}

static void run_unwritten(void) {
  check(clReleaseMemObject(buffer));
  buffer = new_buffer();
  run_read();
}

static gpointer read_own_buffer(gpointer number) {
  guint8 bytes[BYTES];
  cl_command_queue own_queue = new_queue();
  cl_mem own = new_filled_buffer(own_queue, GPOINTER_TO_UINT(number));
  check(clEnqueueReadBuffer(own_queue, own, CL_FALSE, 0, BYTES, bytes, ALONE));
  check(clFinish(own_queue));
  check(clReleaseMemObject(own));
  check(clReleaseCommandQueue(own_queue));
  return NULL;
}

/* The seed decides which thread goes first. */
static void run_turns(void) {
  for (guint i = 0; i < THREADS; i++)
    g_thread_join(g_thread_new(NULL, read_own_buffer, GUINT_TO_POINTER((seed + i) % THREADS)));
}

static void run_threads(void) {
  GThread *threads[THREADS];
  for (guint i = 0; i < THREADS; i++)
    threads[i] = g_thread_new(NULL, read_own_buffer, GUINT_TO_POINTER(i));
  for (guint i = 0; i < THREADS; i++)
    g_thread_join(threads[i]);
}

static const struct {
  const char *name;
  void (*run)(void);
} scenarios[] = {
    {"nothing", run_nothing},
    {"read", run_read},
    {"finish", run_finish},
    {"wait", run_wait},
    {"poll", run_poll},
    {"callback", run_callback},
    {"rectangle", run_rectangle},
    {"image", run_image},
    {"map", run_map},
    {"svm", run_svm},
    {"overwritten", run_overwritten},
    {"unwritten", run_unwritten},
    {"turns", run_turns},
    {"threads", run_threads},
};

static void run_on_device(void (*run)(void)) {
  cl_platform_id platform = NULL;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = new_queue();
  buffer = new_filled_buffer(queue, seed);
  run();
  check(clFinish(queue));
  check(clReleaseMemObject(buffer));
  check(clReleaseCommandQueue(queue));
  check(clReleaseContext(context));
}

int main(int argc, char **argv) {
  seed = argc > 2 ? (guint)g_ascii_strtoull(argv[2], NULL, 10) : 0;
  for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS(scenarios); i++) {
    if (g_str_equal(argv[1], scenarios[i].name)) {
      run_on_device(scenarios[i].run);
      return 0;
    }
  }
  return 2;
}
