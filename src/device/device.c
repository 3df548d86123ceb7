#include "device/private.h"

#include "support/units.h"

#include <stdatomic.h>

static const char *const queue_names[QUEUE_COUNT] = {"Upload", "Compute", "Readback", "Map"};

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
  g_mutex_lock(&device->notice_lock);
  g_autofree char *notice = g_steal_pointer(&device->notice);
  g_mutex_unlock(&device->notice_lock);
  opencl_set_error(error, name, status, notice);
  return FALSE;
}

gboolean call_end(Device *device, TraceRecord *call, cl_int status, GError **error) {
  call->end = clock_now();
  call->status = status;
  trace_append(device->trace, call);
  return call_check(device, call->name, status, error);
}

static void CL_CALLBACK on_notice(const char *text, const void *binary, size_t binary_bytes, void *data) {
  Device *device = data;
  g_mutex_lock(&device->notice_lock);
  g_free(device->notice);
  device->notice = g_strstrip(g_strdelimit(g_strdup(text), "\n", ' '));
  g_mutex_unlock(&device->notice_lock);
}

static void announce_queue(Device *device, QueueRole role) {
  trace_append(
      device->trace,
      &(TraceRecord){.kind = RECORD_QUEUE, .device = device->info.index, .queue = role + 1, .name = queue_names[role]});
}

void device_set_trace(Device *device, Trace *trace) {
  if (trace == device->trace)
    return;
  g_clear_pointer(&device->trace, trace_unref);
  device->trace = trace ? trace_ref(trace) : NULL;
  trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE,
                                     .device = device->info.index,
                                     .name = device->info.name,
                                     .flags = (guint64)device->info.shares_host_memory});
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    if (device->queues[role].handle)
      announce_queue(device, role);
  }
}

gboolean queue_open(Device *device, QueueRole role, GError **error) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(device, "clCreateCommandQueue", ACTIVITY_OTHER);
  device->queues[role].handle =
      clCreateCommandQueue(device->context, device->info.id, CL_QUEUE_PROFILING_ENABLE, &status);
  if (!call_end(device, &call, status, error))
    return FALSE;
  announce_queue(device, role);
  return TRUE;
}

Device *device_open(const DeviceInfo *info, Trace *trace, GError **error) {
  g_autoptr(Device) device = g_new0(Device, 1);
  device->info = *info;
  device->budget.limit = (Charge){G_MAXUINT64, G_MAXUINT64};
  device->commands = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  device->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kernel_free);
  g_mutex_init(&device->notice_lock);
  device_set_trace(device, trace);

  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)info->platform, 0};
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(device, "clCreateContext", ACTIVITY_OTHER);
  device->context = clCreateContext(properties, 1, &info->id, on_notice, device, &status);
  if (!call_end(device, &call, status, error))
    return NULL;
  /* The queue for maps is opened by the modes that use it. */
  for (QueueRole role = 0; role < QUEUE_MAP; role++) {
    if (!queue_open(device, role, error))
      return NULL;
  }
  return g_steal_pointer(&device);
}

void device_close(Device *device) {
  device_finish(device, NULL);
  g_hash_table_unref(device->kernels);
  g_hash_table_unref(device->commands);
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    if (device->queues[role].handle)
      clReleaseCommandQueue(device->queues[role].handle);
  }
  if (device->context)
    clReleaseContext(device->context);
  g_clear_pointer(&device->trace, trace_unref);
  g_mutex_clear(&device->notice_lock);
  g_free(device->notice);
  g_free(device);
}

const DeviceInfo *device_get_info(const Device *device) {
  return &device->info;
}

Budget *device_get_budget(Device *device) {
  return &device->budget;
}

Trace *device_get_trace(const Device *device) {
  return device->trace;
}
