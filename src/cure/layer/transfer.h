/* A read or a write, as the program asked for it. */
#pragma once

#include "cure/layer/command.h"
#include "cure/layer/objects/memory.h"

typedef enum {
  TRANSFER_BYTES,
  TRANSFER_RECTANGLE,
  TRANSFER_IMAGE,
} TransferKind;

/* A rectangle has all these members. An image has no `host_origin` and no device pitches, and counts pixels along a
 * row. A transfer of bytes has only `offset` and `bytes`. */
typedef struct {
  TransferKind kind;
  gboolean is_write;
  cl_mem memory;
  void *host;
  size_t offset, bytes;
  const size_t *origin, *host_origin, *region;
  size_t row_pitch, slice_pitch, host_row_pitch, host_slice_pitch;
} Transfer;

/* A valid transfer of one layer, as rows that can be sent a few at a time. A transfer of bytes has rows of one byte. */
typedef struct {
  TransferKind kind;
  gboolean is_write;
  cl_mem memory;
  size_t left, top, width; /* on the device, in bytes or in pixels */
  size_t device_pitch;     /* of a rectangle */
  char *host;              /* the first byte that is moved */
  size_t row_bytes, host_pitch, rows;
} RowTransfer;

cl_int transfer_enqueue(const Transfer *it, cl_command_queue queue, cl_bool blocking, ORDER_PARAMETERS);

/* No fewer bytes than it reaches, from `host` on. */
size_t transfer_host_span(const Transfer *it);

/* Fails for a transfer of several layers, and for any that a driver might refuse, which must get that driver's answer.
 */
gboolean transfer_as_rows(const Transfer *it, const CuredMemory *memory, RowTransfer *rows);
/* Some of the rows, to or from packed rows at another address. */
RowTransfer rows_packed_at(const RowTransfer *rows, size_t first, size_t count, void *host);
/* It does not block. */
cl_int rows_enqueue(const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS);

static inline size_t rows_bytes(const RowTransfer *rows) {
  return rows->rows * rows->row_bytes;
}
