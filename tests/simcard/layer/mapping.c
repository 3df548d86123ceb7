#include "mapping.h"

#include "command.h"

#include <string.h>

gboolean mappings_forbid(const SimBuffer *buffer, MappingState state, gboolean writes) {
  for (guint i = 0; i < buffer->whole->mappings->len; i++) {
    const Mapping *mapping = buffer->whole->mappings->pdata[i];
    if (mapping->state & state && (writes || mapping->writes) && buffers_overlap(mapping->through, buffer))
      return TRUE;
  }
  return FALSE;
}

static guint8 *mapping_start(const Mapping *mapping) {
  return mapping->buffer->host + mapping->offset;
}

Mapping *mapping_around(const SimBuffer *buffer, const void *address, gsize size) {
  for (guint i = 0; i < buffer->mappings->len; i++) {
    Mapping *mapping = buffer->mappings->pdata[i];
    gsize skipped = (guintptr)address - (guintptr)mapping_start(mapping);
    if (mapping->state & MAPPING_OPEN && skipped < mapping->size && size <= mapping->size - skipped)
      return mapping;
  }
  return NULL;
}

static Mapping *mapping_from(const SimBuffer *buffer, const void *start) {
  for (guint i = 0; i < buffer->whole->mappings->len; i++) {
    Mapping *mapping = buffer->whole->mappings->pdata[i];
    if (mapping->state & MAPPING_OPEN && mapping->through == buffer && mapping_start(mapping) == start)
      return mapping;
  }
  return NULL;
}

static const Mapping *find_overlap(const Mapping *mapping, MappingState state) {
  for (guint i = 0; i < mapping->buffer->mappings->len; i++) {
    const Mapping *other = mapping->buffer->mappings->pdata[i];
    if (other != mapping && other->state & state && other->offset < mapping->offset + mapping->size &&
        mapping->offset < other->offset + other->size)
      return other;
  }
  return NULL;
}

static void stop_counting(Mapping *mapping) {
  card.state.live[SIMCARD_MAPPING] -= mapping->counted;
  mapping->counted = FALSE;
}

void mappings_abandon(SimBuffer *buffer) {
  for (guint i = 0; i < buffer->whole->mappings->len; i++) {
    Mapping *mapping = buffer->whole->mappings->pdata[i];
    if (mapping->through != buffer)
      continue;
    if (card.lost)
      stop_counting(mapping);
    card.abandoned_mappings += mapping->counted;
    mapping->counted = FALSE;
  }
}

void mappings_forget(const SimBuffer *sub_buffer) {
  for (guint i = 0; i < sub_buffer->whole->mappings->len; i++) {
    Mapping *mapping = sub_buffer->whole->mappings->pdata[i];
    if (mapping->through == sub_buffer)
      mapping->through = sub_buffer->whole;
  }
}

guint mappings_count(const SimBuffer *buffer) {
  guint count = 0;
  for (guint i = 0; i < buffer->whole->mappings->len; i++) {
    const Mapping *mapping = buffer->whole->mappings->pdata[i];
    count += mapping->through == buffer && mapping->state & MAPPING_OPEN;
  }
  return count;
}

void poison_start(SimBuffer *buffer) {
  if (!buffer->poisons || buffer->poisoned)
    return;
  memset(buffer->host, SIMCARD_POISON, buffer->size);
  buffer->poisoned = TRUE;
}

void poison_check(const SimBuffer *buffer, gsize offset, gsize size) {
  const guint8 *bytes = buffer->host + offset;
  if (buffer->poisoned && (bytes[0] != SIMCARD_POISON || memcmp(bytes, bytes + 1, size - 1) != 0))
    violation(CL_SUCCESS, "the host wrote through a pointer to the buffer while it was not mapped");
}

static gsize bytes_crossing(const Mapping *mapping) {
  return mapping->buffer->on_host || mapping->buffer->persistent ? 0 : mapping->size;
}

static cl_int run_map(SimCommand *command, void *data) {
  Mapping *mapping = data;
  SimBuffer *buffer = mapping->buffer;
  /* Two readers share their bytes, and neither's unmap may spoil them. */
  if (find_overlap(mapping, MAPPING_ACTIVE))
    buffer->poisons = buffer->poisoned = FALSE;
  poison_check(buffer, mapping->offset, mapping->size);
  mapping->state |= MAPPING_ACTIVE;
  if (buffer->filled && !mapping->invalidates) {
    command->crossing[DOWNLOAD] = bytes_crossing(mapping);
    move_bytes(mapping_start(mapping), buffer->device + mapping->offset, mapping->size);
  }
  return CL_SUCCESS;
}

static void end_map(void *data) {
  Mapping *mapping = data;
  mapping->failed = !(mapping->state & MAPPING_ACTIVE);
  g_rc_box_release(mapping);
}

static cl_int run_unmap(SimCommand *command, void *data) {
  Mapping *mapping = data;
  SimBuffer *buffer = mapping->buffer;
  if (mapping->failed)
    return CL_SUCCESS;
  if (!(mapping->state & MAPPING_ACTIVE))
    violation(CL_SUCCESS, "it ran before its map: no event orders the two");
  if (mapping->writes) {
    /* Where the two are one, what the host wrote is the first contents. */
    buffer->filled |= buffer->device == buffer->host || mapping->size == buffer->size;
    gsize first_upload = buffer_fill(buffer);
    command->crossing[UPLOAD] = MAX(first_upload, bytes_crossing(mapping));
    move_bytes(buffer->device + mapping->offset, mapping_start(mapping), mapping->size);
  }
  command->hides_time = card.settings.hide_copy != 0;
  return CL_SUCCESS;
}

/* An unmap that fails still ends the mapping, and what the host wrote is lost. */
static void end_unmap(void *data) {
  Mapping *mapping = data;
  if (mapping->buffer->poisoned && mapping->state & MAPPING_ACTIVE)
    memset(mapping_start(mapping), SIMCARD_POISON, mapping->size);
  mapping->state = 0;
  g_ptr_array_remove(mapping->buffer->mappings, mapping);
  g_rc_box_release(mapping);
}

static cl_int check_map(const Mapping *mapping, cl_map_flags flags) {
  if (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
    return bad_call(CL_INVALID_VALUE, "the flags 0x%x mean nothing, or exclude each other", (guint)flags);
  TRY(buffer_check_host_access(mapping->through, (flags & CL_MAP_READ) != 0, mapping->writes));
  const Mapping *other = find_overlap(mapping, MAPPING_OPEN);
  if (other && (other->writes || mapping->writes))
    return violation(CL_INVALID_OPERATION, "the region is already mapped, and one of the two is for writing");
  return CL_SUCCESS;
}

static cl_int map(Request request, cl_command_type type, SimBuffer *buffer, cl_bool blocking, cl_map_flags flags,
                  gsize offset, gsize size) {
  g_autoptr(SimCommand) command = NULL;
  TRY(command_begin(request, type, &command));
  TRY(buffer_check_range(buffer, offset, size));
  Mapping *mapping = g_rc_box_new(Mapping);
  *mapping = (Mapping){.buffer = buffer->whole,
                       .through = buffer,
                       .offset = buffer->origin + offset,
                       .size = size,
                       .writes = flags != CL_MAP_READ,
                       .invalidates = (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0,
                       .state = MAPPING_OPEN,
                       .counted = TRUE};
  command_set_action(command, run_map, mapping, end_map);
  TRY(check_map(mapping, flags));
  TRY(command_use(command, buffer, mapping->writes));
  poison_start(buffer->whole);
  buffer->whole->mapped_by = command->queue->device_index;
  g_ptr_array_add(buffer->whole->mappings, g_rc_box_acquire(mapping));
  card.state.live[SIMCARD_MAPPING]++;
  cl_int status = command_enqueue(command, request, blocking != CL_FALSE);
  if (status != CL_SUCCESS) {
    stop_counting(mapping);
    g_ptr_array_remove(buffer->whole->mappings, mapping);
  }
  return status;
}

static cl_int unmap(Request request, cl_command_type type, SimBuffer *buffer, const void *pointer, cl_int fault) {
  Mapping *mapping = mapping_from(buffer, pointer);
  if (!mapping)
    return bad_call(CL_INVALID_VALUE, "the pointer is not mapped");
  if (fault) {
    stop_counting(mapping);
    return fault;
  }
  g_autoptr(SimCommand) command = NULL;
  TRY(command_begin(request, type, &command));
  TRY(command_use(command, buffer, mapping->writes));
  command_set_action(command, run_unmap, g_rc_box_acquire(mapping), end_unmap);
  stop_counting(mapping);
  mapping->state &= ~MAPPING_OPEN;
  return command_enqueue(command, request, FALSE);
}

static void *map_buffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *status) {
  CALL("clEnqueueMapBuffer");
  SimBuffer *buffer = object_find(SIMCARD_BUFFER, handle);
  if (fault || !buffer)
    return created(NULL, fault ? fault : CL_INVALID_MEM_OBJECT, status);
  Request request = {queue, wait_count, waits, event};
  /* Another thread may release the buffer while this call blocks. */
  object_ref(buffer);
  cl_int outcome = map(request, CL_COMMAND_MAP_BUFFER, buffer, blocking, flags, offset, size);
  void *pointer = outcome == CL_SUCCESS ? buffer->host + offset : NULL;
  object_unref(buffer);
  return created(pointer, outcome, status);
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem handle, void *pointer, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
  CALL("clEnqueueUnmapMemObject");
  SimBuffer *buffer = object_find(SIMCARD_BUFFER, handle);
  Request request = {queue, wait_count, waits, event};
  return buffer ? unmap(request, CL_COMMAND_UNMAP_MEM_OBJECT, buffer, pointer, fault) : CL_INVALID_MEM_OBJECT;
}

static cl_int map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size,
                      cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueSVMMap");
  TRY(fault);
  SimBuffer *buffer = svm_at(pointer);
  if (!buffer)
    return CL_INVALID_VALUE;
  Request request = {queue, wait_count, waits, event};
  return map(request, CL_COMMAND_SVM_MAP, buffer, blocking, flags, (guint8 *)pointer - buffer->host, size);
}

static cl_int unmap_svm(cl_command_queue queue, void *pointer, cl_uint wait_count, const cl_event *waits,
                        cl_event *event) {
  CALL("clEnqueueSVMUnmap");
  SimBuffer *buffer = svm_at(pointer);
  Request request = {queue, wait_count, waits, event};
  return buffer ? unmap(request, CL_COMMAND_SVM_UNMAP, buffer, pointer, fault) : CL_INVALID_VALUE;
}

void mapping_install(cl_icd_dispatch *table) {
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueUnmapMemObject = unmap_buffer;
  table->clEnqueueSVMMap = map_svm;
  table->clEnqueueSVMUnmap = unmap_svm;
}
