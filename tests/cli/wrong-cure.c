/* A stand-in for the cure layer that is wrong on purpose: it flips one bit in the last byte of each blocking write. */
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

static gboolean is_wanted(void) {
  return TRUE;
}

static void install(cl_icd_dispatch *table) {
  table->clEnqueueWriteBuffer = write_buffer;
}

const LayerKind this_layer = {.name = "wrong-cure", .is_wanted = is_wanted, .install = install};
