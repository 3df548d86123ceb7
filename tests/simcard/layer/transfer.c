/* Writes, reads, copies, fills and migrations. */
#include "transfer.h"

#include <string.h>

static void transfer_free(void *data) {
  Transfer *transfer = data;
  if (transfer->mapping) {
    object_unref(transfer->mapping->buffer);
    g_rc_box_release(transfer->mapping);
  }
  g_free(transfer);
}

static cl_int run_move(SimCommand *command, void *data) {
  const Transfer *transfer = data;
  if (transfer->mapping && !(transfer->mapping->state & MAPPING_ACTIVE))
    violation(CL_SUCCESS, "it ran while its host pointer was not mapped: no event orders it with the map or unmap");
  Pitches to = transfer->to_pitches, from = transfer->from_pitches;
  for (gsize slice = 0; slice < transfer->slices; slice++)
    for (gsize row = 0; row < transfer->rows; row++)
      move_bytes(transfer->to + slice * to.slice + row * to.row, transfer->from + slice * from.slice + row * from.row,
                 transfer->size);
  return CL_SUCCESS;
}

static cl_int run_fill(SimCommand *command, void *data) {
  const Transfer *transfer = data;
  memcpy(transfer->to, transfer->pattern, transfer->pattern_size);
  for (gsize done = transfer->pattern_size; done < transfer->size; done *= 2)
    move_bytes(transfer->to + done, transfer->to, MIN(done, transfer->size - done));
  return CL_SUCCESS;
}

Transfer *transfer_new(SimCommand *command, gsize size) {
  Transfer *transfer = g_new0(Transfer, 1);
  transfer->size = size;
  transfer->rows = transfer->slices = 1;
  command_set_action(command, run_move, transfer, transfer_free);
  return transfer;
}

cl_int transfer_use_range(SimCommand *command, cl_mem handle, gboolean writes, gsize offset, gsize size,
                          SimBuffer **buffer) {
  *buffer = object_find(SIMCARD_BUFFER, handle);
  if (!*buffer)
    return CL_INVALID_MEM_OBJECT;
  TRY(buffer_check_range(*buffer, offset, size));
  return command_use(command, *buffer, writes);
}

static gboolean is_pinned_for(const SimBuffer *owner, const SimQueue *queue) {
  const Pose *pose = card.settings.pose;
  if (!owner)
    return FALSE;
  if (pose->is_rocm && owner->mapped_by != queue->device_index)
    return FALSE;
  return owner->pinned || !owner->on_host;
}

static cl_int use_host(SimCommand *command, const void *host, gsize size, gboolean writes) {
  Transfer *transfer = command->data;
  if (!host)
    return bad_call(CL_INVALID_VALUE, "the host pointer is NULL");
  SimBuffer *owner = buffer_at(host);
  command->pageable = !is_pinned_for(owner, command->queue);
  if (!owner || owner->flags & CL_MEM_USE_HOST_PTR)
    return CL_SUCCESS;
  Mapping *mapping = mapping_around(owner, host, size);
  if (!mapping || (writes && !mapping->writes))
    return violation(CL_INVALID_VALUE, "the host pointer is not mapped%s", writes ? " for writing" : "");
  transfer->mapping = g_rc_box_acquire(mapping);
  object_ref(owner);
  return CL_SUCCESS;
}

cl_int transfer_with_host(SimCommand *command, Direction direction, const SimBuffer *buffer, gsize offset, void *host,
                          gsize host_size) {
  Transfer *transfer = command->data;
  gboolean uploads = direction == UPLOAD;
  TRY(buffer_check_host_access(buffer, !uploads, uploads));
  TRY(use_host(command, host, host_size, !uploads));
  transfer->to = uploads ? buffer->device + offset : host;
  transfer->from = uploads ? host : buffer->device + offset;
  gboolean is_timed = !buffer->on_host || card.settings.pose->shares_host_memory;
  command->crossing[direction] = is_timed ? transfer->size * transfer->rows * transfer->slices : 0;
  return CL_SUCCESS;
}

void transfer_between(SimCommand *command, const SimBuffer *from, gsize from_offset, const SimBuffer *to,
                      gsize to_offset) {
  Transfer *transfer = command->data;
  transfer->to = to->device + to_offset;
  transfer->from = from->device + from_offset;
  if (from->on_host != to->on_host || card.settings.pose->shares_host_memory)
    command->crossing[from->on_host ? UPLOAD : DOWNLOAD] = transfer->size * transfer->rows * transfer->slices;
}

static cl_int exchange(Request request, Direction direction, cl_mem handle, cl_bool blocking, gsize offset, gsize size,
                       void *host) {
  gboolean uploads = direction == UPLOAD;
  CALL(uploads ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
  TRY(fault);
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, uploads ? CL_COMMAND_WRITE_BUFFER : CL_COMMAND_READ_BUFFER, &command));
  TRY(transfer_use_range(command, handle, uploads, offset, size, &buffer));
  transfer_new(command, size);
  TRY(transfer_with_host(command, direction, buffer, offset, host, size));
  return command_enqueue(command, request, blocking != CL_FALSE);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *host, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return exchange((Request){queue, wait_count, waits, event}, UPLOAD, buffer, blocking, offset, size, (void *)host);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *host, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return exchange((Request){queue, wait_count, waits, event}, DOWNLOAD, buffer, blocking, offset, size, host);
}

static cl_int write_svm(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                        cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueSVMMemcpy");
  TRY(fault);
  Request request = {queue, wait_count, waits, event};
  SimBuffer *buffer = svm_at(to);
  if (!buffer)
    return CL_INVALID_VALUE;
  gsize offset = (gsize)((guint8 *)to - buffer->host);
  g_autoptr(SimCommand) command = NULL;
  TRY(command_begin(request, CL_COMMAND_SVM_MEMCPY, &command));
  TRY(buffer_check_range(buffer, offset, size));
  TRY(command_use(command, buffer, TRUE));
  Transfer *transfer = transfer_new(command, size);
  TRY(use_host(command, from, size, FALSE));
  transfer->to = buffer->device + offset;
  transfer->from = from;
  command->crossing[UPLOAD] = size;
  return command_enqueue(command, request, blocking != CL_FALSE);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from_handle, cl_mem to_handle, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueCopyBuffer");
  TRY(fault);
  Request request = {queue, wait_count, waits, event};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *from = NULL, *to = NULL;
  TRY(command_begin(request, CL_COMMAND_COPY_BUFFER, &command));
  TRY(transfer_use_range(command, from_handle, FALSE, from_offset, size, &from));
  TRY(transfer_use_range(command, to_handle, TRUE, to_offset, size, &to));
  gsize from_start = from->origin + from_offset, to_start = to->origin + to_offset;
  if (from->whole == to->whole && from_start < to_start + size && to_start < from_start + size)
    return bad_call(CL_MEM_COPY_OVERLAP, "the two regions overlap");
  transfer_new(command, size);
  transfer_between(command, from, from_offset, to, to_offset);
  return command_enqueue(command, request, FALSE);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem handle, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueFillBuffer");
  TRY(fault);
  if (!pattern || pattern_size == 0 || LARGEST_PATTERN % pattern_size || offset % pattern_size || size % pattern_size)
    return bad_call(CL_INVALID_VALUE, "a pattern of %zu bytes cannot fill %zu at %zu", pattern_size, size, offset);
  Request request = {queue, wait_count, waits, event};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, CL_COMMAND_FILL_BUFFER, &command));
  TRY(transfer_use_range(command, handle, TRUE, offset, size, &buffer));
  Transfer *transfer = transfer_new(command, size);
  command->action = run_fill;
  transfer->to = buffer->device + offset;
  transfer->pattern_size = pattern_size;
  memcpy(transfer->pattern, pattern, pattern_size);
  return command_enqueue(command, request, FALSE);
}

static cl_int run_discard(SimCommand *command, void *data) {
  for (guint i = 0; i < command->uses->len; i++) {
    const SimBuffer *buffer = g_array_index(command->uses, Use, i).buffer;
    if (buffer->device != buffer->host)
      memset(buffer->device, SIMCARD_POISON, buffer->size);
  }
  return CL_SUCCESS;
}

/* A buffer goes to the device at its first use and stays, so a migration that keeps the contents is only a use. */
static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *handles, cl_mem_migration_flags flags,
                      cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueMigrateMemObjects");
  TRY(fault);
  Request request = {queue, wait_count, waits, event};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, CL_COMMAND_MIGRATE_MEM_OBJECTS, &command));
  const cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  if (count == 0 || !handles || flags & ~known)
    return bad_call(CL_INVALID_VALUE, "the list is empty, or the flags mean nothing");
  gboolean discards = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  for (cl_uint i = 0; i < count; i++)
    TRY(transfer_use_range(command, handles[i], discards, 0, 1, &buffer));
  if (discards && card.settings.link[0] == 0)
    command->action = run_discard;
  return command_enqueue(command, request, FALSE);
}

void transfer_install(cl_icd_dispatch *table) {
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueSVMMemcpy = write_svm;
  table->clEnqueueCopyBuffer = copy_buffer;
  table->clEnqueueFillBuffer = fill_buffer;
  table->clEnqueueMigrateMemObjects = migrate;
}
