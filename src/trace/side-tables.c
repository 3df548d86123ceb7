#include "trace/side-tables.h"

#include <string.h>

/* Entries are compared as bytes. Their structs have no padding, and equal strings in them are one pointer. */
typedef struct {
  GPtrArray *entries;  /* of GBytes */
  GHashTable *indices; /* by entry */
} Table;

struct SideTables {
  GMutex lock;
  Table stacks, launches, logs;
};

static Table table_new(void) {
  return (Table){.entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                 .indices = g_hash_table_new(g_bytes_hash, g_bytes_equal)};
}

static void table_clear(Table *table) {
  g_hash_table_unref(table->indices);
  g_ptr_array_unref(table->entries);
}

SideTables *side_tables_new(void) {
  SideTables *tables = g_atomic_rc_box_new0(SideTables);
  g_mutex_init(&tables->lock);
  tables->stacks = table_new();
  tables->launches = table_new();
  tables->logs = table_new();
  return tables;
}

SideTables *side_tables_ref(SideTables *tables) {
  return g_atomic_rc_box_acquire(tables);
}

static void side_tables_clear(gpointer data) {
  SideTables *tables = data;
  table_clear(&tables->stacks);
  table_clear(&tables->launches);
  table_clear(&tables->logs);
  g_mutex_clear(&tables->lock);
}

void side_tables_unref(SideTables *tables) {
  g_atomic_rc_box_release_full(tables, side_tables_clear);
}

static guint32 add_entry(SideTables *tables, Table *table, gconstpointer data, gsize size) {
  g_autoptr(GBytes) entry = g_bytes_new(data, size);
  g_mutex_lock(&tables->lock);
  guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(table->indices, entry));
  if (!index && table->entries->len < SIDE_TABLE_CAPACITY) {
    g_ptr_array_add(table->entries, g_bytes_ref(entry));
    index = table->entries->len;
    g_hash_table_insert(table->indices, entry, GUINT_TO_POINTER(index));
  }
  g_mutex_unlock(&tables->lock);
  return index;
}

static gconstpointer get_entry(SideTables *tables, const Table *table, guint32 index) {
  if (!index)
    return NULL;
  g_mutex_lock(&tables->lock);
  gconstpointer data = index <= table->entries->len ? g_bytes_get_data(table->entries->pdata[index - 1], NULL) : NULL;
  g_mutex_unlock(&tables->lock);
  return data;
}

guint32 side_tables_add_stack(SideTables *tables, const Stack *stack) {
  return add_entry(tables, &tables->stacks, stack, stack_size(stack->count));
}

guint32 side_tables_add_launch(SideTables *tables, const KernelLaunch *launch) {
  return add_entry(tables, &tables->launches, launch, kernel_launch_size(launch->count));
}

guint32 side_tables_add_log(SideTables *tables, const char *log) {
  return add_entry(tables, &tables->logs, log, strlen(log) + 1);
}

const Stack *side_tables_get_stack(SideTables *tables, guint32 index) {
  return get_entry(tables, &tables->stacks, index);
}

const KernelLaunch *side_tables_get_launch(SideTables *tables, guint32 index) {
  return get_entry(tables, &tables->launches, index);
}

const char *side_tables_get_log(SideTables *tables, guint32 index) {
  return get_entry(tables, &tables->logs, index);
}
