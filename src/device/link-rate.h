/* The cache of each device's measured link. Needs no OpenCL, and any thread may use it. */
#pragma once

#include <glib.h>

/* Bytes a second from and to pinned memory. Where the device shares the host's memory, they are those of a copy. */
typedef struct {
  double upload, download;
} LinkRate;

/* FALSE where nothing is cached for a device of this name, or it was measured under another driver. A NULL `driver`
 * accepts any. */
gboolean link_rate_load(const char *device_name, const char *driver, LinkRate *rate);
void link_rate_store(const char *device_name, const char *driver, LinkRate rate);
