/* Making kernels, giving them arguments, and launching them. */
#include "capture/layer/calls/command.h"
#include "capture/layer/calls/failure.h"
#include "capture/layer/contents.h"
#include "capture/layer/objects/kernel.h"
#include "capture/wire.h"

typedef struct {
  char text[4 * WIRE_LONGEST_TEXT];
} KernelName;

/* NULL where the driver has none. `status` is that of a call which was given the handle. */
static const char *get_name(cl_kernel handle, cl_int status, KernelName *name) {
  if (!handle || status == CL_INVALID_KERNEL)
    return NULL;
  cl_int answer = next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name->text, name->text, NULL);
  return answer == CL_SUCCESS ? name->text : NULL;
}

static cl_kernel create(cl_program program, const char *name, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateKernel", ACTIVITY_SETUP);
  cl_kernel handle = next.clCreateKernel(program, name, &status);
  if (handle)
    kernel_add(handle);
  call.label = name;
  return call_end_creating(&call, handle, &status, status_out);
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *handles, cl_uint *count_out) {
  cl_uint count = 0;
  cl_uint *counted = count_out ? count_out : &count;
  TraceRecord call = call_begin("clCreateKernelsInProgram", ACTIVITY_SETUP);
  cl_int status = next.clCreateKernelsInProgram(program, room, handles, counted);
  for (cl_uint i = 0; status == CL_SUCCESS && handles && i < MIN(room, *counted); i++)
    kernel_add(handles[i]);
  return call_end(&call, status);
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCloneKernel", ACTIVITY_SETUP);
  cl_kernel handle = next.clCloneKernel(original, &status);
  if (handle)
    kernel_add_clone(handle, original);
  return call_end_creating(&call, handle, &status, status_out);
}

static cl_int retain(cl_kernel handle) {
  cl_int status = next.clRetainKernel(handle);
  kernel_count_reference(handle, status == CL_SUCCESS);
  return note_failure("clRetainKernel", status);
}

/* It is forgotten first, since another thread may be given the same handle at once. */
static cl_int release(cl_kernel handle) {
  kernel_count_reference(handle, -1);
  return note_failure("clReleaseKernel", next.clReleaseKernel(handle));
}

static cl_int log_refused_argument(const char *function, cl_kernel handle, cl_int status) {
  KernelName name;
  TraceRecord call = call_begin(function, ACTIVITY_OTHER);
  call.label = get_name(handle, status, &name);
  return call_end(&call, status);
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value) {
  cl_int status = next.clSetKernelArg(handle, index, bytes, value);
  if (status != CL_SUCCESS)
    return log_refused_argument("clSetKernelArg", handle, status);
  kernel_set_argument(handle, index, bytes, value);
  return status;
}

static cl_int set_svm_argument(cl_kernel handle, cl_uint index, const void *address) {
  cl_int status = next.clSetKernelArgSVMPointer(handle, index, address);
  if (status != CL_SUCCESS)
    return log_refused_argument("clSetKernelArgSVMPointer", handle, status);
  kernel_set_svm_argument(handle, index, address);
  return status;
}

/* Extensions use this call too, to let a kernel follow pointers of their own kinds. */
static cl_int set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t bytes, const void *value) {
  cl_int status = next.clSetKernelExecInfo(handle, name, bytes, value);
  if (status != CL_SUCCESS)
    return log_refused_argument("clSetKernelExecInfo", handle, status);
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && value)
    kernel_allow_pointers(handle, value, bytes / sizeof(void *));
  else
    kernel_allow_pointers(handle, NULL, 0);
  return status;
}

static cl_int launch_end(TracedCommand *it, cl_kernel handle) {
  KernelName name;
  if (!it->call.label)
    it->call.label = get_name(handle, it->call.status, &name);
  it->call.traffic = TRAFFIC_SCAN;
  cl_int status = command_end(it, CL_FALSE);
  it->call.label = NULL;
  return status;
}

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t *offsets,
                     const size_t *sizes, const size_t *group_sizes, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueNDRangeKernel, ACTIVITY_KERNEL, handle, dimensions, offsets, sizes, group_sizes);
  if (command_accepted(&it))
    kernel_describe_launch(&it.call, handle, dimensions, sizes, group_sizes);
  /* Its buffers show whether the next launch tries the same work with another local size. */
  if (it.call.status == CL_INVALID_WORK_GROUP_SIZE || it.call.status == CL_INVALID_WORK_ITEM_SIZE)
    kernel_describe_launch(&it.call, handle, 0, NULL, NULL);
  return launch_end(&it, handle);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel handle, ORDER_PARAMETERS) {
  const size_t one = 1;
  TracedCommand it;
  ENQUEUE(&it, clEnqueueTask, ACTIVITY_KERNEL, handle);
  if (command_accepted(&it))
    kernel_describe_launch(&it.call, handle, 1, &one, &one);
  return launch_end(&it, handle);
}

static cl_int launch_native(cl_command_queue queue, void (*function)(void *), void *arguments, size_t argument_bytes,
                            cl_uint count, const cl_mem *objects, const void **places, ORDER_PARAMETERS) {
  TracedCommand it;
  contents_distrust_heap();
  contents_give_up_all();
  ENQUEUE(&it, clEnqueueNativeKernel, ACTIVITY_KERNEL, function, arguments, argument_bytes, count, objects, places);
  if (command_accepted(&it))
    it.call.launch = kernel_intern_native_launch(objects, count);
  return launch_end(&it, NULL);
}

void launch_install(cl_icd_dispatch *table) {
  table->clCreateKernel = create;
  table->clCreateKernelsInProgram = create_all;
  table->clCloneKernel = clone_kernel;
  table->clRetainKernel = retain;
  table->clReleaseKernel = release;
  table->clSetKernelArg = set_argument;
  table->clSetKernelArgSVMPointer = set_svm_argument;
  table->clSetKernelExecInfo = set_exec_info;
  table->clEnqueueNDRangeKernel = launch;
  table->clEnqueueTask = launch_task;
  table->clEnqueueNativeKernel = launch_native;
}
