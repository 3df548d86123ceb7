/* The layer under a loader and a driver of OpenCL 1.0, both played here. */
#define CL_TARGET_OPENCL_VERSION 300
#include "capture/wire.h"
#include "harness.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>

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

static const cl_icd_dispatch driver = {.clCreateCommandQueue = create_queue,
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

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_setenv(WIRE_FOLDER_VARIABLE, ".", TRUE);
  void *library = dlopen(g_getenv("RIFFLE_LAYER"), RTLD_NOW);
  g_assert_nonnull(library);
  init = (pfn_clInitLayer)dlsym(library, "clInitLayer");
  g_assert_cmpint(init(OLD_ENTRIES, &driver, &(cl_uint){0}, &layer), ==, CL_SUCCESS);
  g_test_add_func("/dispatch/it-offers-only-what-it-can-pass-on", test_it_offers_only_what_it_can_pass_on);
  g_test_add_func("/dispatch/profiling-can-be-turned-on-and-off", test_profiling_can_be_turned_on_and_off);
  return harness_run();
}
