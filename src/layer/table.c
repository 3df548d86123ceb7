#include "layer/table.h"

#include <search.h>

static int compare(const void *one, const void *other) {
  const HandleKey *left = one;
  const HandleKey *right = other;
  return (left->first > right->last) - (left->last < right->first);
}

void *table_find_overlap(const HandleTable *table, const HandleKey *key) {
  void **node = tfind(key, &table->root, compare);
  return node ? *node : NULL;
}

void *table_find(const HandleTable *table, const void *address) {
  HandleKey key = key_of(address, 1);
  return table_find_overlap(table, &key);
}

gboolean table_add(HandleTable *table, HandleKey *key) {
  void **node = tsearch(key, &table->root, compare);
  return node && *node == key;
}

void table_remove(HandleTable *table, const HandleKey *key) {
  tdelete(key, &table->root, compare);
}
