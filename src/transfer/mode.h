/* The table of ways in which a gallery's chunks reach the kernel. */
#pragma once

#include "support/choices.h"
#include "transfer/memory.h"

typedef enum {
  TRANSFER_AUTO,
  TRANSFER_PAGEABLE,
  TRANSFER_STAGED,
  TRANSFER_PINNED,
  TRANSFER_ALLOC_HOST_PTR,
  TRANSFER_USE_HOST_PTR,
  TRANSFER_COPY,
  TRANSFER_MAP,
  TRANSFER_MAP_HOST_PTR,
  TRANSFER_PERSISTENT,
  TRANSFER_SVM,
  TRANSFER_ZERO_COPY,
  TRANSFER_RESIDENT,
  TRANSFER_COUNT
} TransferId;

typedef enum {
  ROUTE_IN_PLACE, /* the kernel reads the memory that was filled */
  ROUTE_WRITE,    /* from a mapping that stays open, to a device buffer */
  ROUTE_COPY,     /* buffer to buffer */
} Route;

typedef struct {
  Choice choice;
  MemoryRole role;
  gboolean keeps; /* the whole gallery; otherwise a ring that is refilled */
  Route route;
} TransferMode;

/* Rows of TransferMode, indexed by TransferId. */
extern const Choices transfer_choices;

const TransferMode *transfer_mode_get(TransferId id);
/* Whether kernels read the gallery where it is kept, so that it belongs to one device. */
gboolean transfer_stays_put(const TransferMode *mode);
const char *transfer_why_lacking(const void *mode, const DeviceInfo *device);
