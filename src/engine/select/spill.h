/* Sorts any number of matches in bounded memory, through a temporary file once they outgrow it. */
#pragma once

#include "engine/score/wire.h"

typedef struct {
  Key key;
  guint64 record;
  guint32 probe;
} ProbeMatch;

typedef struct Spill Spill;

Spill *spill_new(guint64 memory_bytes);
void spill_free(Spill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spill, spill_free)

gboolean spill_add(Spill *spill, ProbeMatch match, GError **error);

typedef gboolean (*SpillFunc)(const ProbeMatch *match, gpointer data, GError **error);

/* Passes on every match, by probe, key and record. Once only. */
gboolean spill_drain(Spill *spill, SpillFunc func, gpointer data, GError **error);
