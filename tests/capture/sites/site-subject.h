/* Programs whose stacks are tested. Each write is as many bytes long as the number of the line that is its site. */
#pragma once

#include <CL/cl.h>
#include <stdlib.h>

typedef struct {
  cl_command_queue queue;
  cl_mem buffer;
} SiteTarget;

#define SITE_BUFFER_BYTES 4096

/* Checking the status keeps the compiler from making it a tail call, which has no frame. */
#define WRITE_HERE(target)                                                                                             \
  do {                                                                                                                 \
    static const char zeros[SITE_BUFFER_BYTES];                                                                        \
    if (clEnqueueWriteBuffer((target)->queue, (target)->buffer, CL_TRUE, 0, __LINE__, zeros, 0, NULL, NULL))           \
      abort();                                                                                                         \
  } while (0)

void plugin_write(const SiteTarget *target);
