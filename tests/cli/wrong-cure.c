/* A stand-in for the cure layer that is wrong on purpose: it flips one bit in the last byte of each blocking write.
 * It also clears each new buffer, which is allowed, and which the pool does only to those that it happens to reuse. */
#include "layer/entry.h"

#include <stdlib.h>
#include <string.h>

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           const void *host, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  unsigned char *copy = blocking && bytes > 0 ? malloc(bytes) : NULL;
  if (copy) {
    memcpy(copy, host, bytes);
    copy[bytes - 1] ^= 1;
  }
  cl_int status =
      next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, copy ? copy : host, wait_count, waits, event);
  free(copy);
  return status;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status) {
  void *zeros = host ? NULL : calloc(1, bytes);
  if (!zeros)
    return next.clCreateBuffer(context, flags, bytes, host, status);
  cl_mem buffer = next.clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, zeros, status);
  free(zeros);
  return buffer;
}

static gboolean is_wanted(void) {
  return TRUE;
}

static void install(cl_icd_dispatch *table) {
  table->clCreateBuffer = create_buffer;
  table->clEnqueueWriteBuffer = write_buffer;
}

const LayerKind this_layer = {.name = "wrong-cure", .is_wanted = is_wanted, .install = install};
