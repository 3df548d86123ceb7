/* The kinds of memory that transfers are built from. */
#pragma once

#include "device/buffer.h"

/* What a mode asks for. Some needs are met by a different kind on different devices. */
typedef enum {
  ROLE_NOTHING,
  ROLE_HEAP,
  ROLE_PINNED,
  ROLE_ALLOC_HOST,
  ROLE_USE_HOST,
  ROLE_READABLE_HOST, /* host memory that kernels read in place */
  ROLE_DEVICE,
  ROLE_PERSISTENT,
  ROLE_SVM,
} MemoryRole;

Memory memory_for(MemoryRole role, const DeviceInfo *device);
/* NULL where the device can meet the need. */
const char *role_why_lacking(MemoryRole role, const DeviceInfo *device);
const char *memory_why_lacking(Memory memory, const DeviceInfo *device);
/* What `bytes` of it take from each budget. */
Charge memory_charge(Memory memory, const DeviceInfo *device, guint64 bytes);

/* Drivers allocate lazily, so the first use may yet be refused. */
Buffer *memory_allocate(Device *device, Memory memory, guint64 bytes, GError **error);
/* Stays mapped, for the host to fill and for writes and reads to use. */
Buffer *memory_allocate_mapped(Device *device, Memory memory, guint64 bytes, GError **error);
/* Has been used once, so a refusal comes now. Not for heap. */
Buffer *memory_allocate_touched(Device *device, Memory memory, guint64 bytes, GError **error);
