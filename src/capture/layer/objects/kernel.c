#include "capture/layer/objects/kernel.h"

#include "capture/layer/contents.h"
#include "capture/layer/intern.h"
#include "capture/layer/objects/program.h"
#include "layer/table.h"

#include <stdlib.h>
#include <string.h>

/* A launch lists this many buffers at most. */
#define MAX_LISTED 256
#define ANY_ACCESS (ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE)

typedef enum {
  HOLDS_UNSEEN, /* it was set by an extension, if at all */
  HOLDS_NO_MEMORY,
  HOLDS_WORD, /* of a handle's size, but no handle that the layer knows */
  HOLDS_BUFFER,
  HOLDS_SHARED, /* SVM, which may hold pointers to more, or memory that two buffers share */
} Holding;

typedef struct {
  guint64 access; /* what its qualifiers allow */
  Holding holding;
  BufferArgument argument;
} Parameter;

typedef struct {
  HandleKey key;
  guint references;
  gboolean reaches_more;
  BufferArgument *pointed_to; /* what clSetKernelExecInfo named */
  guint pointed_to_count;
  char name[WIRE_LONGEST_TEXT / 4]; /* empty where it is longer */
  cl_uint count;
  Parameter parameters[];
} TracedKernel;

typedef union {
  KernelLaunch launch;
  guint8 room[sizeof(KernelLaunch) + MAX_LISTED * sizeof(BufferArgument)];
} LaunchRoom;

static HandleTable kernels;
static _Atomic gboolean has_foreign_memory;

void kernels_forget(void) {
  kernels = (HandleTable){0};
  has_foreign_memory = TRUE;
}

void kernels_expect_foreign_memory(void) {
  has_foreign_memory = TRUE;
}

static gsize kernel_size(cl_uint count) {
  return sizeof(TracedKernel) + count * sizeof(Parameter);
}

/* Most drivers answer only for a program that was built with -cl-kernel-arg-info, which the layer does not add. */
static gboolean ask_access(cl_kernel handle, cl_uint index, guint64 *access) {
  cl_kernel_arg_access_qualifier image = 0;
  cl_kernel_arg_type_qualifier type = 0;
  if (!next.clGetKernelArgInfo ||
      next.clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof image, &image, NULL) != CL_SUCCESS)
    return FALSE;
  next.clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type, NULL);
  if (image == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
    *access = ARGUMENT_MAY_WRITE;
  else if (image == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
           (image == CL_KERNEL_ARG_ACCESS_NONE && type & CL_KERNEL_ARG_TYPE_CONST))
    *access = ARGUMENT_MAY_READ;
  return TRUE;
}

/* From OpenCL 2.0 on, kernels can pass data through their program's own variables. */
static gboolean has_program_variables(cl_kernel handle) {
  cl_program program = NULL;
  size_t bytes = 0;
  next.clGetKernelInfo(handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
  cl_device_id device = program_get_facts(program).device;
  if (device)
    next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof bytes, &bytes,
                               NULL);
  return bytes > 0;
}

static void kernel_free(TracedKernel *kernel) {
  free(kernel->pointed_to);
  free(kernel);
}

/* Takes the kernel over. Hold the lock. */
static void keep(TracedKernel *kernel, cl_kernel handle) {
  kernel->key = key_of(handle, 1);
  kernel->references = 1;
  if (!table_add(&kernels, &kernel->key))
    kernel_free(kernel);
}

void kernel_add(cl_kernel handle) {
  cl_uint count = 0;
  if (next.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != CL_SUCCESS)
    return;
  TracedKernel *kernel = calloc(1, kernel_size(count));
  if (!kernel)
    return;
  kernel->count = count;
  next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof kernel->name, kernel->name, NULL);
  kernel->reaches_more = has_program_variables(handle);
  gboolean has_qualifiers = TRUE;
  for (cl_uint i = 0; i < count; i++) {
    kernel->parameters[i].access = ANY_ACCESS;
    if (has_qualifiers)
      has_qualifiers = ask_access(handle, i, &kernel->parameters[i].access);
  }
  layer_lock();
  keep(kernel, handle);
  layer_unlock();
}

/* Where memory is short, the kernel lists fewer buffers. It is marked as reaching more in any case. */
static void set_pointed_to(TracedKernel *kernel, const BufferArgument *arguments, guint count) {
  free(kernel->pointed_to);
  kernel->pointed_to = count ? malloc(count * sizeof *arguments) : NULL;
  kernel->pointed_to_count = kernel->pointed_to ? count : 0;
  if (kernel->pointed_to)
    memcpy(kernel->pointed_to, arguments, count * sizeof *arguments);
}

void kernel_add_clone(cl_kernel handle, cl_kernel original) {
  layer_lock();
  const TracedKernel *source = table_find(&kernels, original);
  TracedKernel *kernel = source ? malloc(kernel_size(source->count)) : NULL;
  if (kernel) {
    memcpy(kernel, source, kernel_size(source->count));
    kernel->pointed_to = NULL;
    set_pointed_to(kernel, source->pointed_to, source->pointed_to_count);
    keep(kernel, handle);
  }
  layer_unlock();
}

void kernel_count_reference(cl_kernel handle, int change) {
  layer_lock();
  TracedKernel *kernel = table_find(&kernels, handle);
  if (kernel) kernel
    ->references += change;
  if (kernel && kernel->references == 0) {
    table_remove(&kernels, &kernel->key);
    kernel_free(kernel);
  }
  layer_unlock();
}

static void set_parameter(cl_kernel handle, cl_uint index, Holding holding, BufferArgument argument) {
  layer_lock();
  TracedKernel *kernel = table_find(&kernels, handle);
  if (kernel && index < kernel->count) {
    Parameter *parameter = &kernel->parameters[index];
    /* Where the buffer's flags and the qualifiers contradict each other, neither can be trusted. */
    argument.access = argument.access & parameter->access ? argument.access & parameter->access : ANY_ACCESS;
    parameter->holding = holding;
    parameter->argument = argument;
  }
  layer_unlock();
}

/* Handles are only looked up, so a number that happens to equal one adds a buffer to the launch and does no harm. */
void kernel_set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value) {
  cl_mem object = NULL;
  if (value && bytes == sizeof(cl_mem))
    memcpy(&object, value, sizeof(cl_mem));
  Reach reach = object ? memory_get_reach(in_object(object)) : (Reach){0};
  Holding holding = object ? HOLDS_WORD : HOLDS_NO_MEMORY;
  if (reach.argument.buffer)
    holding = reach.is_aliased ? HOLDS_SHARED : HOLDS_BUFFER;
  set_parameter(handle, index, holding, reach.argument);
}

void kernel_set_svm_argument(cl_kernel handle, cl_uint index, const void *address) {
  set_parameter(handle, index, address ? HOLDS_SHARED : HOLDS_NO_MEMORY, memory_get_reach(in_svm(address)).argument);
}

void kernel_allow_pointers(cl_kernel handle, const void *const *addresses, gsize count) {
  BufferArgument arguments[MAX_LISTED];
  guint known = 0;
  for (gsize i = 0; i < count && known < MAX_LISTED; i++) {
    arguments[known] = memory_get_reach(in_svm(addresses[i])).argument;
    known += arguments[known].buffer != 0;
  }
  layer_lock();
  TracedKernel *kernel = table_find(&kernels, handle);
  if (kernel) kernel
    ->reaches_more = TRUE;
  if (kernel && addresses)
    set_pointed_to(kernel, arguments, known);
  layer_unlock();
}

static void list_argument(KernelLaunch *launch, BufferArgument argument) {
  if (argument.buffer && launch->count == MAX_LISTED)
    launch->reaches_more = TRUE;
  else if (argument.buffer)
    launch->arguments[launch->count++] = argument;
}

static void list_arguments(KernelLaunch *launch, const TracedKernel *kernel) {
  launch->reaches_more = kernel->reaches_more;
  for (cl_uint i = 0; i < kernel->count; i++) {
    Holding holding = kernel->parameters[i].holding;
    if (holding == HOLDS_UNSEEN || holding == HOLDS_SHARED || (holding == HOLDS_WORD && has_foreign_memory))
      launch->reaches_more = TRUE;
    if (holding == HOLDS_UNSEEN || (holding == HOLDS_SHARED && !kernel->parameters[i].argument.buffer))
      contents_distrust_heap();
    list_argument(launch, kernel->parameters[i].argument);
  }
  for (guint i = 0; i < kernel->pointed_to_count; i++)
    list_argument(launch, kernel->pointed_to[i]);
}

void kernel_describe_launch(TraceRecord *call, cl_kernel handle, cl_uint dimensions, const size_t *sizes,
                            const size_t *group_sizes) {
  LaunchRoom room;
  KernelLaunch *launch = &room.launch;
  *launch = (KernelLaunch){.reaches_more = TRUE};
  for (cl_uint i = 0; i < MIN(dimensions, G_N_ELEMENTS(launch->global_size)); i++) {
    launch->global_size[i] = sizes ? sizes[i] : 0;
    launch->local_size[i] = group_sizes ? group_sizes[i] : 0;
  }
  layer_lock();
  const TracedKernel *kernel = table_find(&kernels, handle);
  if (kernel)
    list_arguments(launch, kernel);
  call->label = kernel && *kernel->name ? kernel->name : NULL;
  call->launch = intern_launch(launch);
  layer_unlock();
}

guint32 kernel_intern_native_launch(const cl_mem *objects, cl_uint count) {
  LaunchRoom room;
  room.launch = (KernelLaunch){.reaches_more = TRUE};
  for (cl_uint i = 0; i < count; i++)
    list_argument(&room.launch, memory_get_reach(in_object(objects[i])).argument);
  layer_lock();
  guint32 number = intern_launch(&room.launch);
  layer_unlock();
  return number;
}
