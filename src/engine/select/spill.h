/* Sorts any number of matches in bounded memory, through a temporary file once they outgrow it. */
#pragma once

#include "engine/select/buckets.h"

typedef struct Spill Spill;

Spill *spill_new(guint32 probes, guint64 memory_bytes);
void spill_free(Spill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spill, spill_free)

/* Gives the buckets to add to, and how many matches may be added before the next call, which is at least one. */
Buckets *spill_make_room(Spill *spill, guint64 *room, GError **error);
/* Passes on every match, by probe, key and record. Once only. */
gboolean spill_drain(Spill *spill, const MatchSink *sink, GError **error);
