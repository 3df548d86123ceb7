/* The cache of each device's measured link. Needs no OpenCL, and any thread may use it. */
#pragma once

#include "trace/record.h"

/* Bytes a second from and to pinned memory. Where the device shares the host's memory, they are those of a copy. */
typedef struct {
  double upload, download;
} LinkRate;

/* FALSE where nothing is cached for a device of this name, or it was measured under another driver. A NULL `driver`
 * accepts any. */
gboolean link_rate_load(const char *device_name, const char *driver, LinkRate *rate);
/* Gives a link that has no measured rates those in the cache, if there are any. */
void link_take_cached_rates(DeviceLink *link, const char *device_name, const char *driver);
void link_rate_store(const char *device_name, const char *driver, LinkRate rate);
