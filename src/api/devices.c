/* The devices, as the public API shows them. */
#include "api/options.h"
#include "engine/fork-guard.h"

/* Without `auto`, which every device has. */
static const char *const *dup_modes(const char *option, const DeviceInfo *info) {
  g_auto(GStrv) names = options_dup_supported(option, info);
  return (const char *const *)g_strdupv(names + 1);
}

static RiffleDevice *device_new(const DeviceInfo *info, gboolean is_default) {
  RiffleDevice *device = g_new(RiffleDevice, 1);
  *device = (RiffleDevice){.index = info->index,
                           .name = info->name,
                           .type = device_type_name(info->type),
                           .platform = info->platform_name,
                           .version = info->version,
                           .driver = info->driver,
                           .is_default = is_default,
                           .shares_host_memory = info->shares_host_memory,
                           .compute_units = info->compute_units,
                           .memory_bytes = info->memory_bytes,
                           .largest_buffer_bytes = info->largest_buffer,
                           .transfers = dup_modes("transfer", info),
                           .readbacks = dup_modes("readback", info),
                           .updates = dup_modes("update", info),
                           .kernels = dup_modes("kernel", info)};
  return device;
}

static void device_free(gpointer data) {
  RiffleDevice *device = data;
  g_strfreev((GStrv)device->transfers);
  g_strfreev((GStrv)device->readbacks);
  g_strfreev((GStrv)device->updates);
  g_strfreev((GStrv)device->kernels);
  g_free(device);
}

GPtrArray *riffle_devices_list(GError **error) {
  if (!fork_guard_check(error))
    return NULL;
  fork_guard_arm();
  g_autoptr(GArray) infos = devices_list(error);
  if (!infos)
    return NULL;
  const DeviceInfo *best = devices_select(infos, NULL, NULL);
  GPtrArray *devices = g_ptr_array_new_with_free_func(device_free);
  for (guint i = 0; i < infos->len; i++) {
    const DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
    g_ptr_array_add(devices, device_new(info, info == best));
  }
  return devices;
}
