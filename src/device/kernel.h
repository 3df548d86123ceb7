/* Builds the programs in kernels/ and launches them. */
#pragma once

#include "device/buffer.h"

typedef struct Kernel Kernel;

/* The kernel `name` from the NULL-terminated `files`, joined in order. The device owns it, and builds it only once. */
Kernel *kernel_get(Device *device, const char *name, const char *const *files, const char *options, GError **error);
/* Less than the device's, where the kernel needs many registers. */
gsize kernel_get_largest_group(const Kernel *kernel);

/* A buffer, or else a ulong. */
typedef struct {
  const Buffer *buffer;
  guint64 number;
} Argument;

typedef struct {
  const Argument *arguments; /* the first is the buffer that it works on */
  guint argument_count;
  gsize groups, group_size;
  guint64 bytes; /* that it works on, for the trace */
} Launch;

CommandId enqueue_kernel(EnqueueInfo enqueue, Kernel *kernel, Launch launch, GError **error);
