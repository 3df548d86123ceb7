#include "device/link-rate.h"
#include "device/private.h"

#include "support/units.h"
#include "trace/core-wait.h"

#include <stdatomic.h>

static const char *const queue_names[QUEUE_COUNT] = {"Upload", "Compute", "Readback", "Map"};

/* A driver may call back until it has deleted a context, which can be later than its release. The lock guards this
 * list of the contexts that still listen, and their notices. */
static GSList *listening;
static GMutex notice_lock;

TraceRecord call_begin(const Device *device, const char *name, Activity activity) {
  static _Atomic guint64 calls;
  return (TraceRecord){.kind = RECORD_CALL,
                       .activity = activity,
                       .device = device->info.index,
                       .id = ++calls,
                       .name = name,
                       .begin = clock_now()};
}

gboolean call_check(Device *device, const char *name, cl_int status, GError **error) {
  if (status == CL_SUCCESS)
    return TRUE;
  g_mutex_lock(&notice_lock);
  g_autofree char *notice = g_steal_pointer(&device->context->notice);
  g_mutex_unlock(&notice_lock);
  opencl_set_error(error, name, status, notice);
  return FALSE;
}

gboolean call_end(Device *device, TraceRecord *call, cl_int status, GError **error) {
  call->end = clock_now();
  call->status = status;
  trace_append(device->trace, call);
  TraceRecord sample;
  if (device->trace && core_wait_sample_after(call, &sample))
    trace_append(device->trace, &sample);
  return call_check(device, call->name, status, error);
}

static void CL_CALLBACK on_notice(const char *text, const void *binary, size_t binary_bytes, void *data) {
  Context *context = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notice_lock);
  if (!g_slist_find(listening, context))
    return;
  g_free(context->notice);
  context->notice = g_strstrip(g_strdelimit(g_strdup(text), "\n", ' '));
}

static void context_clear(gpointer data) {
  Context *context = data;
  g_clear_pointer(&context->handle, clReleaseContext);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notice_lock);
  listening = g_slist_remove(listening, context);
  g_free(context->notice);
}

guint32 queue_trace_id(const Device *device, QueueRole role) {
  return device->info.index * QUEUE_COUNT + role + 1;
}

static void announce_queue(Device *device, QueueRole role) {
  trace_append(device->trace, &(TraceRecord){.kind = RECORD_QUEUE,
                                             .device = device->info.index,
                                             .queue = queue_trace_id(device, role),
                                             .name = queue_names[role]});
}

static void announce_device(const Device *device) {
  if (!device->trace)
    return;
  TraceRecord record = {.kind = RECORD_DEVICE,
                        .device = device->info.index,
                        .name = device->info.name,
                        .flags = (guint64)device->info.shares_host_memory,
                        .link = device->link.link};
  link_take_cached_rates(&record.link, device->info.name, device->info.driver);
  trace_append(device->trace, &record);
}

DeviceLink device_read_link(Device *device, const void *host) {
  device->link_read_at = clock_now();
  if (pcie_take_reading(&device->link, host))
    announce_device(device);
  return device->link.link;
}

void device_set_trace(Device *device, Trace *trace) {
  if (trace == device->trace)
    return;
  g_clear_pointer(&device->trace, trace_unref);
  device->trace = trace ? trace_ref(trace) : NULL;
  announce_device(device);
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    if (device->queues[role].handle)
      announce_queue(device, role);
  }
}

gboolean queue_open(Device *device, QueueRole role, GError **error) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(device, "clCreateCommandQueue", ACTIVITY_OTHER);
  device->queues[role].handle =
      clCreateCommandQueue(device->context->handle, device->info.id, CL_QUEUE_PROFILING_ENABLE, &status);
  if (!call_end(device, &call, status, error))
    return FALSE;
  announce_queue(device, role);
  return TRUE;
}

/* Where a driver makes each buffer on every device of its context, one context would fill each card with the others'
 * buffers. */
static gboolean share_context(const DeviceInfo *one, const DeviceInfo *other) {
  return one->id == other->id || (one->platform == other->platform && !one->quirks.allocates_on_every_device &&
                                  !other->quirks.allocates_on_every_device);
}

static gboolean open_context(Device *device, const DeviceInfo *const *infos, guint count, GError **error) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint id_count = 0;
  for (guint i = 0; i < count; i++) {
    if (share_context(infos[i], &device->info))
      ids[id_count++] = infos[i]->id;
  }
  device->context = g_atomic_rc_box_new0(Context);
  g_mutex_lock(&notice_lock);
  listening = g_slist_prepend(listening, device->context);
  g_mutex_unlock(&notice_lock);
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->info.platform, 0};
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(device, "clCreateContext", ACTIVITY_OTHER);
  device->context->handle = clCreateContext(properties, id_count, ids, on_notice, device->context, &status);
  return call_end(device, &call, status, error);
}

/* `devices` holds those before `index`. */
static Device *open_one(const DeviceInfo *const *infos, guint count, Device *const *devices, guint index, Trace *trace,
                        GError **error) {
  g_autoptr(Device) device = g_new0(Device, 1);
  device->info = *infos[index];
  device->link.link = device->info.link;
  device->budget.limit = (Charge){G_MAXUINT64, G_MAXUINT64};
  device->commands = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  device->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kernel_free);
  device_set_trace(device, trace);
  for (guint i = 0; i < index && !device->context; i++) {
    if (share_context(infos[i], &device->info))
      device->context = g_atomic_rc_box_acquire(devices[i]->context);
  }
  if (!device->context && !open_context(device, infos, count, error))
    return NULL;
  /* The queue for maps is opened by the modes that use it. */
  for (QueueRole role = 0; role < QUEUE_MAP; role++) {
    if (!queue_open(device, role, error))
      return NULL;
  }
  return g_steal_pointer(&device);
}

gboolean devices_open(const DeviceInfo *const *infos, guint count, Trace *trace, Device **devices, GError **error) {
  for (guint i = 0; i < count; i++) {
    devices[i] = open_one(infos, count, devices, i, trace, error);
    if (devices[i])
      continue;
    while (i-- > 0)
      device_close(devices[i]);
    return FALSE;
  }
  return TRUE;
}

Device *device_open(const DeviceInfo *info, Trace *trace, GError **error) {
  return open_one(&info, 1, NULL, 0, trace, error);
}

void device_close(Device *device) {
  device_finish(device, NULL);
  g_hash_table_unref(device->kernels);
  g_hash_table_unref(device->commands);
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    if (device->queues[role].handle)
      clReleaseCommandQueue(device->queues[role].handle);
  }
  g_atomic_rc_box_release_full(device->context, context_clear);
  g_clear_pointer(&device->trace, trace_unref);
  g_free(device);
}

const DeviceInfo *device_get_info(const Device *device) {
  return &device->info;
}

Budget *device_get_budget(Device *device) {
  return &device->budget;
}

guint64 device_get_room(const Device *device) {
  const Budget *budget = &device->budget;
  guint64 room = budget->limit.device - MIN(budget->limit.device, budget->held.device), free_bytes = 0;
  if (!device->info.shares_host_memory && device_info_ask_free_memory(&device->info, &free_bytes))
    room = MIN(room, budget_share_of_card(free_bytes));
  return room;
}

Trace *device_get_trace(const Device *device) {
  return device->trace;
}
