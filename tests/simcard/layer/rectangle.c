/* Writes, reads and copies of rectangles. */
#include "transfer.h"

/* One side of a transfer, as the call gives it. */
typedef struct {
  const size_t *origin;
  Pitches pitches;
  /* `measure` works out these two, and the pitches that are 0. */
  gsize offset, span;
} Side;

/* Sets `offset` to that of a byte, and says whether it fits in a size. */
static gboolean locate(Pitches pitches, gsize column, gsize row, gsize slice, gsize *offset) {
  gsize rows = 0, slices = 0;
  return g_size_checked_mul(&rows, row, pitches.row) && g_size_checked_mul(&slices, slice, pitches.slice) &&
         g_size_checked_add(offset, rows, slices) && g_size_checked_add(offset, *offset, column);
}

static cl_int measure(Side *side, const size_t *region) {
  if (!side->origin || !region || region[0] == 0 || region[1] == 0 || region[2] == 0)
    return bad_call(CL_INVALID_VALUE, "a rectangle needs its origins, and a region that is not empty");
  Pitches *pitches = &side->pitches;
  if (pitches->row == 0)
    pitches->row = region[0];
  gsize slice = 0;
  gboolean fits = g_size_checked_mul(&slice, region[1], pitches->row);
  if (pitches->slice == 0)
    pitches->slice = slice;
  if (!fits || pitches->row < region[0] || pitches->slice < slice || pitches->slice % pitches->row != 0)
    return bad_call(CL_INVALID_VALUE, "pitches of %zu and %zu do not suit the region", pitches->row, pitches->slice);
  if (!locate(*pitches, side->origin[0], side->origin[1], side->origin[2], &side->offset) ||
      !locate(*pitches, region[0], region[1] - 1, region[2] - 1, &side->span))
    return bad_call(CL_INVALID_VALUE, "the rectangle lies beyond all memory");
  return CL_SUCCESS;
}

static void shape_transfer(SimCommand *command, const size_t *region, const Side *from, const Side *to) {
  Transfer *transfer = transfer_new(command, region[0]);
  transfer->rows = region[1];
  transfer->slices = region[2];
  transfer->from_pitches = from->pitches;
  transfer->to_pitches = to->pitches;
}

static cl_int exchange(Request request, Direction direction, cl_mem handle, cl_bool blocking, Side in_buffer,
                       Side in_host, const size_t *region, guint8 *host) {
  gboolean uploads = direction == UPLOAD;
  CALL(uploads ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect");
  TRY(fault);
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *buffer = NULL;
  TRY(command_begin(request, uploads ? CL_COMMAND_WRITE_BUFFER_RECT : CL_COMMAND_READ_BUFFER_RECT, &command));
  TRY(measure(&in_buffer, region));
  TRY(measure(&in_host, region));
  TRY(transfer_use_range(command, handle, uploads, in_buffer.offset, in_buffer.span, &buffer));
  shape_transfer(command, region, uploads ? &in_host : &in_buffer, uploads ? &in_buffer : &in_host);
  guint8 *start = host ? host + in_host.offset : NULL;
  TRY(transfer_with_host(command, direction, buffer, in_buffer.offset, start, in_host.span));
  return command_enqueue(command, request, blocking != CL_FALSE);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                              const size_t *host_origin, const size_t *region, size_t buffer_row, size_t buffer_slice,
                              size_t host_row, size_t host_slice, const void *host, cl_uint wait_count,
                              const cl_event *waits, cl_event *event) {
  Request request = {queue, wait_count, waits, event};
  Side in_buffer = {buffer_origin, {buffer_row, buffer_slice}}, in_host = {host_origin, {host_row, host_slice}};
  return exchange(request, UPLOAD, buffer, blocking, in_buffer, in_host, region, (void *)host);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                             const size_t *host_origin, const size_t *region, size_t buffer_row, size_t buffer_slice,
                             size_t host_row, size_t host_slice, void *host, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
  Request request = {queue, wait_count, waits, event};
  Side in_buffer = {buffer_origin, {buffer_row, buffer_slice}}, in_host = {host_origin, {host_row, host_slice}};
  return exchange(request, DOWNLOAD, buffer, blocking, in_buffer, in_host, region, host);
}

/* Where the row of this number starts within the whole buffer, with the rows of all slices counted through. */
static gsize row_start(const SimBuffer *buffer, const Side *side, const size_t *region, gsize number) {
  gsize slice = number / region[1], row = number % region[1];
  return buffer->origin + side->offset + slice * side->pitches.slice + row * side->pitches.row;
}

/* The rows of each side rise through memory, so one pass over both finds any two that meet. */
static gboolean rows_meet(const SimBuffer *from, const Side *source, const SimBuffer *to, const Side *target,
                          const size_t *region) {
  gsize rows = region[1] * region[2], from_row = 0, to_row = 0;
  while (from_row < rows && to_row < rows) {
    gsize from_start = row_start(from, source, region, from_row), to_start = row_start(to, target, region, to_row);
    if (from_start + region[0] <= to_start)
      from_row++;
    else if (to_start + region[0] <= from_start)
      to_row++;
    else
      return TRUE;
  }
  return FALSE;
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from_handle, cl_mem to_handle, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, cl_uint wait_count, const cl_event *waits,
                             cl_event *event) {
  CALL("clEnqueueCopyBufferRect");
  TRY(fault);
  Request request = {queue, wait_count, waits, event};
  Side source = {from_origin, {from_row, from_slice}}, target = {to_origin, {to_row, to_slice}};
  g_autoptr(SimCommand) command = NULL;
  SimBuffer *from = NULL, *to = NULL;
  TRY(command_begin(request, CL_COMMAND_COPY_BUFFER_RECT, &command));
  TRY(measure(&source, region));
  TRY(measure(&target, region));
  TRY(transfer_use_range(command, from_handle, FALSE, source.offset, source.span, &from));
  TRY(transfer_use_range(command, to_handle, TRUE, target.offset, target.span, &to));
  if (from == to && source.pitches.row != target.pitches.row && source.pitches.slice != target.pitches.slice)
    return bad_call(CL_INVALID_VALUE, "a copy within one buffer cannot change both pitches");
  if (from->whole == to->whole && rows_meet(from, &source, to, &target, region))
    return bad_call(CL_MEM_COPY_OVERLAP, "the two regions overlap");
  shape_transfer(command, region, &source, &target);
  transfer_between(command, from, source.offset, to, target.offset);
  return command_enqueue(command, request, FALSE);
}

void rectangle_install(cl_icd_dispatch *table) {
  table->clEnqueueWriteBufferRect = write_rectangle;
  table->clEnqueueReadBufferRect = read_rectangle;
  table->clEnqueueCopyBufferRect = copy_rectangle;
}
