/* copy-loop buffer|flushed|usm|pinned-usm: a program that spends its time on copies to the device and back. */
#include "device/opencl.h"

#include <string.h>

#define BYTES ((size_t)32 << 20)
#define ROUNDS 8
#define check(call) g_assert_cmpint(call, ==, CL_SUCCESS)

typedef struct {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Session;

typedef void *(*AllocateOnHost)(cl_context, const void *, size_t, cl_uint, cl_int *);
typedef void *(*AllocateOnDevice)(cl_context, cl_device_id, const void *, size_t, cl_uint, cl_int *);
typedef cl_int (*Copy)(cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint, const cl_event *, cl_event *);
typedef cl_int (*Free)(cl_context, void *);

static void *fetch(const Session *session, const char *name) {
  void *function = clGetExtensionFunctionAddressForPlatform(session->platform, name);
  g_assert_nonnull(function);
  return function;
}

static void copy_through_buffer(const Session *session) {
  g_autofree guint8 *sent = memset(g_malloc(BYTES), 7, BYTES);
  g_autofree guint8 *received = g_malloc0(BYTES);
  cl_mem buffer = clCreateBuffer(session->context, 0, BYTES, NULL, NULL);
  for (int round = 0; round < ROUNDS; round++)
    check(clEnqueueWriteBuffer(session->queue, buffer, CL_TRUE, 0, BYTES, sent, 0, NULL, NULL));
  check(clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, BYTES, received, 0, NULL, NULL));
  g_assert_cmpint(received[BYTES - 1], ==, 7);
  check(clReleaseMemObject(buffer));
}

/* Only clFinish waits for these copies. */
static void copy_and_flush(const Session *session) {
  g_autofree guint8 *sent = memset(g_malloc(BYTES), 7, BYTES);
  g_autofree guint8 *received = g_malloc0(BYTES);
  cl_mem buffer = clCreateBuffer(session->context, 0, BYTES, NULL, NULL);
  check(clEnqueueWriteBuffer(session->queue, buffer, CL_FALSE, 0, BYTES, sent, 0, NULL, NULL));
  check(clEnqueueReadBuffer(session->queue, buffer, CL_FALSE, 0, BYTES, received, 0, NULL, NULL));
  check(clFlush(session->queue));
  check(clFinish(session->queue));
  g_assert_cmpint(received[0] + received[BYTES - 1], ==, 14);
  check(clReleaseMemObject(buffer));
}

static void copy_through_usm(const Session *session, gboolean pins) {
  AllocateOnHost allocate_on_host = fetch(session, "clHostMemAllocINTEL");
  AllocateOnDevice allocate_on_device = fetch(session, "clDeviceMemAllocINTEL");
  Copy copy = fetch(session, "clEnqueueMemcpyINTEL");
  Free release = fetch(session, "clMemBlockingFreeINTEL");
  g_autofree guint8 *heap = pins ? NULL : g_malloc(BYTES);
  guint8 *host = pins ? allocate_on_host(session->context, NULL, BYTES, 0, NULL) : heap;
  guint8 *remote = allocate_on_device(session->context, session->device, NULL, BYTES, 0, NULL);
  memset(host, 7, BYTES);
  for (int round = 0; round < ROUNDS; round++)
    check(copy(session->queue, CL_TRUE, remote, host, BYTES, 0, NULL, NULL));
  host[BYTES - 1] = 0;
  check(copy(session->queue, CL_TRUE, host, remote, BYTES, 0, NULL, NULL));
  g_assert_cmpint(host[BYTES - 1], ==, 7);
  check(release(session->context, remote));
  if (pins)
    check(release(session->context, host));
}

int main(int argc, char **argv) {
  Session session;
  g_assert_cmpint(argc, ==, 2);
  check(clGetPlatformIDs(1, &session.platform, NULL));
  check(clGetDeviceIDs(session.platform, CL_DEVICE_TYPE_ALL, 1, &session.device, NULL));
  session.context = clCreateContext(NULL, 1, &session.device, NULL, NULL, NULL);
  session.queue = clCreateCommandQueue(session.context, session.device, 0, NULL);
  if (g_str_equal(argv[1], "buffer"))
    copy_through_buffer(&session);
  else if (g_str_equal(argv[1], "flushed"))
    copy_and_flush(&session);
  else
    copy_through_usm(&session, g_str_equal(argv[1], "pinned-usm"));
  check(clReleaseCommandQueue(session.queue));
  check(clReleaseContext(session.context));
  return 0;
}
