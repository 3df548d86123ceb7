/* Finds what the layer knows by a handle or by any address in a range, in libc's search tree. Hold the lock. */
#pragma once

#include <glib.h>

/* The first member of whatever a table holds. A handle is a range of one. */
typedef struct {
  guintptr first, last;
} HandleKey;

typedef struct {
  void *root;
} HandleTable;

static inline HandleKey key_of(const void *address, guint64 bytes) {
  return (HandleKey){(guintptr)address, (guintptr)address + MAX(bytes, 1) - 1};
}

void *table_find(const HandleTable *table, const void *address);
/* Any one of those that overlap the key. */
void *table_find_overlap(const HandleTable *table, const HandleKey *key);
/* Fails where the key overlaps one in the table, or memory is short. */
gboolean table_add(HandleTable *table, HandleKey *key);
void table_remove(HandleTable *table, const HandleKey *key);
