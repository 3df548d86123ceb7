/* One launch of a kernel that takes SCAN_PARAMETERS of kernels/emit.cl. */
#pragma once

#include "engine/scan/program.h"

#define BULK_ARGUMENTS 14

typedef struct {
  EnqueueInfo enqueue;
  Region records;
  guint64 record_count, record_bytes;
  Buffer *inputs; /* the limits, and from `probes_offset` the probes */
  guint64 probes_offset;
  guint32 probe_count;
  Buffer *candidates;
  guint32 header_base, capacity;
  const Argument *bulk_arguments; /* NULL for the direct program */
} ScanCall;

/* Shares out the records and the probes among work-groups, as the tiling says. */
CommandId scan_call_enqueue(const ScanCall *call, Kernel *kernel, const Tiling *tiling, GError **error);
/* For a kernel that is no scan, and whose every work-group sees all the probes. */
CommandId scan_call_enqueue_groups(const ScanCall *call, Kernel *kernel, const Tiling *tiling, guint64 groups,
                                   GError **error);
/* Enough work-groups to keep the whole device busy. */
guint64 scan_call_count_busy_groups(const ScanCall *call);
