/* A whole search: any number of probes, in as many rounds as host memory needs. */
#pragma once

#include "match/delivery.h"
#include "match/worker.h"

typedef struct {
  Work work; /* without probes or collector */
  Query query;
  const Feed *probes;
  guint64 probe_count;
  Recipient recipient;
  guint64 unscorable_probes; /* counted by the search */
} Search;

gboolean search_run(Search *search, GError **error);
