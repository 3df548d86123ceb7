/* A range of records under one transfer mode. */
#pragma once

#include "transfer/mode.h"

typedef struct {
  const TransferMode *mode;
  guint64 first, records;
  guint64 chunk_records;
  guint buffers;      /* how many chunks may be loaded at once */
  gboolean borrows;   /* another device's segment keeps the records */
  gboolean is_sample; /* its records are drawn from all over the gallery, so a trace does not call them chunks */
} Segment;

guint64 segment_chunks(const Segment *segment);
/* Each slot has the memory for one chunk, unless the mode keeps chunks where the kernel reads them. */
guint segment_slots(const Segment *segment);
Charge segment_charge(const Segment *segment, const DeviceInfo *device, gsize record_bytes);
