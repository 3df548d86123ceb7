#include "capture/layer/table.h"

#include <search.h>

static int compare(const void *one, const void *other) {
  const Key *left = one;
  const Key *right = other;
  return (left->first > right->last) - (left->last < right->first);
}

void *table_find(const Table *table, const void *address) {
  Key key = key_of(address, 1);
  void **node = tfind(&key, &table->root, compare);
  return node ? *node : NULL;
}

gboolean table_add(Table *table, Key *key) {
  void **node = tsearch(key, &table->root, compare);
  return node && *node == key;
}

void table_remove(Table *table, const Key *key) {
  tdelete(key, &table->root, compare);
}
