/* Finds what the layer knows by a handle or by any address in a range, in libc's search tree. Hold the lock. */
#pragma once

#include <glib.h>

/* The first member of whatever a table holds. A handle is a range of one. */
typedef struct {
  guintptr first, last;
} Key;

typedef struct {
  void *root;
} Table;

static inline Key key_of(const void *address, guint64 bytes) {
  return (Key){(guintptr)address, (guintptr)address + MAX(bytes, 1) - 1};
}

void *table_find(const Table *table, const void *address);
/* Fails where the key overlaps one in the table, or memory is short. */
gboolean table_add(Table *table, Key *key);
void table_remove(Table *table, const Key *key);
