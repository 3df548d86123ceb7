/* Reads and writes. Each is offered to `batch`, then to `stage`, and otherwise passes through. */
#include "cure/layer/batch/batch.h"
#include "cure/layer/stage/background.h"
#include "cure/layer/stage/stage.h"

/* Only a blocking read of device memory proves that the queue has got so far. Drivers return from a blocking write once
 * they have copied its source, and NVIDIA's maps host memory ahead of earlier commands. */
static void note_success(const Command *command, const Transfer *transfer, cl_bool blocking) {
  layer_lock();
  CuredMemory *memory = memory_find(transfer->memory);
  if (memory)
    memory->is_allocated = TRUE;
  gboolean is_plain = memory && memory_is_plain(memory);
  layer_unlock();
  if (blocking && !transfer->is_write && is_plain && command->queue && command->queue->is_in_order)
    command_note_finished(command);
}

static cl_int enqueue(const Transfer *transfer, cl_command_queue queue, cl_bool blocking, ORDER_PARAMETERS) {
  cl_int status = CL_SUCCESS;
  Command command = {0};
  if (wait_count == 0 && !waits && !event) {
    BatchAnswer answer = batch_offer(transfer, queue, blocking, &status);
    if (answer == BATCH_TAKEN)
      return status;
    command.is_small_write = answer == BATCH_NOT_YET;
  }
  status = command_begin(&command, queue);
  if (status != CL_SUCCESS)
    return status;
  if (stage_transfer(&command, transfer, blocking, ORDER_ARGUMENTS, &status))
    return command_end(&command, status);
  if (transfer->is_write)
    background_await_delivery(transfer->host, transfer_host_span(transfer));
  do
    status = transfer_enqueue(transfer, queue, blocking, ORDER_ARGUMENTS);
  while (command_should_retry(&command, status));
  if (status == CL_SUCCESS)
    note_success(&command, transfer, blocking);
  return command_end(&command, status);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                          void *to, ORDER_PARAMETERS) {
  Transfer transfer = {.kind = TRANSFER_BYTES, .memory = buffer, .host = to, .offset = offset, .bytes = bytes};
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           const void *from, ORDER_PARAMETERS) {
  Transfer transfer = {.kind = TRANSFER_BYTES,
                       .is_write = TRUE,
                       .memory = buffer,
                       .host = (void *)from,
                       .offset = offset,
                       .bytes = bytes};
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

/* The read and the write of a rectangle take the same parameters, as do those of an image. */
#define RECTANGLE(writes)                                                                                              \
  {                                                                                                                    \
    .kind = TRANSFER_RECTANGLE, .is_write = (writes), .memory = buffer, .host = (void *)host, .origin = origin,        \
    .host_origin = host_origin, .region = region, .row_pitch = row_pitch, .slice_pitch = slice_pitch,                  \
    .host_row_pitch = host_row_pitch, .host_slice_pitch = host_slice_pitch                                             \
  }
#define IMAGE(writes)                                                                                                  \
  {                                                                                                                    \
    .kind = TRANSFER_IMAGE, .is_write = (writes), .memory = image, .host = (void *)host, .origin = origin,             \
    .region = region, .host_row_pitch = row_pitch, .host_slice_pitch = slice_pitch                                     \
  }

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                             const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                             size_t host_row_pitch, size_t host_slice_pitch, void *host, ORDER_PARAMETERS) {
  Transfer transfer = RECTANGLE(FALSE);
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                              const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                              size_t host_row_pitch, size_t host_slice_pitch, const void *host, ORDER_PARAMETERS) {
  Transfer transfer = RECTANGLE(TRUE);
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                         const size_t *region, size_t row_pitch, size_t slice_pitch, void *host, ORDER_PARAMETERS) {
  Transfer transfer = IMAGE(FALSE);
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                          ORDER_PARAMETERS) {
  Transfer transfer = IMAGE(TRUE);
  return enqueue(&transfer, queue, blocking, ORDER_ARGUMENTS);
}

void transfers_install(cl_icd_dispatch *table) {
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueReadBufferRect = read_rectangle;
  table->clEnqueueWriteBufferRect = write_rectangle;
  table->clEnqueueReadImage = read_image;
  table->clEnqueueWriteImage = write_image;
}
