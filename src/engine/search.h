/* A whole search: any number of probes, in as many rounds as host memory needs. */
#pragma once

#include "engine/delivery.h"
#include "engine/device-set.h"

typedef struct {
  DeviceSet *device_set; /* placed, with its programs chosen */
  Query query;
  const Feed *probes;
  guint64 probe_rows;
  /* NULL, or records to search in place of the placed ones. The first device gets them through small buffers. */
  const Feed *other_records;
  guint64 other_record_count;
  Recipient recipient;
  Progress *progress;
  RifflePassStats *report;   /* is added to */
  guint64 unscorable_probes; /* counted by the search */
} Search;

/* How many lists of matches it delivers. */
guint64 search_count_lists(const Search *search);
/* How many probes the kernels get. */
guint64 search_count_probes(const Search *search);
gboolean search_run(Search *search, GError **error);
