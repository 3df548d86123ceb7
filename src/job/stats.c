#include "job/stats.h"

#include "support/json.h"
#include "support/units.h"

#define STATS_FORMAT 1

static void describe_pass(json_object *object, const RifflePassStats *pass) {
  json_set_number(object, "seconds", (double)(pass->end - pass->begin) / NS_PER_SECOND);
  json_set_count(object, "uploaded_bytes", pass->uploaded_bytes);
  json_set_count(object, "scanned_bytes", pass->scanned_bytes);
  json_set_count(object, "scans", pass->scans);
  json_set_count(object, "repeated_scans", pass->repeated_scans);
  json_set_count(object, "candidates", pass->candidates);
  json_set_count(object, "seed_records", pass->seed_records);
  json_set_count(object, "matches", pass->matches);
}

void stats_write(const RifflePlacementStats *placement, const GArray *passes, guint64 dropped_passes,
                 const Truth *truth, FILE *stream) {
  g_autoptr(json_object) stats = json_new_document(STATS_FORMAT);
  json_object *devices = json_add_array(stats, "devices");
  g_auto(GStrv) names = g_strsplit(placement->devices, "\n", -1);
  for (gsize i = 0; names[i]; i++)
    json_object_array_add(devices, json_new_text(names[i]));
  json_set_text(stats, "transfer", placement->transfer);
  json_set_text_or_null(stats, "transfer_reason", placement->reason);
  json_set_text_or_null(stats, "rest_transfer", placement->rest_transfer);
  json_set_text(stats, "readback", placement->readback);
  json_set_text_or_null(stats, "update", placement->update);
  json_set_text(stats, "kernel", placement->kernel);
  json_set_text(stats, "metric", placement->metric);
  json_set_count(stats, "records", placement->records);
  json_set_count(stats, "record_bytes", placement->record_bytes);
  json_set_count(stats, "resident_records", placement->resident_records);
  json_set_count(stats, "probes", g_array_index(passes, RifflePassStats, 0).probes);
  json_set_count(stats, "chunks", placement->chunks);
  json_set_count(stats, "chunk_bytes", placement->chunk_bytes);
  json_set_count(stats, "buffers", placement->buffers);
  json_set_count(stats, "device_bytes_peak", placement->device_bytes_peak);
  json_set_count(stats, "host_bytes_peak", placement->host_bytes_peak);
  json_set_number(stats, "setup_seconds", placement->setup_seconds);
  Recall recall = truth ? truth_get_recall(truth) : (Recall){0};
  json_set_number(stats, "recall", recall_get_share(recall));
  json_set_count(stats, "known_answers", recall.known);
  json_set_count(stats, "found_answers", recall.found);
  json_set_count(stats, "dropped_passes", dropped_passes);
  json_object *list = json_add_array(stats, "passes");
  for (guint i = 0; i < passes->len; i++)
    describe_pass(json_append_object(list), &g_array_index(passes, RifflePassStats, i));
  json_print(stats, stream);
}
