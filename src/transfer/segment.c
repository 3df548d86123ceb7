#include "transfer/segment.h"

#include "support/units.h"

guint64 segment_chunks(const Segment *segment) {
  return divide_up(segment->records, segment->chunk_records);
}

guint segment_slots(const Segment *segment) {
  return (guint)MIN(segment->buffers, segment_chunks(segment));
}

Charge segment_charge(const Segment *segment, const DeviceInfo *device, gsize record_bytes) {
  const TransferMode *mode = segment->mode;
  guint64 slot_bytes = segment_slots(segment) * MIN(segment->chunk_records, segment->records) * record_bytes;
  guint64 kept_bytes = segment->borrows ? 0 : segment->records * record_bytes;
  Charge charge = memory_charge(memory_for(mode->role, device), device, mode->keeps ? kept_bytes : slot_bytes);
  if (mode->route != ROUTE_IN_PLACE)
    charge.device += slot_bytes;
  return charge;
}
