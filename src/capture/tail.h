/* Follows the files that the layer writes, one a process, and appends their records to a trace. */
#pragma once

#include "trace/store.h"

typedef struct Tail Tail;

typedef struct {
  guint processes;
  guint unreadable; /* processes whose file was never made whole, or is damaged */
  guint running;    /* when the tail was closed */
  guint64 calls, commands, lost;
  guint64 failed_calls;
  guint64 searches; /* those of the calls that only look for platforms and devices */
  int failure;      /* the errno that lost them */
} TailTotals;

Tail *tail_new(const char *folder, Trace *trace);
void tail_free(Tail *tail);

/* Takes in up to 8,192 records, from the process whose turn it is. Returns FALSE if none had any. */
gboolean tail_step(Tail *tail);
/* From now on, reads only what has been written so far. The program ended at `end`, on the host's clock. */
void tail_close(Tail *tail, gint64 end);

gboolean tail_has_processes(const Tail *tail);
TailTotals tail_get_totals(const Tail *tail);
