/* Tells maps and unmaps that copy from those that are free, or are only set-up. */
#pragma once

#include "diagnose/operation.h"

/* Sets `map`, `is_setup` and `misaligned`. */
void mappings_pair(Profile *profile);
/* Whether its event is too short for a copy of its bytes. */
gboolean mapping_event_looks_free(const Operation *operation);
/* Sets `traffic`, once the ledger has given each its overhead. */
void mappings_find_copies(Profile *profile);
