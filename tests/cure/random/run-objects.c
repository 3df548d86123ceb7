/* The steps that make and release memory. */
#include "run.h"

#include <string.h>

#define PAGE_BYTES 4096

static void spoil_and_free(void *bytes, size_t size) {
  explicit_bzero(bytes, size);
  free(bytes);
}

/* Some heap memory starts at an odd address. */
static size_t misalignment_of(int id) {
  return id % 4 == 0 ? 3 : 0;
}

void run_allocate(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  run->slots[id].object = (guint8 *)g_malloc(step->size + misalignment_of(id)) + misalignment_of(id);
  store_pattern(run->slots[id].object, step->size, step->salt);
}

static void CL_CALLBACK on_destroyed(cl_mem buffer, void *data) {
  Slot *slot = data;
  if (!slot->has_started || slot->object)
    g_error("a destructor ran before its buffer was released");
  run_count(&slot->run->destructors_due, -1);
}

/* Destructors run in the reverse of the order in which they were set, so this one is the last. */
static void CL_CALLBACK free_storage(cl_mem buffer, void *data) {
  Slot *slot = data;
  spoil_and_free(g_steal_pointer(&slot->storage), slot->storage_size);
  on_destroyed(buffer, data);
}

void run_set_destructor(Run *run, int id, int buffer) {
  Slot *slot = &run->slots[buffer];
  run_count(&run->destructors_due, 1);
  cl_int status = clSetMemObjectDestructorCallback(slot->object, id == buffer ? free_storage : on_destroyed, slot);
  if (!run_succeeds(run, id, status))
    run_count(&run->destructors_due, -1);
}

static cl_mem make_buffer(Run *run, int id, cl_int *status) {
  const Step *step = &run->script->steps[id];
  void *bytes = NULL;
  /* Whole pages keep a driver from pinning the memory of others along with it. */
  if (step->flags & CL_MEM_USE_HOST_PTR)
    bytes = run->slots[id].storage = aligned_alloc(PAGE_BYTES, (step->size / PAGE_BYTES + 1) * PAGE_BYTES);
  else if (step->flags & CL_MEM_COPY_HOST_PTR)
    bytes = g_malloc(step->size);
  run->slots[id].storage_size = step->size;
  if (bytes)
    store_pattern(bytes, step->size, step->salt);
  cl_mem buffer = clCreateBuffer(run->context, step->flags, step->size, bytes, status);
  if (bytes && step->flags & CL_MEM_COPY_HOST_PTR)
    spoil_and_free(bytes, step->size);
  return buffer;
}

static cl_mem make_image(Run *run, const Step *step, cl_int *status) {
  cl_image_format format = {.image_channel_order = CL_RGBA, .image_channel_data_type = CL_UNSIGNED_INT8};
  cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = step->size / step->rows / PIXEL_BYTES,
      .image_height = step->rows,
  };
  return clCreateImage(run->context, step->flags, &format, &shape, NULL, status);
}

static void inspect_new_buffer(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_mem_flags flags = 0;
  size_t size = 0;
  void *host = NULL, *context = NULL;
  cl_uint references = 0, maps = 0;
  const struct {
    cl_mem_info name;
    size_t size;
    void *value;
  } queries[] = {
      {.name = CL_MEM_FLAGS, .size = sizeof flags, .value = &flags},
      {.name = CL_MEM_SIZE, .size = sizeof size, .value = &size},
      {.name = CL_MEM_HOST_PTR, .size = sizeof host, .value = &host},
      {.name = CL_MEM_CONTEXT, .size = sizeof context, .value = &context},
      {.name = CL_MEM_REFERENCE_COUNT, .size = sizeof references, .value = &references},
      {.name = CL_MEM_MAP_COUNT, .size = sizeof maps, .value = &maps},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(queries); i++) {
    cl_int status = clGetMemObjectInfo(run->slots[id].object, queries[i].name, queries[i].size, queries[i].value, NULL);
    if (!run_succeeds(run, id, status))
      return;
  }
  run_note(run, id, "flags %#x", (guint)flags);
  run_expect(run, id, size == step->size && context == run->context, "wrong size or context of a buffer");
  if (step->kind == STEP_BUFFER) {
    /* OpenCL calls a count of references stale at once, and PoCL counts a command that has only just ended. */
    run_expect(run, id, references > 0 && maps == 0, "wrong counts of a buffer");
    run_note(run, id, "host pointer %s", !host ? "none" : host == run->slots[id].storage ? "its own" : "another");
  }
}

void run_make_memory(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  Slot *slot = &run->slots[id];
  cl_int status = CL_SUCCESS;
  cl_buffer_region region = {.origin = step->from.offset, .size = step->size};
  if (step->kind == STEP_BUFFER)
    slot->object = make_buffer(run, id, &status);
  else if (step->kind == STEP_IMAGE)
    slot->object = make_image(run, step, &status);
  else
    slot->object =
        clCreateSubBuffer(run->slots[step->from.memory].object, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  if (!run_succeeds(run, id, status) || step->kind == STEP_IMAGE)
    return;
  if (id % 2 == 0)
    inspect_new_buffer(run, id);
  if (slot->storage)
    run_set_destructor(run, id, id);
}

void run_retain(Run *run, int id) {
  int object = run->script->steps[id].object;
  void *handle = run->slots[object].object;
  if (run->script->steps[object].kind == STEP_QUEUE) {
    if (run_succeeds(run, id, clRetainCommandQueue(handle)))
      run_succeeds(run, id, clReleaseCommandQueue(handle));
  } else if (run_succeeds(run, id, clRetainMemObject(handle))) {
    run_succeeds(run, id, clReleaseMemObject(handle));
  }
}

void run_release(Run *run, int id, int object) {
  const Step *maker = &run->script->steps[object];
  void *handle = g_steal_pointer(&run->slots[object].object);
  if (maker->kind == STEP_ALLOCATE)
    spoil_and_free((guint8 *)handle - misalignment_of(object), maker->size + misalignment_of(object));
  else if (maker->kind == STEP_QUEUE)
    run_succeeds(run, id, clReleaseCommandQueue(handle));
  else if (maker->kind == STEP_BUILD)
    run_succeeds(run, id, clReleaseProgram(handle));
  else
    run_succeeds(run, id, clReleaseMemObject(handle));
}
