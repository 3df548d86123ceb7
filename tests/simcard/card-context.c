#include "card-context.h"

#include <string.h>

CardContext card;
static guint violations_seen;

typedef struct {
  const char *settings;
  void (*test)(void);
} Case;

static void run_case(const void *data) {
  const Case *test_case = data;
  card_context_open(test_case->settings);
  test_case->test();
  card_context_close();
}

void card_context_add(const char *path, const char *settings, void (*test)(void)) {
  g_test_add_data_func_full(path, g_memdup2(&(Case){settings, test}, sizeof(Case)), run_case, g_free);
}

static void keep_explanation(const char *text, const void *data, size_t size, void *user_data) {
  g_strlcpy(card.explanation, text, sizeof card.explanation);
}

static void release_buffer(void *buffer) {
  assert_cl(clReleaseMemObject(buffer));
}

void card_context_open(const char *settings) {
  simcard_configure(settings);
  violations_seen = 0;
  card = (CardContext){.buffers = g_ptr_array_new_with_free_func(release_buffer)};
  assert_cl(clGetPlatformIDs(1, &card.platform, NULL));
  assert_cl(clGetDeviceIDs(card.platform, CL_DEVICE_TYPE_GPU, 1, &card.device, NULL));
  card.context = clCreateContext(NULL, 1, &card.device, keep_explanation, NULL, NULL);
  card.queue = clCreateCommandQueue(card.context, card.device, CL_QUEUE_PROFILING_ENABLE, NULL);
  card.other_queue = clCreateCommandQueue(card.context, card.device, 0, NULL);
  g_assert_nonnull(card.other_queue);
}

void card_context_close(void) {
  assert_cl(clFinish(card.queue));
  assert_cl(clFinish(card.other_queue));
  g_clear_pointer(&card.buffers, g_ptr_array_unref);
  g_clear_pointer(&card.add, clReleaseKernel);
  g_clear_pointer(&card.program, clReleaseProgram);
  assert_cl(clReleaseCommandQueue(card.queue));
  assert_cl(clReleaseCommandQueue(card.other_queue));
  assert_cl(clReleaseContext(card.context));
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(live, ==, "");
  SimcardState state = simcard_state();
  g_assert_cmpuint(state.violations, ==, violations_seen);
  g_assert_cmpuint(state.device_bytes + state.pinned_bytes, ==, 0);
}

void assert_violation(const char *part) {
  g_assert_cmpuint(simcard_state().violations, ==, ++violations_seen);
  g_autofree char *text = simcard_dup_violations();
  assert_contains(g_strrstr(text, "simcard: "), part);
}

static cl_mem keep(cl_mem buffer) {
  g_assert_nonnull(buffer);
  g_ptr_array_add(card.buffers, buffer);
  return buffer;
}

cl_mem card_context_buffer(cl_mem_flags flags, gsize size, void *host) {
  return keep(clCreateBuffer(card.context, flags, size, host, NULL));
}

cl_mem card_context_host_only_buffer(gsize size) {
  CreateBufferNV create = clGetExtensionFunctionAddressForPlatform(card.platform, "clCreateBufferNV");
  return keep(create(card.context, 0, NV_MEM_LOCATION_HOST | NV_MEM_PINNED, size, NULL, NULL));
}

cl_mem card_context_buffer_of(guint8 value) {
  guint8 bytes[SMALL];
  return card_context_buffer(CL_MEM_COPY_HOST_PTR, SMALL, memset(bytes, value, SMALL));
}

guint8 *card_context_map(cl_mem buffer, cl_map_flags flags, gsize size) {
  cl_int status = CL_SUCCESS;
  guint8 *pointer = clEnqueueMapBuffer(card.queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &status);
  assert_cl(status);
  return pointer;
}

void card_context_unmap(cl_mem buffer, void *pointer) {
  assert_cl(clEnqueueUnmapMemObject(card.queue, buffer, pointer, 0, NULL, NULL));
  assert_cl(clFinish(card.queue));
}

cl_int card_context_write(cl_mem buffer, const void *host, gsize size, cl_event *event) {
  return clEnqueueWriteBuffer(card.queue, buffer, CL_FALSE, 0, size, host, 0, NULL, event);
}

cl_kernel card_context_kernel(void) {
  const char *source = "kernel void add(global const uchar *from, global uchar *to, uchar amount) {"
                       "  to[get_global_id(0)] = from[get_global_id(0)] + amount;"
                       "}";
  if (!card.add) {
    card.program = clCreateProgramWithSource(card.context, 1, &source, NULL, NULL);
    assert_cl(clBuildProgram(card.program, 0, NULL, NULL, NULL, NULL));
    card.add = clCreateKernel(card.program, "add", NULL);
  }
  return card.add;
}

cl_int card_context_launch(cl_mem from, cl_mem to, guint8 amount, cl_event *event) {
  assert_cl(clSetKernelArg(card_context_kernel(), 0, sizeof from, &from));
  return card_context_launch_into(to, amount, event);
}

cl_int card_context_launch_into(cl_mem to, guint8 amount, cl_event *event) {
  assert_cl(clSetKernelArg(card.add, 1, sizeof to, &to));
  assert_cl(clSetKernelArg(card.add, 2, sizeof amount, &amount));
  return clEnqueueNDRangeKernel(card.queue, card.add, 1, NULL, &(size_t){SMALL}, NULL, 0, NULL, event);
}

void assert_bytes(const guint8 *bytes, guint8 value) {
  for (gsize i = 0; i < SMALL; i++)
    g_assert_cmpuint(bytes[i], ==, value);
}

void assert_buffer(cl_mem buffer, guint8 value) {
  guint8 bytes[SMALL];
  assert_cl(clEnqueueReadBuffer(card.queue, buffer, CL_TRUE, 0, SMALL, bytes, 0, NULL, NULL));
  assert_bytes(bytes, value);
}
