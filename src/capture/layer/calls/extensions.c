/* Hands out the functions of extensions, which bypass the loader's table. */
#include "capture/layer/objects/kernel.h"

#include <stdatomic.h>
#include <string.h>

typedef cl_int (*EnqueueCommandBuffer)(cl_uint queue_count, cl_command_queue *queues, void *buffer, ORDER_PARAMETERS);

static Extension command_buffer_extension;

/* One event cannot time the many commands of a buffer, so it stands as a launch without device times. */
static cl_int enqueue_command_buffer(cl_uint queue_count, cl_command_queue *queues, void *buffer, ORDER_PARAMETERS) {
  EnqueueCommandBuffer real = (EnqueueCommandBuffer)command_buffer_extension.real;
  TraceRecord call = call_begin(command_buffer_extension.name, ACTIVITY_KERNEL);
  return call_end(&call, real(queue_count, queues, buffer, wait_count, waits, event));
}

static Extension command_buffer_extension = {.name = "clEnqueueCommandBufferKHR", .wrapper = enqueue_command_buffer};

static Extension *find_extension(const char *name) {
  Extension *extensions[] = {&create_buffer_nv_extension, &create_queue_khr_extension, &command_buffer_extension};
  for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
    if (strcmp(name, extensions[i]->name) == 0)
      return extensions[i];
  }
  return usm_find_extension(name);
}

/* The time of such a command would pass for the host's, so the trace must say that the program could enqueue it. */
static void log_unrecorded_command(const char *name) {
  TraceRecord call = call_begin(UNRECORDED_FETCH_NAME, ACTIVITY_SETUP);
  call.label = name;
  call_end(&call, CL_SUCCESS);
}

/* A wrapper can stand for one driver's function, so a second driver's is left as it is. */
static void *wrap_extension(const char *name, void *real) {
  if (!real)
    return NULL;
  Extension *extension = find_extension(name);
  void *known = NULL;
  if (extension && (atomic_compare_exchange_strong(&extension->real, &known, real) || known == real))
    return extension->wrapper;
  if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0)
    log_unrecorded_command(name);
  /* These make memory objects out of the layer's sight. */
  if (strstr(name, "clCreateFrom") || strstr(name, "clImport") || strstr(name, "clCreateBuffer") ||
      strstr(name, "clCreateImage"))
    kernels_expect_foreign_memory();
  return real;
}

static void *get_extension(const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(cl_platform_id platform, const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

void extensions_install(cl_icd_dispatch *table) {
  table->clGetExtensionFunctionAddress = get_extension;
  table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
}
