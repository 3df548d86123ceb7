#include "gallery/sets/groups.h"

RiffleGroups *riffle_groups_ref(RiffleGroups *groups) {
  g_return_val_if_fail(groups != NULL, NULL);
  return g_atomic_rc_box_acquire(groups);
}

static void groups_clear(gpointer data) {
  RiffleGroups *groups = data;
  g_free(groups->run_starts);
  g_free(groups->run_groups);
  g_clear_pointer(&groups->texts, g_ptr_array_unref);
  g_clear_pointer(&groups->integers, g_array_unref);
}

void riffle_groups_unref(RiffleGroups *groups) {
  if (groups)
    g_atomic_rc_box_release_full(groups, groups_clear);
}

guint64 riffle_groups_get_count(const RiffleGroups *groups) {
  g_return_val_if_fail(groups != NULL, 0);
  return groups->count;
}

void groups_read_label(const RiffleGroups *groups, guint64 group, GString *label) {
  if (groups->texts)
    g_string_assign(label, groups->texts->pdata[group]);
  else if (groups->are_unsigned)
    g_string_printf(label, "%" G_GUINT64_FORMAT, g_array_index(groups->integers, guint64, group));
  else
    g_string_printf(label, "%" G_GINT64_FORMAT,
                    groups->integers ? g_array_index(groups->integers, gint64, group) : (gint64)group);
}

char *riffle_groups_dup_label(const RiffleGroups *groups, guint64 group) {
  g_return_val_if_fail(groups != NULL, NULL);
  if (group >= groups->count)
    return NULL;
  GString *label = g_string_new(NULL);
  groups_read_label(groups, group, label);
  return g_string_free(label, FALSE);
}

static guint64 find_run(const RiffleGroups *groups, guint64 row) {
  if (!groups->run_starts)
    return row / groups->run_rows;
  guint64 low = 0, high = groups->runs;
  while (high - low > 1) {
    guint64 middle = low + (high - low) / 2;
    if (groups->run_starts[middle] <= row)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static guint64 group_of_run(const RiffleGroups *groups, guint64 run) {
  return groups->run_groups ? groups->run_groups[run] : run;
}

guint64 groups_look_up(const RiffleGroups *groups, guint64 row) {
  return group_of_run(groups, find_run(groups, row));
}

guint64 groups_get_run_start(const RiffleGroups *groups, guint64 run) {
  if (run == groups->runs)
    return groups->rows;
  return groups->run_starts ? groups->run_starts[run] : run * groups->run_rows;
}

GHashTable *groups_dup_present(const RiffleGroups *groups, const RiffleSubset *subset, guint64 first, guint64 end,
                               guint64 most) {
  g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
  /* Once all the groups have been met, the other rows cannot add one. */
  for (guint64 row = subset_find_next(subset, first, end); row < end && g_hash_table_size(present) < groups->count;) {
    guint64 run = find_run(groups, row);
    g_hash_table_add(present, GSIZE_TO_POINTER(group_of_run(groups, run)));
    if (g_hash_table_size(present) > most)
      return NULL;
    row = subset_find_next(subset, groups_get_run_start(groups, run + 1), end);
  }
  return g_steal_pointer(&present);
}

static guint64 *new_numbers(guint64 count, GError **error) {
  guint64 *numbers = g_try_new0(guint64, count + 1);
  if (!numbers)
    (void)fail_for_group_memory(error);
  return numbers;
}

guint64 *groups_dup_sizes(const RiffleGroups *groups, const RiffleSubset *subset, guint64 end, GError **error) {
  guint64 *sizes = new_numbers(groups->count, error);
  for (guint64 run = 0; run < groups->runs && sizes; run++)
    sizes[group_of_run(groups, run)] +=
        subset_count(subset, groups_get_run_start(groups, run), MIN(groups_get_run_start(groups, run + 1), end));
  return sizes;
}

guint64 *groups_dup_rows_in_order(const RiffleGroups *groups, GError **error) {
  g_autofree guint64 *places = groups_dup_sizes(groups, NULL, groups->rows, error);
  guint64 *rows = places ? new_numbers(groups->rows, error) : NULL;
  if (!rows)
    return NULL;
  for (guint64 group = 0, start = 0; group < groups->count; group++) {
    guint64 size = places[group];
    places[group] = start;
    start += size;
  }
  for (guint64 row = 0; row < groups->rows; row++)
    rows[places[groups_find(groups, row)]++] = row;
  return rows;
}
