#include "device/facts.h"

#include "device/cache.h"

#define FOLDER "devices"
#define ENTRY "memory-facts"

/* One entry has a group for each device. Where two processes store at once, one device is measured again later. */
static GKeyFile *load_entry(void) {
  g_autoptr(GBytes) text = cache_load(FOLDER, ENTRY);
  GKeyFile *entry = g_key_file_new();
  if (text)
    g_key_file_load_from_bytes(entry, text, G_KEY_FILE_NONE, NULL);
  return entry;
}

/* A device's name may hold brackets, which a group's may not. */
static char *dup_group(const char *device_name) {
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, device_name, -1);
}

static MemoryFacts read_facts(GKeyFile *entry, const char *group) {
  g_autofree char *words = g_key_file_get_string(entry, group, "facts", NULL);
  return memory_facts_parse(words);
}

MemoryFacts facts_load(const char *device_name, const char *driver) {
  const char *given = g_getenv(FACTS_VARIABLE);
  if (given)
    return FACTS_MEASURED | memory_facts_parse(given);
  g_autoptr(GKeyFile) entry = load_entry();
  g_autofree char *group = dup_group(device_name);
  g_autofree char *measured_under = g_key_file_get_string(entry, group, "driver", NULL);
  return !driver || g_strcmp0(driver, measured_under) == 0 ? read_facts(entry, group) : 0;
}

void facts_store(const char *device_name, const char *driver, MemoryFacts facts) {
  g_autoptr(GKeyFile) entry = load_entry();
  g_autofree char *group = dup_group(device_name);
  g_autofree char *words = memory_facts_dup_text(facts);
  g_key_file_set_string(entry, group, "device", device_name);
  g_key_file_set_string(entry, group, "driver", driver);
  g_key_file_set_string(entry, group, "facts", words);
  gsize length = 0;
  g_autofree char *text = g_key_file_to_data(entry, &length, NULL);
  cache_store(FOLDER, ENTRY, text, length);
}

GStrv facts_dup_devices_with(MemoryFacts fact) {
  g_autoptr(GKeyFile) entry = load_entry();
  g_auto(GStrv) groups = g_key_file_get_groups(entry, NULL);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (gsize i = 0; groups[i]; i++) {
    g_autofree char *name = g_key_file_get_string(entry, groups[i], "device", NULL);
    if (name && facts_load(name, NULL) & fact)
      g_strv_builder_add(names, name);
  }
  return g_strv_builder_end(names);
}
