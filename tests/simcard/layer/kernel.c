/* Kernels. A launch keeps the arguments of the moment, and the driver gets them when its turn comes. To the driver,
 * each buffer is an SVM pointer to its device bytes. */
#include "command.h"

#include <string.h>

#define DIMENSIONS 3

typedef struct {
  gboolean is_set;
  GBytes *value; /* NULL for local memory, and for a buffer */
  gsize size;
  cl_mem buffer;
  const guint8 *svm;
  void *device; /* where the buffer or SVM lies */
} Argument;

typedef struct {
  Object object;
  SimProgram *program;
  GArray *arguments;
} Kernel;

typedef struct {
  Kernel *kernel;
  GArray *arguments;
  cl_uint dimensions;
  size_t offset[DIMENSIONS], items[DIMENSIONS], group[DIMENSIONS];
} Launch;

/* A read-only buffer as it was before a launch. */
typedef struct {
  const SimBuffer *buffer;
  guint generation;
  guint8 *bytes;
} Snapshot;

static void argument_clear(void *argument) {
  g_bytes_unref(((Argument *)argument)->value);
}

static GArray *arguments_new(guint count) {
  GArray *arguments = g_array_new(FALSE, TRUE, sizeof(Argument));
  g_array_set_clear_func(arguments, argument_clear);
  return g_array_set_size(arguments, count);
}

static void kernel_clear(void *object) {
  Kernel *self = object;
  g_array_unref(self->arguments);
  card.real.clReleaseKernel(self->object.handle);
  object_detach(self->program);
}

static Kernel *adopt(SimProgram *program, cl_kernel handle) {
  cl_uint count = 0;
  card.real.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  Kernel *self = object_new(SIMCARD_KERNEL, sizeof *self, kernel_clear);
  self->program = object_attach(program);
  self->arguments = arguments_new(count);
  object_publish(self, handle);
  return self;
}

static cl_kernel create_kernel(cl_program program_handle, const char *name, cl_int *status) {
  CALL("clCreateKernel");
  SimProgram *program = fault ? NULL : object_find(SIMCARD_PROGRAM, program_handle);
  if (!program)
    return created(NULL, fault ? fault : CL_INVALID_PROGRAM, status);
  cl_kernel handle = card.real.clCreateKernel(program_handle, name, status);
  if (handle)
    adopt(program, handle);
  return handle;
}

static cl_int create_all_kernels(cl_program program_handle, cl_uint room, cl_kernel *handles, cl_uint *count_out) {
  CALL("clCreateKernelsInProgram");
  TRY(fault);
  SimProgram *program = object_find(SIMCARD_PROGRAM, program_handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  cl_uint count = 0;
  TRY(card.real.clCreateKernelsInProgram(program_handle, room, handles, &count));
  for (cl_uint i = 0; handles && i < count; i++)
    adopt(program, handles[i]);
  if (count_out)
    *count_out = count;
  return CL_SUCCESS;
}

static void copy_arguments(GArray *to, const GArray *from) {
  for (guint i = 0; i < from->len; i++) {
    Argument *argument = &g_array_index(to, Argument, i);
    *argument = g_array_index(from, Argument, i);
    if (argument->value)
      g_bytes_ref(argument->value);
  }
}

static cl_kernel clone_kernel(cl_kernel source_handle, cl_int *status) {
  CALL("clCloneKernel");
  const Kernel *source = fault ? NULL : object_find(SIMCARD_KERNEL, source_handle);
  if (!source)
    return created(NULL, fault ? fault : CL_INVALID_KERNEL, status);
  cl_kernel handle = card.real.clCloneKernel(source_handle, status);
  if (handle)
    copy_arguments(adopt(source->program, handle)->arguments, source->arguments);
  return handle;
}

static cl_int pass_argument(cl_kernel handle, cl_uint index, const Argument *argument) {
  if (argument->device)
    return card.real.clSetKernelArgSVMPointer(handle, index, argument->device);
  const void *value = argument->value ? g_bytes_get_data(argument->value, NULL) : NULL;
  return card.real.clSetKernelArg(handle, index, argument->size, value);
}

/* Sets `buffer` to the argument's, if it has one. */
static cl_int locate(Argument *argument, SimBuffer **buffer) {
  if (!argument->buffer && !argument->svm)
    return CL_SUCCESS;
  *buffer = argument->svm ? svm_at(argument->svm) : object_find(SIMCARD_BUFFER, argument->buffer);
  if (!*buffer)
    return CL_INVALID_MEM_OBJECT;
  argument->device = (*buffer)->device + (argument->svm ? argument->svm - (*buffer)->host : 0);
  return CL_SUCCESS;
}

static cl_int keep_argument(cl_kernel handle, cl_uint index, Argument argument, const void *value) {
  Kernel *self = object_find(SIMCARD_KERNEL, handle);
  if (!self)
    return CL_INVALID_KERNEL;
  SimBuffer *buffer = NULL;
  TRY(locate(&argument, &buffer));
  argument.is_set = TRUE;
  argument.value = value ? g_bytes_new(value, argument.size) : NULL;
  cl_int status = pass_argument(handle, index, &argument);
  if (status != CL_SUCCESS) {
    argument_clear(&argument);
    return bad_call(status, "the driver refuses argument %u with %d", index, status);
  }
  argument_clear(&g_array_index(self->arguments, Argument, index));
  g_array_index(self->arguments, Argument, index) = argument;
  return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
  CALL("clSetKernelArg");
  TRY(fault);
  cl_mem buffer = NULL;
  if (value && size == sizeof buffer)
    memcpy(&buffer, value, size);
  if (handle_is_invented(buffer))
    return keep_argument(handle, index, (Argument){.buffer = buffer}, NULL);
  return keep_argument(handle, index, (Argument){.size = size}, value);
}

static cl_int set_svm_argument(cl_kernel handle, cl_uint index, const void *pointer) {
  CALL("clSetKernelArgSVMPointer");
  TRY(fault);
  return keep_argument(handle, index, (Argument){.svm = pointer, .size = sizeof pointer}, NULL);
}

static void launch_free(void *data) {
  Launch *launch = data;
  object_unref(launch->kernel);
  g_array_unref(launch->arguments);
  g_free(launch);
}

static cl_int run_on_driver(const SimCommand *command, const Launch *launch) {
  cl_kernel handle = launch->kernel->object.handle;
  cl_command_queue queue = command->queue->real;
  for (guint i = 0; i < launch->arguments->len; i++)
    TRY(pass_argument(handle, i, &g_array_index(launch->arguments, Argument, i)));
  cl_int status = card.real.clEnqueueNDRangeKernel(queue, handle, launch->dimensions, launch->offset, launch->items,
                                                   launch->group[0] ? launch->group : NULL, 0, NULL, NULL);
  if (status != CL_SUCCESS)
    return violation(status, "the driver refuses the launch with %d", status);
  card_unlock();
  status = card.real.clFinish(queue);
  card_lock();
  return status;
}

static void snapshot_clear(void *snapshot) {
  g_free(((Snapshot *)snapshot)->bytes);
}

/* A buffer that another command writes meanwhile is left out, since a change there proves nothing. */
static cl_int run_launch(SimCommand *command, void *data) {
  g_autoptr(GArray) snapshots = g_array_new(FALSE, FALSE, sizeof(Snapshot));
  g_array_set_clear_func(snapshots, snapshot_clear);
  for (guint i = 0; i < command->uses->len; i++) {
    const Use *use = &g_array_index(command->uses, Use, i);
    const SimBuffer *buffer = use->buffer;
    if (use->writes || buffer->size > card.settings.read_only || buffer->whole->writers > 0)
      continue;
    Snapshot snapshot = {buffer, buffer->whole->generation, g_memdup2(buffer->device, buffer->size)};
    g_array_append_val(snapshots, snapshot);
  }
  TRY(run_on_driver(command, data));
  for (guint i = 0; i < snapshots->len; i++) {
    const Snapshot *snapshot = &g_array_index(snapshots, Snapshot, i);
    const SimBuffer *buffer = snapshot->buffer;
    if (buffer->whole->generation == snapshot->generation && memcmp(buffer->device, snapshot->bytes, buffer->size) != 0)
      violation(CL_SUCCESS, "the kernel changed a CL_MEM_READ_ONLY buffer");
  }
  return CL_SUCCESS;
}

static cl_int take_arguments(SimCommand *command, Launch *launch) {
  copy_arguments(launch->arguments, launch->kernel->arguments);
  for (guint i = 0; i < launch->arguments->len; i++) {
    Argument *argument = &g_array_index(launch->arguments, Argument, i);
    if (!argument->is_set)
      return bad_call(CL_INVALID_KERNEL_ARGS, "argument %u is not set", i);
    SimBuffer *buffer = NULL;
    TRY(locate(argument, &buffer));
    if (!buffer)
      continue;
    TRY(command_use(command, buffer, !(buffer->flags & CL_MEM_READ_ONLY)));
    if (buffer->on_host && !card.settings.pose->shares_host_memory)
      command->crossing[buffer->flags & CL_MEM_WRITE_ONLY ? DOWNLOAD : UPLOAD] += buffer->size;
  }
  return CL_SUCCESS;
}

static cl_int take_sizes(Launch *launch, const size_t *offset, const size_t *items, const size_t *group) {
  if (launch->dimensions < 1 || launch->dimensions > DIMENSIONS || !items)
    return bad_call(CL_INVALID_WORK_DIMENSION, "a launch needs sizes in one to three dimensions");
  for (cl_uint i = 0; i < launch->dimensions; i++) {
    if (items[i] == 0)
      return bad_call(CL_INVALID_GLOBAL_WORK_SIZE, "OpenCL 1.2 has no empty launch");
    if (group && (group[i] == 0 || items[i] % group[i] != 0))
      return bad_call(CL_INVALID_WORK_GROUP_SIZE, "groups of %zu do not make up %zu items", group[i], items[i]);
    if (group && card.settings.kernel_group && group[i] > card.settings.kernel_group)
      return bad_call(CL_INVALID_WORK_GROUP_SIZE, "a group of %zu is more than the kernel allows", group[i]);
    launch->offset[i] = offset ? offset[i] : 0;
    launch->items[i] = items[i];
    launch->group[i] = group ? group[i] : 0;
  }
  return CL_SUCCESS;
}

static cl_int check_group(const SimCommand *command, const Launch *launch) {
  size_t largest = 0, group = 1;
  card.real.clGetDeviceInfo(command->queue->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
  for (cl_uint i = 0; i < launch->dimensions; i++)
    group *= launch->group[i];
  if (group > largest)
    return bad_call(CL_INVALID_WORK_GROUP_SIZE, "a group of %zu is more than the device allows", group);
  return CL_SUCCESS;
}

static cl_int call_launch(Request request, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                          const size_t *offset, const size_t *items, const size_t *group) {
  CALL(type == CL_COMMAND_TASK ? "clEnqueueTask" : "clEnqueueNDRangeKernel");
  TRY(fault);
  Kernel *self = object_find(SIMCARD_KERNEL, handle);
  if (!self)
    return CL_INVALID_KERNEL;
  g_autoptr(SimCommand) command = NULL;
  TRY(command_begin(request, type, &command));
  if (self->program->context != command->context)
    return bad_call(CL_INVALID_CONTEXT, "the kernel belongs to another context");
  Launch *launch = g_new(Launch, 1);
  *launch = (Launch){object_ref(self), arguments_new(self->arguments->len), dimensions};
  command_set_action(command, run_launch, launch, launch_free);
  TRY(take_sizes(launch, offset, items, group));
  TRY(check_group(command, launch));
  TRY(take_arguments(command, launch));
  return command_enqueue(command, request, FALSE);
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t *offset,
                             const size_t *items, const size_t *group, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
  Request request = {queue, wait_count, waits, event};
  return call_launch(request, CL_COMMAND_NDRANGE_KERNEL, handle, dimensions, offset, items, group);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel handle, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
  const size_t one[DIMENSIONS] = {1, 1, 1};
  return call_launch((Request){queue, wait_count, waits, event}, CL_COMMAND_TASK, handle, 1, NULL, one, one);
}

static cl_int get_info(cl_kernel handle, cl_kernel_info name, size_t room, void *value, size_t *size) {
  if (name == CL_KERNEL_REFERENCE_COUNT)
    return call_get_references("clGetKernelInfo", SIMCARD_KERNEL, handle, (Reply){room, value, size});
  TRY(call_count("clGetKernelInfo"));
  return card.real.clGetKernelInfo(handle, name, room, value, size);
}

static cl_int get_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                             void *value, size_t *size) {
  TRY(call_count("clGetKernelWorkGroupInfo"));
  if (name == CL_KERNEL_WORK_GROUP_SIZE && card.settings.kernel_group)
    return REPLY(((Reply){room, value, size}), size_t, card.settings.kernel_group);
  return card.real.clGetKernelWorkGroupInfo(handle, device, name, room, value, size);
}

DEFINE_RETAIN_AND_RELEASE(Kernel, cl_kernel, SIMCARD_KERNEL)

void kernel_install(cl_icd_dispatch *table) {
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_all_kernels;
  table->clCloneKernel = clone_kernel;
  table->clEnqueueTask = enqueue_task;
  table->clSetKernelArg = set_argument;
  table->clSetKernelArgSVMPointer = set_svm_argument;
  table->clEnqueueNDRangeKernel = enqueue_kernel;
  table->clGetKernelInfo = get_info;
  table->clGetKernelWorkGroupInfo = get_group_info;
  table->clRetainKernel = retain;
  table->clReleaseKernel = release;
}
