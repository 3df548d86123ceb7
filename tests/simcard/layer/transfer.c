/* Writes, reads, copies, fills and migrations. */
#include "command.h"
#include "mapping.h"

#include <string.h>

#define LARGEST_PATTERN 128

typedef struct {
  guint8 *to;
  const guint8 *from;
  gsize size;
  Mapping *mapping; /* that holds the host's side, if one does */
  guint8 pattern[LARGEST_PATTERN];
  gsize pattern_size;
} Transfer;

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
  move_bytes(transfer->to, transfer->from, transfer->size);
  return CL_SUCCESS;
}

static cl_int run_fill(SimCommand *command, void *data) {
  const Transfer *transfer = data;
  memcpy(transfer->to, transfer->pattern, transfer->pattern_size);
  for (gsize done = transfer->pattern_size; done < transfer->size; done *= 2)
    move_bytes(transfer->to + done, transfer->to, MIN(done, transfer->size - done));
  return CL_SUCCESS;
}

static Transfer *transfer_new(SimCommand *command, Action action, gsize size) {
  Transfer *transfer = g_new0(Transfer, 1);
  transfer->size = size;
  command_set_action(command, action, transfer, transfer_free);
  return transfer;
}

static cl_int use_range(SimCommand *command, cl_mem handle, gboolean writes, gsize offset, gsize size,
                        SimBuffer **buffer) {
  *buffer = object_find(SIMCARD_BUFFER, handle);
  if (!*buffer)
    return CL_INVALID_MEM_OBJECT;
  TRY(buffer_check_range(*buffer, offset, size));
  return command_use(command, *buffer, writes);
}

static cl_int use_host(SimCommand *command, Transfer *transfer, const void *host, gboolean writes) {
  if (!host)
    return violation(CL_INVALID_VALUE, "the host pointer is NULL");
  SimBuffer *owner = buffer_at(host);
  command->pageable = !owner || (owner->on_host && !owner->pinned);
  if (!owner || owner->flags & CL_MEM_USE_HOST_PTR)
    return CL_SUCCESS;
  Mapping *mapping = mapping_around(owner, host, transfer->size);
  if (!mapping || (writes && !mapping->writes))
    return violation(CL_INVALID_VALUE, "the host pointer is not mapped%s", writes ? " for writing" : "");
  transfer->mapping = g_rc_box_acquire(mapping);
  object_ref(owner);
  return CL_SUCCESS;
}

static cl_int exchange(Request request, Direction direction, cl_mem handle, cl_bool blocking, gsize offset, gsize size,
                       void *host) {
  gboolean uploads = direction == UPLOAD;
  CALL(uploads ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
  TRY(fault);
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, uploads ? CL_COMMAND_WRITE_BUFFER : CL_COMMAND_READ_BUFFER, &command));
  TRY(use_range(command, handle, uploads, offset, size, &buffer));
  if (buffer->flags & (CL_MEM_HOST_NO_ACCESS | (uploads ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY)))
    return violation(CL_INVALID_OPERATION, "the buffer's flags forbid this to the host");
  Transfer *transfer = transfer_new(command, run_move, size);
  TRY(use_host(command, transfer, host, !uploads));
  transfer->to = uploads ? buffer->device + offset : host;
  transfer->from = uploads ? host : buffer->device + offset;
  command->crossing[direction] = buffer->on_host ? 0 : size;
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
  Transfer *transfer = transfer_new(command, run_move, size);
  TRY(use_host(command, transfer, from, FALSE));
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
  TRY(use_range(command, from_handle, FALSE, from_offset, size, &from));
  TRY(use_range(command, to_handle, TRUE, to_offset, size, &to));
  if (from == to && from_offset < to_offset + size && to_offset < from_offset + size)
    return violation(CL_MEM_COPY_OVERLAP, "the two regions overlap");
  Transfer *transfer = transfer_new(command, run_move, size);
  transfer->to = to->device + to_offset;
  transfer->from = from->device + from_offset;
  if (from->on_host != to->on_host)
    command->crossing[from->on_host ? UPLOAD : DOWNLOAD] = size;
  return command_enqueue(command, request, FALSE);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem handle, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueFillBuffer");
  TRY(fault);
  if (!pattern || pattern_size == 0 || LARGEST_PATTERN % pattern_size || offset % pattern_size || size % pattern_size)
    return violation(CL_INVALID_VALUE, "a pattern of %zu bytes cannot fill %zu at %zu", pattern_size, size, offset);
  Request request = {queue, wait_count, waits, event};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, CL_COMMAND_FILL_BUFFER, &command));
  TRY(use_range(command, handle, TRUE, offset, size, &buffer));
  Transfer *transfer = transfer_new(command, run_fill, size);
  transfer->to = buffer->device + offset;
  transfer->pattern_size = pattern_size;
  memcpy(transfer->pattern, pattern, pattern_size);
  return command_enqueue(command, request, FALSE);
}

/* A buffer goes to the device at its first use and stays, so a migration is a use and no more. */
static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *handles, cl_mem_migration_flags flags,
                      cl_uint wait_count, const cl_event *waits, cl_event *event) {
  CALL("clEnqueueMigrateMemObjects");
  TRY(fault);
  Request request = {queue, wait_count, waits, event};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, CL_COMMAND_MIGRATE_MEM_OBJECTS, &command));
  for (cl_uint i = 0; i < count; i++)
    TRY(use_range(command, handles[i], FALSE, 0, 1, &buffer));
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
