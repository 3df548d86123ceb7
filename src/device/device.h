/* An open device: its context, queues and budget. Use from one thread at a time. */
#pragma once

#include "device/budget.h"
#include "trace/store.h"

typedef struct Device Device;

/* `trace` may be NULL. The budget starts without limits. */
Device *device_open(const DeviceInfo *info, Trace *trace, GError **error);
/* Devices of one platform share a context, and so their pinned memory, unless their driver would then make each buffer
 * on all of them. Each may be used from its own thread. */
gboolean devices_open(const DeviceInfo *const *infos, guint count, Trace *trace, Device **devices, GError **error);
/* Every buffer must have been freed. */
void device_close(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

const DeviceInfo *device_get_info(const Device *device);
Budget *device_get_budget(Device *device);
/* How much more device memory may be taken: what the budget has left, or less where the driver says that less is free.
 * ROCm would give slow host memory for the rest, and no refusal. */
guint64 device_get_room(const Device *device);
Trace *device_get_trace(const Device *device);
void device_set_trace(Device *device, Trace *trace);
/* Call it just after a large transfer, of memory at `host` unless that is NULL. Returns the best reading so far, which
 * also goes into the trace. */
DeviceLink device_read_link(Device *device, const void *host);
