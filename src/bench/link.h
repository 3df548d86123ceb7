/* A device's link rate, which other figures are judged against. */
#pragma once

#include "bench/runner.h"

/* The cached rate or, where there is none for this driver, one that is measured in a moment and then cached. Blocks,
 * and opens the device for itself. `cancellable` may be NULL. */
gboolean bench_get_link_rate(const DeviceInfo *device, LinkRate *rate, GCancellable *cancellable, GError **error);

/* Sets the report's rate, unless it has one, and refreshes the cache. */
gboolean link_measure(BenchRunner *runner, GError **error);

/* How the card is connected. A link that looks slow may only be idle, so it is then measured, which takes a moment. If
 * that fails, its speed is left unknown. */
DeviceLink bench_read_pcie(const DeviceInfo *device, GCancellable *cancellable);
