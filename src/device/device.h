/* An open device: its context, queues and budget. Use from one thread at a time. */
#pragma once

#include "device/budget.h"
#include "trace/store.h"

typedef struct Device Device;

/* `trace` may be NULL. The budget starts without limits. */
Device *device_open(const DeviceInfo *info, Trace *trace, GError **error);
/* Devices of one platform share a context, and so their pinned memory. Each may then be used from its own thread. */
gboolean devices_open(const DeviceInfo *const *infos, guint count, Trace *trace, Device **devices, GError **error);
/* Every buffer must have been freed. */
void device_close(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

const DeviceInfo *device_get_info(const Device *device);
Budget *device_get_budget(Device *device);
Trace *device_get_trace(const Device *device);
void device_set_trace(Device *device, Trace *trace);
/* Call it just after a large transfer, of memory at `host` unless that is NULL. Returns the best reading so far, which
 * also goes into the trace. */
DeviceLink device_read_link(Device *device, const void *host);
