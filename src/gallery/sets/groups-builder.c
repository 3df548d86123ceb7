#include "gallery/sets/groups-builder.h"

#include "support/error.h"
#include "support/units.h"

/* GLib's tables and arrays count in 32 bits, and double as they grow. */
#define MAX_LABELS ((guint64)1 << 28)
/* A run takes three times the memory of a row's own number. */
#define ROWS_A_RUN 3

struct GroupsBuilder {
  RiffleGroups *groups;
  GHashTable *numbers; /* a label -> its group's number */
  guint64 next_row, run_capacity;
  guint32 last_group;
};

GroupsBuilder *groups_builder_new(guint64 rows) {
  GroupsBuilder *builder = g_new0(GroupsBuilder, 1);
  builder->groups = g_atomic_rc_box_new0(RiffleGroups);
  builder->groups->rows = rows;
  return builder;
}

void groups_builder_free(GroupsBuilder *builder) {
  g_clear_pointer(&builder->numbers, g_hash_table_unref);
  riffle_groups_unref(builder->groups);
  g_free(builder);
}

/* From here on every row is a run of its own, so no starts are kept. */
static gboolean give_up_runs(GroupsBuilder *builder, GError **error) {
  RiffleGroups *groups = builder->groups;
  guint32 *row_groups = g_try_new(guint32, groups->rows);
  if (!row_groups)
    return fail_for_group_memory(error);
  for (guint64 run = 0; run < groups->runs; run++) {
    guint64 end = run + 1 < groups->runs ? groups->run_starts[run + 1] : builder->next_row;
    for (guint64 row = groups->run_starts[run]; row < end; row++)
      row_groups[row] = groups->run_groups[run];
  }
  g_clear_pointer(&groups->run_starts, g_free);
  g_free(groups->run_groups);
  groups->run_groups = row_groups;
  groups->run_rows = 1;
  groups->runs = groups->rows;
  return TRUE;
}

static gboolean grow_runs(GroupsBuilder *builder, GError **error) {
  RiffleGroups *groups = builder->groups;
  builder->run_capacity = MAX(2 * builder->run_capacity, 16);
  guint64 *starts = g_try_renew(guint64, groups->run_starts, builder->run_capacity);
  if (!starts)
    return fail_for_group_memory(error);
  groups->run_starts = starts;
  guint32 *numbers = g_try_renew(guint32, groups->run_groups, builder->run_capacity);
  if (!numbers)
    return fail_for_group_memory(error);
  groups->run_groups = numbers;
  return TRUE;
}

static gboolean add_rows(GroupsBuilder *builder, guint32 group, guint64 rows, GError **error) {
  RiffleGroups *groups = builder->groups;
  gboolean starts_run = builder->next_row == 0 || group != builder->last_group;
  gboolean is_scattered = groups->runs > groups->count;
  if (groups->run_rows == 0 && is_scattered && groups->runs > groups->rows / ROWS_A_RUN &&
      !give_up_runs(builder, error))
    return FALSE;
  if (groups->run_rows == 1) {
    for (guint64 i = 0; i < rows; i++)
      groups->run_groups[builder->next_row + i] = group;
  } else if (starts_run) {
    if (groups->runs == builder->run_capacity && !grow_runs(builder, error))
      return FALSE;
    groups->run_starts[groups->runs] = builder->next_row;
    groups->run_groups[groups->runs++] = group;
  }
  builder->next_row += rows;
  builder->last_group = group;
  return TRUE;
}

static gboolean start_group(GroupsBuilder *builder, guint64 rows, GError **error) {
  if (builder->groups->count == MAX_LABELS)
    return fail(error, RIFFLE_ERROR_INPUT,
                "there are more than %s different labels; every:N takes any number of groups",
                count_text(MAX_LABELS).text);
  return add_rows(builder, (guint32)builder->groups->count++, rows, error);
}

gboolean groups_builder_add_group(GroupsBuilder *builder, const char *label, guint64 rows, GError **error) {
  RiffleGroups *groups = builder->groups;
  if (!groups->texts)
    groups->texts = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(groups->texts, g_strdup(label));
  return start_group(builder, rows, error);
}

gboolean groups_builder_add_text(GroupsBuilder *builder, const char *label, GError **error) {
  if (!builder->numbers)
    builder->numbers = g_hash_table_new(g_str_hash, g_str_equal);
  gpointer known = NULL;
  if (g_hash_table_lookup_extended(builder->numbers, label, NULL, &known))
    return add_rows(builder, GPOINTER_TO_UINT(known), 1, error);
  if (!groups_builder_add_group(builder, label, 1, error))
    return FALSE;
  g_hash_table_insert(builder->numbers, builder->groups->texts->pdata[builder->last_group],
                      GUINT_TO_POINTER(builder->last_group));
  return TRUE;
}

/* GLib's own hash of a pointer drops the upper half, in which alone some labels differ. */
static guint hash_integer(gconstpointer label) {
  return (guint)(GPOINTER_TO_SIZE(label) ^ (GPOINTER_TO_SIZE(label) >> 32) * 0x9e3779b1U);
}

gboolean groups_builder_add_integer(GroupsBuilder *builder, gint64 label, GError **error) {
  RiffleGroups *groups = builder->groups;
  if (!builder->numbers) {
    builder->numbers = g_hash_table_new(hash_integer, NULL);
    groups->integers = g_array_new(FALSE, FALSE, sizeof(gint64));
  } else if (label == g_array_index(groups->integers, gint64, builder->last_group)) {
    return add_rows(builder, builder->last_group, 1, error);
  }
  gpointer known = NULL;
  if (g_hash_table_lookup_extended(builder->numbers, GSIZE_TO_POINTER(label), NULL, &known))
    return add_rows(builder, GPOINTER_TO_UINT(known), 1, error);
  g_hash_table_insert(builder->numbers, GSIZE_TO_POINTER(label), GSIZE_TO_POINTER(groups->count));
  g_array_append_val(groups->integers, label);
  return start_group(builder, 1, error);
}

void groups_builder_set_unsigned(GroupsBuilder *builder, gboolean are_unsigned) {
  builder->groups->are_unsigned = are_unsigned;
}

guint64 groups_builder_count(const GroupsBuilder *builder) {
  return builder->groups->count;
}

RiffleGroups *groups_builder_finish(GroupsBuilder *builder) {
  RiffleGroups *groups = g_steal_pointer(&builder->groups);
  g_assert(builder->next_row == groups->rows);
  if (groups->runs == groups->count)
    g_clear_pointer(&groups->run_groups, g_free);
  return groups;
}
