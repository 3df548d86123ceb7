#include "diagnose/rules/rules.h"
#include "trace/pcie.h"

/* PCIe 4 x16. */
#define ASSUMED_LINK_RATE 25e9
/* From this size on, a pinned transfer shows what the link can do. */
#define TELLING_BYTES (4 * MIB)

static guint place_of(guint device, Traffic traffic) {
  return 2 * device + (traffic == TRAFFIC_DOWNLOAD);
}

static ReferenceRate choose(const TracedDevice *device, Traffic traffic, const Sum *seen) {
  double measured =
      traffic == TRAFFIC_DOWNLOAD && device->link.download > 0 ? device->link.download : device->link.upload;
  if (measured > 0)
    return (ReferenceRate){measured, REFERENCE_RATE_MEASURED};
  if (seen->count > 0)
    return (ReferenceRate){sum_rate(seen), REFERENCE_RATE_SEEN};
  double on_lanes = PCIE_USUAL_SHARE * pcie_get_raw_rate(device->link.generation, device->link.lanes);
  double link = on_lanes > 0 ? MIN(on_lanes, ASSUMED_LINK_RATE) : ASSUMED_LINK_RATE;
  return (ReferenceRate){device->shares_host_memory ? ASSUMED_MEMCPY_RATE : link, REFERENCE_RATE_ASSUMED};
}

GArray *reference_rates_new(const OperationTable *table) {
  guint count = 2 * table->devices->len;
  g_autofree Sum *seen = g_new0(Sum, count + 1);
  FOR_EACH_OPERATION(operation, table) {
    if (is_host_transfer(operation) && operation->has_command && memory_is_pinned(operation->memory) &&
        operation->bytes >= TELLING_BYTES)
      sum_add(&seen[place_of(operation->device, operation->traffic)], operation);
  }
  GArray *reference_rates = g_array_new(FALSE, FALSE, sizeof(ReferenceRate));
  for (guint i = 0; i < count; i++) {
    /* A link is about as fast either way. */
    ReferenceRate reference_rate =
        choose(&g_array_index(table->devices, TracedDevice, i / 2), i % 2 ? TRAFFIC_DOWNLOAD : TRAFFIC_UPLOAD,
               &seen[seen[i].count > 0 ? i : i ^ 1]);
    g_array_append_val(reference_rates, reference_rate);
  }
  return reference_rates;
}

ReferenceRate reference_rates_get(const GArray *reference_rates, const Operation *operation) {
  return g_array_index(reference_rates, ReferenceRate, place_of(operation->device, operation->traffic));
}

gint64 reference_rate_time(ReferenceRate reference_rate, guint64 bytes) {
  return (gint64)MIN((double)bytes / reference_rate.bytes_per_second * NS_PER_SECOND, 0x1p61);
}

char *reference_rate_dup_text(ReferenceRate reference_rate) {
  static const char *const formats[] = {
      [REFERENCE_RATE_MEASURED] = "the link's measured %s",
      [REFERENCE_RATE_SEEN] = "an assumed %s, which pinned transfers reached in this trace",
      [REFERENCE_RATE_ASSUMED] = "an assumed %s ('riffle bench link' measures the real rate)",
  };
  return g_strdup_printf(formats[reference_rate.source], rate_text(reference_rate.bytes_per_second, "B/s").text);
}
