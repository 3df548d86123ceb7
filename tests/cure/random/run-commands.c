/* The steps that enqueue commands, or ask about them. */
#include "run.h"

#include <string.h>

#define SPOILT 0xa5

/* What every enqueue takes. */
typedef struct {
  Run *run;
  const Step *step;
  cl_command_queue queue;
  void *from, *to;
  cl_uint wait_count;
  const cl_event *waits;
  cl_event *event;
} Call;

#define EVENTS(call) (call)->wait_count, (call)->waits, (call)->event

typedef struct {
  size_t at[3];
} Origin;

static Origin origin_of(Place place) {
  size_t in_slice = place.offset % place.slice_pitch;
  return (Origin){{in_slice % place.row_pitch, in_slice / place.row_pitch, place.offset / place.slice_pitch}};
}

static Origin pixel_of(Place place) {
  return (Origin){{place.offset % place.row_pitch / PIXEL_BYTES, place.offset / place.row_pitch}};
}

static cl_command_type command_type_of(const Script *script, const Step *step) {
  gboolean from_image = script->steps[step->from.memory].kind == STEP_IMAGE;
  gboolean to_image = script->steps[step->to.memory].kind == STEP_IMAGE;
  switch (step->kind) {
  case STEP_WRITE:
    return to_image ? CL_COMMAND_WRITE_IMAGE : step->rows ? CL_COMMAND_WRITE_BUFFER_RECT : CL_COMMAND_WRITE_BUFFER;
  case STEP_READ:
    return from_image ? CL_COMMAND_READ_IMAGE : step->rows ? CL_COMMAND_READ_BUFFER_RECT : CL_COMMAND_READ_BUFFER;
  case STEP_COPY:
    if (from_image || to_image)
      return from_image ? CL_COMMAND_COPY_IMAGE_TO_BUFFER : CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    return step->rows ? CL_COMMAND_COPY_BUFFER_RECT : CL_COMMAND_COPY_BUFFER;
  case STEP_FILL:
    return CL_COMMAND_FILL_BUFFER;
  case STEP_LAUNCH:
    return CL_COMMAND_NDRANGE_KERNEL;
  case STEP_MAP:
    return CL_COMMAND_MAP_BUFFER;
  case STEP_UNMAP:
    return CL_COMMAND_UNMAP_MEM_OBJECT;
  case STEP_MARKER:
    return CL_COMMAND_MARKER;
  case STEP_BARRIER:
    return CL_COMMAND_BARRIER;
  default:
    return CL_COMMAND_WRITE_BUFFER;
  }
}

static cl_int enqueue_transfer(const Call *call) {
  const Step *step = call->step;
  Place from = step->from, to = step->to;
  cl_bool blocks = step->is_blocking;
  const size_t region[] = {step->size, step->rows, step->slices}, pixels[] = {step->size / PIXEL_BYTES, step->rows, 1};
  switch (command_type_of(call->run->script, step)) {
  case CL_COMMAND_WRITE_BUFFER:
    return clEnqueueWriteBuffer(call->queue, call->to, blocks, to.offset, step->size, (char *)call->from + from.offset,
                                EVENTS(call));
  case CL_COMMAND_READ_BUFFER:
    return clEnqueueReadBuffer(call->queue, call->from, blocks, from.offset, step->size, (char *)call->to + to.offset,
                               EVENTS(call));
  case CL_COMMAND_COPY_BUFFER:
    return clEnqueueCopyBuffer(call->queue, call->from, call->to, from.offset, to.offset, step->size, EVENTS(call));
  case CL_COMMAND_WRITE_BUFFER_RECT:
    return clEnqueueWriteBufferRect(call->queue, call->to, blocks, origin_of(to).at, origin_of(from).at, region,
                                    to.row_pitch, to.slice_pitch, from.row_pitch, from.slice_pitch, call->from,
                                    EVENTS(call));
  case CL_COMMAND_READ_BUFFER_RECT:
    return clEnqueueReadBufferRect(call->queue, call->from, blocks, origin_of(from).at, origin_of(to).at, region,
                                   from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, call->to,
                                   EVENTS(call));
  case CL_COMMAND_COPY_BUFFER_RECT:
    return clEnqueueCopyBufferRect(call->queue, call->from, call->to, origin_of(from).at, origin_of(to).at, region,
                                   from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, EVENTS(call));
  case CL_COMMAND_WRITE_IMAGE:
    return clEnqueueWriteImage(call->queue, call->to, blocks, pixel_of(to).at, pixels, 0, 0, call->from, EVENTS(call));
  case CL_COMMAND_READ_IMAGE:
    return clEnqueueReadImage(call->queue, call->from, blocks, pixel_of(from).at, pixels, 0, 0, call->to, EVENTS(call));
  case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
    return clEnqueueCopyImageToBuffer(call->queue, call->from, call->to, pixel_of(from).at, pixels, 0, EVENTS(call));
  default:
    return clEnqueueCopyBufferToImage(call->queue, call->from, call->to, 0, pixel_of(to).at, pixels, EVENTS(call));
  }
}

static cl_int enqueue_fill(const Call *call) {
  const Step *step = call->step;
  _Alignas(16) guint8 pattern[16];
  store_pattern(pattern, step->variant, step->salt);
  cl_int status =
      clEnqueueFillBuffer(call->queue, call->to, pattern, step->variant, step->to.offset, step->size, EVENTS(call));
  explicit_bzero(pattern, sizeof pattern);
  return status;
}

static cl_int enqueue_launch(const Call *call) {
  const Step *step = call->step;
  ThreadKernel own = {0}, *kernel = step->object == NONE ? &call->run->kernels[step->thread] : &own;
  cl_program program = step->object == NONE ? call->run->program : call->run->slots[step->object].object;
  cl_int status = CL_SUCCESS;
  if (!kernel->kernel) kernel
    ->kernel = clCreateKernel(program, "stir", &status);
  if (status == CL_SUCCESS && kernel->from != step->from.memory)
    status = clSetKernelArg(kernel->kernel, 0, sizeof(cl_mem), &call->from);
  if (status == CL_SUCCESS && kernel->to != step->to.memory)
    status = clSetKernelArg(kernel->kernel, 1, sizeof(cl_mem), &call->to);
  kernel->from = step->from.memory;
  kernel->to = step->to.memory;
  const cl_uint numbers[] = {step->from.offset, step->to.offset, step->size, step->salt};
  for (cl_uint i = 0; status == CL_SUCCESS && i < G_N_ELEMENTS(numbers); i++)
    status = clSetKernelArg(kernel->kernel, 2 + i, sizeof numbers[i], &numbers[i]);
  if (status == CL_SUCCESS)
    status = clEnqueueNDRangeKernel(call->queue, kernel->kernel, 1, NULL, &(size_t){64}, &(size_t){16}, EVENTS(call));
  cl_int released = own.kernel ? clReleaseKernel(own.kernel) : CL_SUCCESS;
  return status == CL_SUCCESS ? released : status;
}

static cl_int enqueue_small_writes(const Call *call) {
  const Step *step = call->step;
  cl_int status = CL_SUCCESS;
  for (int i = 0; status == CL_SUCCESS && i < step->count; i++) {
    SmallWrite write = script_small_write(call->run->script, step, i);
    guint8 copy[MAX_SMALL_WRITE];
    const guint8 *source = (guint8 *)call->from + write.from;
    if (write.is_blocking)
      source = memcpy(copy, source, write.size);
    status = clEnqueueWriteBuffer(call->queue, call->run->slots[write.target].object, write.is_blocking, write.to,
                                  write.size, source, i == 0 ? call->wait_count : 0, i == 0 ? call->waits : NULL,
                                  i == step->count - 1 ? call->event : NULL);
    explicit_bzero(copy, sizeof copy);
  }
  return status;
}

static cl_int enqueue(const Call *call, Slot *slot) {
  const Step *step = call->step;
  cl_int status = CL_SUCCESS;
  switch (step->kind) {
  case STEP_FILL:
    return enqueue_fill(call);
  case STEP_LAUNCH:
    return enqueue_launch(call);
  case STEP_SMALL_WRITES:
    return enqueue_small_writes(call);
  case STEP_MAP:
    slot->object = clEnqueueMapBuffer(call->queue, call->to, step->is_blocking, step->flags, step->to.offset,
                                      step->size, EVENTS(call), &status);
    return status;
  case STEP_UNMAP:
    status = clEnqueueUnmapMemObject(call->queue, call->to, call->run->slots[step->object].object, EVENTS(call));
    if (status == CL_SUCCESS)
      call->run->slots[step->object].object = NULL;
    return status;
  case STEP_MARKER:
    return clEnqueueMarkerWithWaitList(call->queue, EVENTS(call));
  case STEP_BARRIER:
    return clEnqueueBarrierWithWaitList(call->queue, EVENTS(call));
  default:
    return enqueue_transfer(call);
  }
}

void run_command(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_event waits[MAX_WAITS];
  for (int i = 0; i < step->wait_count; i++)
    waits[i] = run->slots[step->waits[i]].event;
  Call call = {
      .run = run,
      .step = step,
      .queue = run->slots[step->queue].object,
      .from = run->slots[step->from.memory].object,
      .to = run->slots[step->to.memory].object,
      .wait_count = step->wait_count,
      .waits = step->wait_count > 0 ? waits : NULL,
      .event = step->has_event ? &run->slots[id].event : NULL,
  };
  run_succeeds(run, id, enqueue(&call, &run->slots[id]));
  explicit_bzero(waits, sizeof waits);
}

static cl_int ask_status(Run *run, int id, cl_event event) {
  cl_int state = CL_COMPLETE;
  run_succeeds(run, id, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state;
}

void run_wait(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_event event = run->slots[step->waits[0]].event;
  while (step->kind == STEP_POLL && ask_status(run, id, event) > CL_COMPLETE)
    g_usleep(50);
  run_succeeds(run, id, clWaitForEvents(1, &event));
}

static void inspect_stamps(Run *run, int id, cl_event event) {
  static const cl_profiling_info names[] = {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT,
                                            CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
  const Step *command = &run->script->steps[run->script->steps[id].event];
  cl_ulong stamps[G_N_ELEMENTS(names)] = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    cl_int status = clGetEventProfilingInfo(event, names[i], sizeof stamps[i], &stamps[i], NULL);
    if (!(run->script->steps[command->queue].flags & CL_QUEUE_PROFILING_ENABLE)) {
      if (status == CL_SUCCESS || status == CL_PROFILING_INFO_NOT_AVAILABLE)
        run_note(run, id, "stamps without profiling %d", status);
      else
        run_succeeds(run, id, status);
      return;
    }
    if (!run_succeeds(run, id, status))
      return;
  }
  gboolean is_ordered = stamps[0] <= stamps[1] && stamps[1] <= stamps[2] && stamps[2] <= stamps[3];
  run_expect(run, id, is_ordered, "stamps out of order");
}

void run_inspect_event(Run *run, int id) {
  const Step *step = &run->script->steps[id], *command = &run->script->steps[step->event];
  cl_event event = run->slots[step->event].event;
  cl_command_type type = 0;
  cl_command_queue queue = NULL;
  if (!run_succeeds(run, id, clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL)) ||
      !run_succeeds(run, id, clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL)))
    return;
  run_note(run, id, "type %#x", type);
  /* Drivers give some other commands a type of their own choosing, so the model speaks only for plain transfers. */
  if (command->rows == 0 && (command->kind == STEP_WRITE || command->kind == STEP_READ))
    run_expect(run, id, type == command_type_of(run->script, command), "wrong type of command");
  run_expect(run, id, queue == run->slots[command->queue].object, "an event names another queue");
  cl_int state = ask_status(run, id, event);
  run_expect(run, id, state >= CL_COMPLETE && state <= step->variant, "wrong status of an event");
  /* The stamps of maps and markers are left out, since drivers do not keep them in order. */
  if (step->variant == CL_COMPLETE && command->kind < STEP_MAP && run_succeeds(run, id, clWaitForEvents(1, &event)))
    inspect_stamps(run, id, event);
}

static cl_int make_bad_buffer(Run *run, const Step *step, void *bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem_flags flags = step->variant == BAD_MISSING_POINTER ? CL_MEM_COPY_HOST_PTR : 0;
  flags |= step->variant == BAD_FLAGS ? CL_MEM_READ_WRITE | CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  cl_mem buffer =
      clCreateBuffer(run->context, flags, step->size, step->variant == BAD_UNWANTED_POINTER ? bytes : NULL, &status);
  g_clear_pointer(&buffer, clReleaseMemObject);
  return status;
}

static cl_int make_bad_call(Run *run, const Step *step, guint8 *bytes) {
  cl_command_queue queue = run->slots[step->queue].object;
  cl_mem buffer = run->slots[step->object].object;
  cl_bool blocks = step->is_blocking;
  size_t size = step->salt % 2 ? step->size : 8;
  switch (step->variant) {
  case BAD_WRITE_PAST_END:
    return clEnqueueWriteBuffer(queue, buffer, blocks, 1, step->size, bytes, 0, NULL, NULL);
  case BAD_SMALL_WRITE_PAST_END:
    return clEnqueueWriteBuffer(queue, buffer, blocks, step->size - 4, 8, bytes, 0, NULL, NULL);
  case BAD_READ_PAST_END:
    return clEnqueueReadBuffer(queue, buffer, blocks, 1, step->size, bytes, 0, NULL, NULL);
  case BAD_NULL_SOURCE:
    return clEnqueueWriteBuffer(queue, buffer, blocks, 0, size, NULL, 0, NULL, NULL);
  case BAD_WAIT_LIST:
    return clEnqueueWriteBuffer(queue, buffer, blocks, 0, size, bytes, 1, NULL, NULL);
  case BAD_NULL_BUFFER:
    return clEnqueueWriteBuffer(queue, NULL, blocks, 0, size, bytes, 0, NULL, NULL);
  case BAD_HOST_ACCESS:
    if (step->flags & CL_MEM_HOST_WRITE_ONLY)
      return clEnqueueReadBuffer(queue, buffer, blocks, 0, size, bytes, 0, NULL, NULL);
    return clEnqueueWriteBuffer(queue, buffer, blocks, 0, size, bytes, 0, NULL, NULL);
  default:
    return make_bad_buffer(run, step, bytes);
  }
}

void run_bad_call(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  guint8 *bytes = memset(g_malloc(step->size), SPOILT, step->size);
  cl_int status = make_bad_call(run, step, bytes);
  run_note(run, id, "status %d", status);
  run_expect(run, id, status != CL_SUCCESS, "a bad call succeeded");
  /* A call that was accepted may still use the memory. */
  if (status != CL_SUCCESS)
    g_free(bytes);
}
