/* What `--device` means. */
#include "device/info.h"

#include "device/cache.h"
#include "support/error.h"

#include <string.h>

static const DeviceInfo *device_at(const GArray *devices, guint index) {
  return &g_array_index(devices, DeviceInfo, index);
}

static gboolean is_better(const DeviceInfo *device, const DeviceInfo *other) {
  if (device->type != other->type)
    return device->type < other->type;
  if (device->shares_host_memory != other->shares_host_memory)
    return other->shares_host_memory;
  return device->memory_bytes > other->memory_bytes;
}

/* A NULL type admits every device. */
static const DeviceInfo *best_of_type(const GArray *devices, const char *type) {
  const DeviceInfo *best = NULL;
  for (guint i = 0; i < devices->len; i++) {
    const DeviceInfo *device = device_at(devices, i);
    if ((!type || g_str_equal(type, device_type_name(device->type))) && (!best || is_better(device, best)))
      best = device;
  }
  return best;
}

/* Sets a flag in `chosen` for each device that `word` names, and returns how many it names. */
static guint choose(const GArray *devices, const char *word, gboolean *chosen) {
  gboolean is_type = g_str_equal(word, "cpu") || g_str_equal(word, "gpu");
  const DeviceInfo *typed = is_type ? best_of_type(devices, word) : NULL;
  guint64 index = 0;
  /* A long number is part of a name, as in "4090". */
  gboolean is_index = g_ascii_string_to_unsigned(word, 10, 0, 99, &index, NULL);
  guint named = 0;
  for (guint i = 0; i < devices->len; i++) {
    g_autofree char *name = g_utf8_casefold(device_at(devices, i)->name, -1);
    gboolean matches = is_type    ? device_at(devices, i) == typed
                       : is_index ? i == index
                                  : g_str_equal(word, "all") || (*word && strstr(name, word));
    chosen[i] |= matches;
    named += matches;
  }
  return named;
}

static char *dup_listing(const GArray *devices) {
  GString *listing = g_string_new(NULL);
  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf(listing, "%s%u (%s)", i > 0 ? ", " : "", i, device_at(devices, i)->name);
  return g_string_free(listing, FALSE);
}

/* A driver that cannot write its cache lists no device, and says nothing. */
static gboolean refuse_unknown(const char *word, const char *listing, GError **error) {
  g_autofree char *fault = cache_dup_fault();
  return fail(error, RIFFLE_ERROR_USAGE, "--device: no device matches '%s'; choose from %s%s%s", word, listing,
              fault ? ". " : "", fault ? fault : "");
}

static gboolean choose_all(const GArray *devices, const char *wanted, gboolean *chosen, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(wanted, -1);
  g_autofree char *folded = g_utf8_casefold(valid, -1);
  g_auto(GStrv) words = g_strsplit(folded, ",", -1);
  g_autofree char *listing = dup_listing(devices);
  for (guint i = 0; words[i]; i++) {
    guint named = choose(devices, g_strstrip(words[i]), chosen);
    if (named == 0)
      return refuse_unknown(words[i], listing, error);
    if (named > 1 && !g_str_equal(words[i], "all"))
      return fail(error, RIFFLE_ERROR_USAGE, "--device: several devices match '%s'; give an index from %s", words[i],
                  listing);
  }
  return TRUE;
}

GPtrArray *devices_select_all(const GArray *devices, const char *wanted, GError **error) {
  g_autofree gboolean *chosen = g_new0(gboolean, devices->len);
  if (!wanted || !*wanted)
    chosen[best_of_type(devices, NULL)->index] = TRUE;
  else if (!choose_all(devices, wanted, chosen, error))
    return NULL;
  g_autoptr(GPtrArray) selected = g_ptr_array_new();
  for (guint i = 0; i < devices->len; i++) {
    if (chosen[i])
      g_ptr_array_add(selected, (gpointer)device_at(devices, i));
  }
  if (selected->len > MAX_DEVICES) {
    error_set(error, RIFFLE_ERROR_USAGE, "--device %s names more than %d devices", wanted, MAX_DEVICES);
    return NULL;
  }
  return g_steal_pointer(&selected);
}

const DeviceInfo *devices_select(const GArray *devices, const char *wanted, GError **error) {
  g_autoptr(GPtrArray) selected = devices_select_all(devices, wanted, error);
  if (selected && selected->len > 1)
    error_set(error, RIFFLE_ERROR_USAGE, "--device %s names several devices, and this takes one; give its index",
              wanted);
  return selected && selected->len == 1 ? selected->pdata[0] : NULL;
}
