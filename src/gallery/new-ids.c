#include "gallery/new-ids.h"

struct NewIds {
  RiffleGallery *records;
  GArray *rows;
  guint *order; /* the records' numbers, sorted by their rows */
};

static guint64 row_of(const NewIds *ids, guint record) {
  return g_array_index(ids->rows, guint64, record);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer ids) {
  guint64 row = row_of(ids, *(const guint *)a), other = row_of(ids, *(const guint *)b);
  return (row > other) - (row < other);
}

NewIds *new_ids_new(RiffleGallery *records, GArray *rows) {
  NewIds *ids = g_new(NewIds, 1);
  *ids = (NewIds){.records = riffle_gallery_ref(records), .rows = rows, .order = g_new(guint, rows->len)};
  for (guint i = 0; i < rows->len; i++)
    ids->order[i] = i;
  /* The sort is stable, so the last record for a row stays last. */
  g_qsort_with_data(ids->order, (int)rows->len, sizeof *ids->order, compare_rows, ids);
  return ids;
}

void new_ids_free(NewIds *ids) {
  riffle_gallery_unref(ids->records);
  g_array_unref(ids->rows);
  g_free(ids->order);
  g_free(ids);
}

guint64 new_ids_get_held_bytes(const NewIds *ids) {
  return gallery_get_held_bytes(ids->records) + ids->rows->len * (sizeof(guint64) + sizeof *ids->order);
}

const RiffleGallery *new_ids_find(const NewIds *ids, guint64 *row) {
  guint low = 0, high = ids->rows->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (row_of(ids, ids->order[middle]) <= *row)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0 || row_of(ids, ids->order[low - 1]) != *row)
    return NULL;
  *row = ids->order[low - 1];
  return ids->records;
}
