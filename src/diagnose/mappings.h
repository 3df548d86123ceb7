/* Tells maps and unmaps that copy from those that are free, or are only set-up. */
#pragma once

#include "diagnose/stalls.h"

/* Nanoseconds for which maps and unmaps held the device up, and which are not counted as copying. They are taken out of
 * the overhead, so that no rule lays claim to them. */
typedef struct {
  gint64 waited_in_copies; /* for a core, by those that do copy */
  /* Of those that are as slow as copies, by the host's clock alone: */
  gint64 on_busy_host, without_evidence;
} MappingDoubts;

/* Sets `map`, `is_setup` and `misaligned`. */
void mappings_pair(OperationTable *table);
/* Whether it is large enough for its time to show a copy. */
gboolean mapping_may_copy(const Operation *operation);
/* Whether its event is too short for a copy of its bytes. */
gboolean mapping_event_looks_free(const Operation *operation);
/* Sets `traffic`, once the ledger has given each its overhead. A map that is too small to be judged by its time, or
 * lies outside the run, keeps the traffic that was recorded for it. */
MappingDoubts mappings_find_copies(OperationTable *table, const Stalls *stalls);

/* Whether its time shows that this is a map or unmap that copies. */
static inline gboolean is_copying_map(const Operation *operation) {
  return is_mapping(operation) && is_bulk_transfer(operation);
}

/* When a command ran. For a map or unmap that copies, this includes its overhead, because drivers copy outside its
 * event too. */
Span transfer_span(const Operation *operation);
