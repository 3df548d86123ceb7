/* Intel's unified shared memory. Like SVM it is reached by pointers, so its allocations are recorded as SVM. */
#include "capture/layer/calls/failure.h"
#include "capture/layer/calls/transfer.h"
#include "capture/layer/objects/kernel.h"

#include <string.h>

typedef enum {
  USM_HOST,
  USM_DEVICE,
  USM_SHARED,
  USM_FREE,
  USM_BLOCKING_FREE,
  USM_ARGUMENT,
  USM_COPY,
  USM_FILL,
  USM_SET,
  USM_MIGRATE,
  USM_ADVISE,
  USM_FUNCTION_COUNT
} UsmFunction;

static Extension functions[USM_FUNCTION_COUNT];

/* The driver's function, which has the type of its stand-in. */
#define REAL(function, stand_in) ((__typeof__(&(stand_in)))functions[function].real)

/* As ENQUEUE, for a function of this file. */
#define ENQUEUE_USM(it, function, stand_in, activity, ...)                                                             \
  (command_begin(it, functions[function].name, activity, queue, wait_count, waits, event),                             \
   call_returned(&(it)->call, REAL(function, stand_in)(queue, __VA_ARGS__, wait_count, waits, (it)->event)))

static void *allocate_on_host(cl_context context, const cl_bitfield *properties, size_t bytes, cl_uint alignment,
                              cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(functions[USM_HOST].name, ACTIVITY_ALLOCATE);
  void *address = REAL(USM_HOST, allocate_on_host)(context, properties, bytes, alignment, &status);
  call_returned(&call, status);
  transfer_log_pointer_allocation(&call, context, address, bytes);
  memory_note_host_side(address);
  /* It is the host's side of transfers, yet kernels can write to it. */
  contents_distrust_heap();
  return created(address, status, status_out);
}

static void *allocate_on_device(cl_context context, cl_device_id device, const cl_bitfield *properties, size_t bytes,
                                cl_uint alignment, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(functions[USM_DEVICE].name, ACTIVITY_ALLOCATE);
  void *address = REAL(USM_DEVICE, allocate_on_device)(context, device, properties, bytes, alignment, &status);
  call_returned(&call, status);
  transfer_log_pointer_allocation(&call, context, address, bytes);
  return created(address, status, status_out);
}

static void *allocate_shared(cl_context context, cl_device_id device, const cl_bitfield *properties, size_t bytes,
                             cl_uint alignment, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(functions[USM_SHARED].name, ACTIVITY_ALLOCATE);
  void *address = REAL(USM_SHARED, allocate_shared)(context, device, properties, bytes, alignment, &status);
  call_returned(&call, status);
  transfer_log_pointer_allocation(&call, context, address, bytes);
  return created(address, status, status_out);
}

/* The memory is forgotten first, since another thread may be given the same address at once. */
static cl_int release_by(UsmFunction function, cl_context context, void *address) {
  cl_int (*real)(cl_context, void *) = functions[function].real;
  TraceRecord call = call_begin(functions[function].name, ACTIVITY_RELEASE);
  contents_before_unmapping();
  gboolean known = memory_release(in_svm(address), &call);
  call_returned(&call, real(context, address));
  if (known || call.status != CL_SUCCESS)
    call_log(&call);
  return call.status;
}

static cl_int release(cl_context context, void *address) {
  return release_by(USM_FREE, context, address);
}

static cl_int release_when_idle(cl_context context, void *address) {
  return release_by(USM_BLOCKING_FREE, context, address);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const void *address) {
  cl_int status = REAL(USM_ARGUMENT, set_argument)(kernel, index, address);
  if (status == CL_SUCCESS)
    kernel_set_svm_argument(kernel, index, address);
  return note_failure(functions[USM_ARGUMENT].name, status);
}

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                   ORDER_PARAMETERS) {
  TracedCommand it;
  contents_before_read(to, bytes);
  ENQUEUE_USM(&it, USM_COPY, copy, ACTIVITY_COPY, blocking, to, from, bytes);
  return transfer_end_pointer_copy(&it, to, from, bytes, blocking);
}

static cl_int fill(cl_command_queue queue, void *address, const void *pattern, size_t pattern_bytes, size_t bytes,
                   ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE_USM(&it, USM_FILL, fill, ACTIVITY_OTHER, address, pattern, pattern_bytes, bytes);
  it.host = host_stretch(address, bytes);
  return transfer_end_fill(&it, in_svm(address), bytes);
}

static cl_int set_bytes(cl_command_queue queue, void *address, cl_int value, size_t bytes, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE_USM(&it, USM_SET, set_bytes, ACTIVITY_OTHER, address, value, bytes);
  it.host = host_stretch(address, bytes);
  return transfer_end_fill(&it, in_svm(address), bytes);
}

static cl_int migrate(cl_command_queue queue, const void *address, size_t bytes, cl_mem_migration_flags flags,
                      ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE_USM(&it, USM_MIGRATE, migrate, ACTIVITY_OTHER, address, bytes, flags);
  return transfer_end_migration(&it, in_svm(address), bytes, flags);
}

static cl_int advise(cl_command_queue queue, const void *address, size_t bytes, cl_uint advice, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE_USM(&it, USM_ADVISE, advise, ACTIVITY_OTHER, address, bytes, advice);
  return command_end(&it, CL_FALSE);
}

static Extension functions[USM_FUNCTION_COUNT] = {
    [USM_HOST] = {.name = "clHostMemAllocINTEL", .wrapper = allocate_on_host},
    [USM_DEVICE] = {.name = "clDeviceMemAllocINTEL", .wrapper = allocate_on_device},
    [USM_SHARED] = {.name = "clSharedMemAllocINTEL", .wrapper = allocate_shared},
    [USM_FREE] = {.name = "clMemFreeINTEL", .wrapper = release},
    [USM_BLOCKING_FREE] = {.name = "clMemBlockingFreeINTEL", .wrapper = release_when_idle},
    [USM_ARGUMENT] = {.name = "clSetKernelArgMemPointerINTEL", .wrapper = set_argument},
    [USM_COPY] = {.name = "clEnqueueMemcpyINTEL", .wrapper = copy},
    [USM_FILL] = {.name = "clEnqueueMemFillINTEL", .wrapper = fill},
    [USM_SET] = {.name = "clEnqueueMemsetINTEL", .wrapper = set_bytes},
    [USM_MIGRATE] = {.name = "clEnqueueMigrateMemINTEL", .wrapper = migrate},
    [USM_ADVISE] = {.name = "clEnqueueMemAdviseINTEL", .wrapper = advise},
};

Extension *usm_find_extension(const char *name) {
  for (UsmFunction function = 0; function < USM_FUNCTION_COUNT; function++) {
    if (strcmp(name, functions[function].name) == 0)
      return &functions[function];
  }
  return NULL;
}
