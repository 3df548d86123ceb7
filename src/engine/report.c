#include "engine/report.h"

void report_add_device(RifflePlacementStats *report, const char *name) {
  g_autofree char *all = report->devices ? g_strconcat(report->devices, "\n", name, NULL) : g_strdup(name);
  report->devices = g_intern_string(all);
  report_add_name(&report->device, name);
  report->device_count++;
}

void report_add_name(const char **names, const char *name) {
  if (!name)
    return;
  if (!*names) {
    *names = g_intern_string(name);
    return;
  }
  g_auto(GStrv) listed = g_strsplit(*names, " + ", -1);
  g_autofree char *longer = g_strconcat(*names, " + ", name, NULL);
  if (!g_strv_contains((const char *const *)listed, name) && !g_str_equal(*names, name))
    *names = g_intern_string(longer);
}

void report_add_pass(RifflePassStats *total, const RifflePassStats *share) {
  total->uploaded_bytes += share->uploaded_bytes;
  total->scanned_bytes += share->scanned_bytes;
  total->scans += share->scans;
  total->repeated_scans += share->repeated_scans;
  total->candidates += share->candidates;
  total->seed_records += share->seed_records;
  total->met_unscored |= share->met_unscored;
}
