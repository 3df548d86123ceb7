#include "cure/layer/transfer.h"

#define MAX_PIXEL_BYTES 16

cl_int transfer_enqueue(const Transfer *it, cl_command_queue queue, cl_bool blocking, ORDER_PARAMETERS) {
  if (it->kind == TRANSFER_BYTES && it->is_write)
    return next.clEnqueueWriteBuffer(queue, it->memory, blocking, it->offset, it->bytes, it->host, ORDER_ARGUMENTS);
  if (it->kind == TRANSFER_BYTES)
    return next.clEnqueueReadBuffer(queue, it->memory, blocking, it->offset, it->bytes, it->host, ORDER_ARGUMENTS);
  if (it->kind == TRANSFER_IMAGE && it->is_write)
    return next.clEnqueueWriteImage(queue, it->memory, blocking, it->origin, it->region, it->host_row_pitch,
                                    it->host_slice_pitch, it->host, ORDER_ARGUMENTS);
  if (it->kind == TRANSFER_IMAGE)
    return next.clEnqueueReadImage(queue, it->memory, blocking, it->origin, it->region, it->host_row_pitch,
                                   it->host_slice_pitch, it->host, ORDER_ARGUMENTS);
  if (it->is_write)
    return next.clEnqueueWriteBufferRect(queue, it->memory, blocking, it->origin, it->host_origin, it->region,
                                         it->row_pitch, it->slice_pitch, it->host_row_pitch, it->host_slice_pitch,
                                         it->host, ORDER_ARGUMENTS);
  return next.clEnqueueReadBufferRect(queue, it->memory, blocking, it->origin, it->host_origin, it->region,
                                      it->row_pitch, it->slice_pitch, it->host_row_pitch, it->host_slice_pitch,
                                      it->host, ORDER_ARGUMENTS);
}

size_t transfer_host_span(const Transfer *it) {
  static const size_t zeros[3];
  if (it->kind == TRANSFER_BYTES || !it->region)
    return it->bytes;
  const size_t *start = it->host_origin ? it->host_origin : zeros;
  size_t row_bytes = it->region[0] * (it->kind == TRANSFER_IMAGE ? MAX_PIXEL_BYTES : 1);
  size_t row_pitch = MAX(it->host_row_pitch, row_bytes);
  /* In an array of 1-D images, the slice pitch parts what the region counts as rows. */
  size_t slice_pitch = MAX(it->host_slice_pitch, row_pitch * it->region[1]);
  size_t slices = it->kind == TRANSFER_IMAGE && it->host_slice_pitch ? it->region[1] * it->region[2] : it->region[2];
  return (start[2] + slices) * slice_pitch + start[1] * row_pitch + start[0];
}

static gboolean fits(size_t start, size_t length, size_t limit) {
  return length > 0 && length <= limit && start <= limit - length;
}

static gboolean is_valid_slice_pitch(size_t slice_pitch, size_t row_pitch, size_t rows) {
  return slice_pitch == 0 || (slice_pitch % row_pitch == 0 && slice_pitch / row_pitch >= rows);
}

static gboolean bytes_as_rows(const Transfer *it, const CuredMemory *memory, RowTransfer *rows) {
  rows->top = it->offset;
  rows->rows = it->bytes;
  rows->row_bytes = rows->host_pitch = 1;
  return memory->type == CL_MEM_OBJECT_BUFFER && fits(it->offset, it->bytes, memory->bytes);
}

/* Drivers differ on whether the last row may stop short of its pitch, so only whole rows are taken. */
static gboolean rectangle_as_rows(const Transfer *it, const CuredMemory *memory, RowTransfer *rows) {
  if (memory->type != CL_MEM_OBJECT_BUFFER || !it->host_origin || it->host_origin[2] != 0)
    return FALSE;
  rows->row_bytes = rows->width;
  rows->device_pitch = it->row_pitch ? it->row_pitch : rows->row_bytes;
  rows->host_pitch = it->host_row_pitch ? it->host_row_pitch : rows->row_bytes;
  if (!fits(rows->left, rows->row_bytes, rows->device_pitch) ||
      !fits(it->host_origin[0], rows->row_bytes, rows->host_pitch) ||
      !fits(rows->top, rows->rows, memory->bytes / rows->device_pitch))
    return FALSE;
  rows->host += it->host_origin[1] * rows->host_pitch + it->host_origin[0];
  return is_valid_slice_pitch(it->slice_pitch, rows->device_pitch, rows->rows) &&
         is_valid_slice_pitch(it->host_slice_pitch, rows->host_pitch, rows->rows);
}

static gboolean image_as_rows(const Transfer *it, const CuredMemory *memory, RowTransfer *rows) {
  if (memory->type != CL_MEM_OBJECT_IMAGE2D || memory->parent || memory->pixel_bytes == 0 ||
      !fits(rows->left, rows->width, memory->width) || !fits(rows->top, rows->rows, memory->height))
    return FALSE;
  rows->row_bytes = rows->width * memory->pixel_bytes;
  rows->host_pitch = it->host_row_pitch ? it->host_row_pitch : rows->row_bytes;
  return rows->host_pitch >= rows->row_bytes && rows->host_pitch % memory->pixel_bytes == 0 &&
         it->host_slice_pitch == 0;
}

gboolean transfer_as_rows(const Transfer *it, const CuredMemory *memory, RowTransfer *rows) {
  *rows = (RowTransfer){.kind = it->kind, .is_write = it->is_write, .memory = it->memory, .host = it->host};
  if (!it->host || !memory_allows_host(memory, it->is_write))
    return FALSE;
  if (it->kind == TRANSFER_BYTES)
    return bytes_as_rows(it, memory, rows);
  if (!it->origin || !it->region || it->origin[2] != 0 || it->region[2] != 1)
    return FALSE;
  rows->left = it->origin[0];
  rows->top = it->origin[1];
  rows->width = it->region[0];
  rows->rows = it->region[1];
  return it->kind == TRANSFER_IMAGE ? image_as_rows(it, memory, rows) : rectangle_as_rows(it, memory, rows);
}

RowTransfer rows_packed_at(const RowTransfer *rows, size_t first, size_t count, void *host) {
  RowTransfer some = *rows;
  some.top += first;
  some.rows = count;
  some.host = host;
  some.host_pitch = rows->row_bytes;
  return some;
}

cl_int rows_enqueue(const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS) {
  const size_t origin[3] = {rows->left, rows->top, 0}, host_origin[3] = {0}, region[3] = {rows->width, rows->rows, 1};
  Transfer transfer = {.kind = rows->kind,
                       .is_write = rows->is_write,
                       .memory = rows->memory,
                       .host = rows->host,
                       .offset = rows->top,
                       .bytes = rows->rows,
                       .origin = origin,
                       .host_origin = host_origin,
                       .region = region,
                       .row_pitch = rows->device_pitch,
                       .host_row_pitch = rows->host_pitch};
  return transfer_enqueue(&transfer, queue, CL_FALSE, ORDER_ARGUMENTS);
}
