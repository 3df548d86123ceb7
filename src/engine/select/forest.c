#include "engine/select/forest.h"

#include "support/error.h"
#include "support/units.h"

static guint32 *new_numbers(guint64 records, GError **error) {
  guint32 *numbers = g_try_new0(guint32, records + 1);
  if (!numbers)
    error_set(error, RIFFLE_ERROR_MEMORY, "there is no host memory to cluster %s records", count_text(records).text);
  return numbers;
}

gboolean forest_init(Forest *forest, guint64 records, GError **error) {
  *forest = (Forest){.parents = new_numbers(records, error), .records = records};
  for (guint64 record = 0; record < records && forest->parents; record++)
    forest->parents[record] = (guint32)record;
  return forest->parents != NULL;
}

void forest_clear(Forest *forest) {
  g_clear_pointer(&forest->parents, g_free);
}

/* It halves the path as it goes, which keeps the trees shallow. */
static guint32 find_root(guint32 *parents, guint32 record) {
  while (parents[record] != record) {
    parents[record] = parents[parents[record]];
    record = parents[record];
  }
  return record;
}

void forest_join(Forest *forest, guint64 record, guint64 other) {
  guint32 root = find_root(forest->parents, (guint32)record), other_root = find_root(forest->parents, (guint32)other);
  forest->parents[MAX(root, other_root)] = MIN(root, other_root);
}

guint32 *forest_flatten(Forest *forest, GError **error) {
  guint32 *sizes = new_numbers(forest->records, error);
  for (guint64 record = 0; record < forest->records && sizes; record++) {
    forest->parents[record] = forest->parents[forest->parents[record]];
    sizes[forest->parents[record]]++;
  }
  return sizes;
}
