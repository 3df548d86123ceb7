/* The layer under a loader and a driver of OpenCL 1.0, both played here. */
#define CL_TARGET_OPENCL_VERSION 300
#include "capture/wire.h"
#include "harness.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdatomic.h>

#define ALL_ENTRIES ((cl_uint)(sizeof(cl_icd_dispatch) / sizeof(void *)))
#define OLD_ENTRIES ((cl_uint)(offsetof(cl_icd_dispatch, clCreateFromGLBuffer) / sizeof(void *)))
#define PROFILING CL_QUEUE_PROFILING_ENABLE

static cl_command_queue_properties in_driver;
static pfn_clInitLayer init;
static const cl_icd_dispatch *layer;

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                                     cl_int *status) {
  in_driver = bits;
  *status = CL_SUCCESS;
  return (cl_command_queue)&in_driver;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *bytes) {
  return CL_INVALID_VALUE;
}

static cl_int set_property(cl_command_queue queue, cl_command_queue_properties bits, cl_bool enable,
                           cl_command_queue_properties *before) {
  *before = in_driver;
  in_driver = enable ? in_driver | bits : in_driver & ~bits;
  return CL_SUCCESS;
}

static size_t bytes_given;

static cl_int usm_copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                       cl_uint wait_count, const cl_event *waits, cl_event *event) {
  bytes_given = bytes;
  return CL_OUT_OF_RESOURCES;
}

static cl_int usm_fill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_bytes, size_t bytes,
                       cl_uint wait_count, const cl_event *waits, cl_event *event) {
  bytes_given = bytes;
  return CL_SUCCESS;
}

static cl_int run_buffer(cl_uint queue_count, cl_command_queue *queues, void *buffer, cl_uint wait_count,
                         const cl_event *waits, cl_event *event) {
  return CL_INVALID_OPERATION;
}

static void *get_extension(const char *name) {
  if (strstr(name, "CommandBuffer"))
    return run_buffer;
  return strstr(name, "Fill") ? (void *)usm_fill : (void *)usm_copy;
}

static atomic_bool is_held_back, is_event_released;

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint wait_count, const cl_event *waits,
                     cl_event *event) {
  *event = (cl_event)&is_held_back;
  return CL_SUCCESS;
}

/* As NVIDIA's does, it gives a command that is held back the START and END of an earlier one. */
static cl_int get_stamp(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *bytes) {
  *(cl_ulong *)value = is_held_back && name < CL_PROFILING_COMMAND_START ? 0 : name;
  return CL_SUCCESS;
}

static cl_int release_event(cl_event event) {
  is_event_released = TRUE;
  return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
  return CL_SUCCESS;
}

static const cl_icd_dispatch driver = {.clEnqueueTask = launch,
                                       .clGetEventProfilingInfo = get_stamp,
                                       .clReleaseEvent = release_event,
                                       .clWaitForEvents = wait_for_events,
                                       .clGetExtensionFunctionAddress = get_extension,
                                       .clCreateCommandQueue = create_queue,
                                       .clGetDeviceInfo = get_device_info,
                                       .clSetCommandQueueProperty = set_property};

static void test_it_offers_only_what_it_can_pass_on(void) {
  cl_uint entries = 0;
  const cl_icd_dispatch *table = NULL;
  g_assert_cmpint(init(OLD_ENTRIES - 1, &driver, &entries, &table), ==, CL_INVALID_VALUE);
  g_assert_cmpint(init(ALL_ENTRIES + 10, &driver, &entries, &table), ==, CL_SUCCESS);
  g_assert_cmpuint(entries, ==, OLD_ENTRIES);
}

static void test_profiling_can_be_turned_on_and_off(void) {
  cl_command_queue queue = layer->clCreateCommandQueue(NULL, NULL, 0, NULL);
  for (guint turn = 0; turn < 3; turn++) {
    cl_command_queue_properties before = 0;
    cl_bool was_on = turn % 2;
    g_assert_cmpint(layer->clSetCommandQueueProperty(queue, PROFILING, !was_on, &before), ==, CL_SUCCESS);
    g_assert_cmpuint(before, ==, was_on ? PROFILING : 0);
    g_assert_cmpuint(in_driver, ==, PROFILING);
  }
}

static void test_commands_of_extensions_are_recorded(void) {
  __typeof__(usm_copy) *copy = layer->clGetExtensionFunctionAddress("clEnqueueMemcpyINTEL");
  __typeof__(usm_fill) *fill = layer->clGetExtensionFunctionAddress("clEnqueueMemFillINTEL");
  __typeof__(run_buffer) *run = layer->clGetExtensionFunctionAddress("clEnqueueCommandBufferKHR");
  g_assert_cmpint(copy(NULL, CL_FALSE, NULL, NULL, 7, 0, NULL, NULL), ==, CL_OUT_OF_RESOURCES);
  g_assert_cmpuint(bytes_given, ==, 7);
  g_assert_cmpint(fill(NULL, NULL, NULL, 1, 9, 0, NULL, NULL), ==, CL_SUCCESS);
  g_assert_cmpuint(bytes_given, ==, 9);
  g_assert_cmpint(run(0, NULL, NULL, 0, NULL, NULL), ==, CL_INVALID_OPERATION);
  g_autoptr(Outcome) logged = harness_shell("grep -aohE 'clEnqueue[A-Za-z]+(INTEL|KHR)' [0-9]*");
  g_assert_cmpstr(logged->out, ==, "clEnqueueMemcpyINTEL\nclEnqueueMemFillINTEL\nclEnqueueCommandBufferKHR\n");
}

static void test_other_commands_are_noted_when_fetched(void) {
  g_assert_true(layer->clGetExtensionFunctionAddress("clEnqueueWaitSemaphoresEXT") == (void *)usm_copy);
  g_assert_true(layer->clGetExtensionFunctionAddress("clCreateSemaphoreEXT") == (void *)usm_copy);
  g_autoptr(Outcome) logged = harness_shell("grep -aohE 'cl[A-Za-z]+EXT' [0-9]*");
  g_assert_cmpstr(logged->out, ==, "clEnqueueWaitSemaphoresEXT\n");
}

/* The layer looks for stamps after every wait, and lets an event go once it has them. */
static void test_stale_stamps_end_no_command(void) {
  cl_command_queue queue = layer->clCreateCommandQueue(NULL, NULL, 0, NULL);
  is_held_back = TRUE;
  g_assert_cmpint(layer->clEnqueueTask(queue, NULL, 0, NULL, NULL), ==, CL_SUCCESS);
  layer->clWaitForEvents(0, NULL);
  g_assert_false(is_event_released);
  is_held_back = FALSE;
  while (!is_event_released)
    layer->clWaitForEvents(0, NULL);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_setenv(WIRE_FOLDER_VARIABLE, ".", TRUE);
  void *library = dlopen(g_getenv("RIFFLE_LAYER"), RTLD_NOW);
  g_assert_nonnull(library);
  init = (pfn_clInitLayer)dlsym(library, "clInitLayer");
  g_assert_cmpint(init(OLD_ENTRIES, &driver, &(cl_uint){0}, &layer), ==, CL_SUCCESS);
  g_test_add_func("/dispatch/it-offers-only-what-it-can-pass-on", test_it_offers_only_what_it_can_pass_on);
  g_test_add_func("/dispatch/profiling-can-be-turned-on-and-off", test_profiling_can_be_turned_on_and_off);
  g_test_add_func("/dispatch/commands-of-extensions", test_commands_of_extensions_are_recorded);
  g_test_add_func("/dispatch/other-commands-are-noted", test_other_commands_are_noted_when_fetched);
  g_test_add_func("/dispatch/stale-stamps-end-no-command", test_stale_stamps_end_no_command);
  return harness_run();
}
