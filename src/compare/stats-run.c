/* Reads the file that `riffle match --stats` writes. */
#include "compare/stored-run.h"

#include "support/error.h"
#include "support/json.h"

#include <math.h>

#define NEWEST_STATS_FORMAT 1

static const struct {
  const char *key;
  gboolean is_work;
} stats_facts[] = {
    {.key = "devices", .is_work = TRUE},
    {.key = "records", .is_work = TRUE},
    {.key = "record_bytes", .is_work = TRUE},
    {.key = "probes", .is_work = TRUE},
    {.key = "metric", .is_work = TRUE},
    {.key = "transfer"},
    {.key = "readback"},
    {.key = "kernel"},
    {.key = "chunk_bytes"},
    {.key = "buffers"},
    {.key = "resident_records"},
};

static void add_fact(StoredRun *run, json_object *object, const char *key, gboolean is_work) {
  json_object *value = json_object_object_get(object, key);
  if (!json_object_is_type(value, json_type_array)) {
    stored_run_add_fact(run, key, json_object_get_string(value), is_work);
    return;
  }
  g_autoptr(GString) joined = g_string_new(NULL);
  for (gsize i = 0; i < json_object_array_length(value); i++) {
    const char *item = json_object_get_string(json_object_array_get_idx(value, i));
    g_string_append_printf(joined, "%s%s", i > 0 ? ", " : "", item ? item : "");
  }
  stored_run_add_fact(run, key, joined->str, is_work);
}

/* NAN where the member is missing, or is no number. */
static double number_of(json_object *object, const char *key) {
  json_object *value = json_object_object_get(object, key);
  gboolean is_number = json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
  return is_number ? json_object_get_double(value) : NAN;
}

static void add_part(StoredRun *run, PartKind kind, const char *name, double count, double bytes) {
  RunPart part = {.name = g_intern_string(name), .count = count, .bytes = bytes, .seconds = NAN};
  g_array_append_val(run->parts[kind], part);
}

static gboolean read_passes(StoredRun *run, json_object *passes) {
  gsize count = json_object_is_type(passes, json_type_array) ? json_object_array_length(passes) : 0;
  double scans = 0, scanned = 0, uploaded = 0;
  for (gsize i = 0; i < count; i++) {
    json_object *pass = json_object_array_get_idx(passes, i);
    double seconds = number_of(pass, "seconds");
    if (!isnormal(seconds) || seconds < 0)
      return FALSE;
    g_array_append_val(run->passes, seconds);
    scans += number_of(pass, "scans");
    scanned += number_of(pass, "scanned_bytes");
    uploaded += number_of(pass, "uploaded_bytes");
  }
  if (count == 0)
    return FALSE;
  add_fact(run, json_object_array_get_idx(passes, 0), "matches", TRUE);
  add_part(run, PART_KERNEL, "scan", scans / (double)count, scanned / (double)count);
  add_part(run, PART_TRANSFER, "upload of the gallery", NAN, uploaded / (double)count);
  return TRUE;
}

gboolean stored_run_read_stats(StoredRun *run, const char *text, GError **error) {
  g_autoptr(json_object) stats = json_tokener_parse(text);
  if (!stats)
    return fail(error, RIFFLE_ERROR_INPUT, "%s: these stats are damaged or cut short", run->name);
  if (number_of(stats, "format") > NEWEST_STATS_FORMAT)
    return fail(error, RIFFLE_ERROR_INPUT, "%s has a format later than %d; read it with a later Riffle", run->name,
                NEWEST_STATS_FORMAT);
  run->kind = STORED_RUN_STATS;
  run->setup_seconds = number_of(stats, "setup_seconds");
  for (gsize i = 0; i < G_N_ELEMENTS(stats_facts); i++)
    add_fact(run, stats, stats_facts[i].key, stats_facts[i].is_work);
  if (!read_passes(run, json_object_object_get(stats, "passes")))
    return fail(error, RIFFLE_ERROR_INPUT,
                "%s is not what 'riffle match --stats' writes: it needs \"passes\", each with its \"seconds\"",
                run->name);
  return TRUE;
}
