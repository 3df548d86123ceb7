/* A whole search: any number of probes, in as many rounds as host memory needs. */
#pragma once

#include "engine/delivery.h"
#include "engine/device-set.h"

typedef struct {
  DeviceSet *device_set; /* placed, with its programs chosen */
  Query query;
  const Feed *probes;
  Recipient recipient;
  Progress *progress;
  RifflePassStats *report;   /* gives the number of probes, and is added to */
  guint64 unscorable_probes; /* counted by the search */
} Search;

gboolean search_run(Search *search, GError **error);
