/* How a card is connected, from Linux's sysfs. The capture layer shares this, so it uses only libc. */
#pragma once

#include "trace/record.h"

/* A transfer of this size keeps a link awake, and runs at the link's rate. */
#define PCIE_LOAD_BYTES ((guint64)4 << 20)
/* Pinned memory on the card's own node reaches this share of a link's raw rate, or more. */
#define PCIE_USUAL_SHARE 0.75

static inline gboolean record_loads_link(const TraceRecord *call) {
  return call->bytes >= PCIE_LOAD_BYTES && (call->traffic == TRAFFIC_UPLOAD || call->traffic == TRAFFIC_DOWNLOAD);
}

/* Asks an OpenCL driver one thing about a device, and returns whether it answered. */
typedef gboolean (*DeviceQueryFunc)(void *device, guint32 name, gsize bytes, void *answer);

/* Fills in the card's address, its node and the best that it can do, as far as they can be known. */
void pcie_find_card(DeviceLink *link, const char *extensions, DeviceQueryFunc query, void *device);

typedef struct {
  DeviceLink link;
  gboolean nodes_differ; /* so `memory_node` stays unknown */
} LinkReadings;

/* An idle link slows down, so call this just after a large transfer, from or to `host` if that is not NULL. The best
 * reading is kept. Returns whether the link's description changed. */
gboolean pcie_take_reading(LinkReadings *readings, const void *host);

/* The bytes a second that the lanes carry, before PCIe's own headers. 0 where either number is unknown. */
double pcie_get_raw_rate(guint generation, guint lanes);

/* These two are FALSE where anything that they need is unknown. */
static inline gboolean link_is_narrow(const DeviceLink *link) {
  double rate = pcie_get_raw_rate(link->generation, link->lanes);
  return rate > 0 && rate < pcie_get_raw_rate(link->card_generation, link->card_lanes);
}

static inline gboolean link_crosses_nodes(const DeviceLink *link) {
  return link->card_node && link->memory_node && link->card_node != link->memory_node;
}
