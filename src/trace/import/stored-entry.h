/* The side tables of a file. Its indices are its own, and are translated into those of the tables that it fills. */
#pragma once

#include "trace/import/stored-event.h"
#include "trace/side-tables.h"

typedef struct StoredEntries StoredEntries;

/* The tables must outlive it. */
StoredEntries *stored_entries_new(SideTables *tables);
void stored_entries_free(StoredEntries *entries);

/* Adds the entry that this metadata holds, if it holds one. */
void stored_entries_take(StoredEntries *entries, const StoredEvent *metadata);
/* An index that the file has not defined by now becomes 0. */
void stored_entries_translate(const StoredEntries *entries, TraceRecord *call);
