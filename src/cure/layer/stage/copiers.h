/* Threads that copy pieces of a transfer between the program's memory and the ring. One thread at a time gives them
 * work, and copies too while it waits. */
#pragma once

#include <glib.h>

#define RING_SLOTS 8

typedef struct {
  char *to;
  const char *from;
  size_t to_pitch, from_pitch, row_bytes, rows;
  gboolean is_upload;
} RowCopy;

typedef struct Copiers Copiers;

/* The cores that this process may use. */
guint count_cores(void);

/* It makes do with the threads that it can start, even none. */
Copiers *copiers_new(void);
void copiers_free(Copiers *copiers);

/* Returns a ticket to wait with. At most RING_SLOTS copies may be started and not yet waited for, and they must be
 * waited for in order. */
guint64 copiers_start(Copiers *copiers, const RowCopy *copy);
void copiers_wait(Copiers *copiers, guint64 ticket);
void copiers_wait_for_all(Copiers *copiers);
