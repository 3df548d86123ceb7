#include "device/link-rate.h"

#include "device/cache.h"

#define FOLDER "links"
#define GROUP "Link"

static char *dup_entry_name(const char *device_name) {
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, device_name, -1);
}

gboolean link_rate_load(const char *device_name, const char *driver, LinkRate *rate) {
  g_autofree char *name = dup_entry_name(device_name);
  g_autoptr(GBytes) text = cache_load(FOLDER, name);
  g_autoptr(GKeyFile) entry = g_key_file_new();
  if (!text || !g_key_file_load_from_bytes(entry, text, G_KEY_FILE_NONE, NULL))
    return FALSE;
  g_autofree char *measured_under = g_key_file_get_string(entry, GROUP, "driver", NULL);
  LinkRate stored = {g_key_file_get_double(entry, GROUP, "upload", NULL),
                     g_key_file_get_double(entry, GROUP, "download", NULL)};
  if ((driver && g_strcmp0(driver, measured_under) != 0) || !(stored.upload > 0 && stored.download > 0))
    return FALSE;
  *rate = stored;
  return TRUE;
}

void link_take_cached_rates(DeviceLink *link, const char *device_name, const char *driver) {
  LinkRate rate;
  if (link->upload > 0 || !device_name || !link_rate_load(device_name, driver, &rate))
    return;
  link->upload = rate.upload;
  link->download = rate.download;
}

void link_rate_store(const char *device_name, const char *driver, LinkRate rate) {
  g_autoptr(GKeyFile) entry = g_key_file_new();
  g_key_file_set_string(entry, GROUP, "device", device_name);
  g_key_file_set_string(entry, GROUP, "driver", driver);
  g_key_file_set_double(entry, GROUP, "upload", rate.upload);
  g_key_file_set_double(entry, GROUP, "download", rate.download);
  gsize length = 0;
  g_autofree char *text = g_key_file_to_data(entry, &length, NULL);
  g_autofree char *name = dup_entry_name(device_name);
  cache_store(FOLDER, name, text, length);
}
