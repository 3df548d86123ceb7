#include "trace/import/stored-entry.h"

#include "trace/import/members.h"

/* No stack is deeper, and no kernel has more arguments. */
#define MAX_ELEMENTS 4096

struct StoredEntries {
  SideTables *tables;
  GHashTable *stacks, *launches, *logs; /* the file's index -> that of the tables */
};

StoredEntries *stored_entries_new(SideTables *tables) {
  StoredEntries *entries = g_new(StoredEntries, 1);
  *entries = (StoredEntries){.tables = tables,
                             .stacks = g_hash_table_new(NULL, NULL),
                             .launches = g_hash_table_new(NULL, NULL),
                             .logs = g_hash_table_new(NULL, NULL)};
  return entries;
}

void stored_entries_free(StoredEntries *entries) {
  g_hash_table_unref(entries->stacks);
  g_hash_table_unref(entries->launches);
  g_hash_table_unref(entries->logs);
  g_free(entries);
}

/* Returns NULL unless the member is an array of at most MAX_ELEMENTS. */
static const JsonValue *find_elements(const JsonValue *arguments, const char *key, guint32 *count) {
  const JsonValue *array = member_find(arguments, key);
  if (!array || array->type != JSON_ARRAY)
    return NULL;
  FOR_EACH_JSON_VALUE(element, array)
  (*count)++;
  return *count <= MAX_ELEMENTS ? array : NULL;
}

/* These return the entry's index in the tables, or 0 for one that is damaged. */

static guint32 add_stack(SideTables *tables, const JsonValue *arguments) {
  guint32 count = 0;
  const JsonValue *frames = find_elements(arguments, "frames", &count);
  if (!frames)
    return 0;
  g_autofree Stack *stack = g_malloc0(stack_size(count));
  guint64 site = 0;
  stack->count = count;
  stack->site = value_find_count(member_find(arguments, "site"), &site) && site < count ? (guint32)site : STACK_NO_SITE;
  StackFrame *next = stack->frames;
  FOR_EACH_JSON_VALUE(frame, frames) {
    *next++ = (StackFrame){.function = member_known_name(frame, "function"),
                           .file = member_known_name(frame, "file"),
                           .module = member_known_name(frame, "module"),
                           .offset = member_count(frame, "offset"),
                           .line = member_count(frame, "line")};
  }
  return side_tables_add_stack(tables, stack);
}

static guint32 add_launch(SideTables *tables, const JsonValue *arguments) {
  guint32 count = 0;
  const JsonValue *buffers = find_elements(arguments, "buffers", &count);
  if (!buffers)
    return 0;
  g_autofree KernelLaunch *launch = g_malloc0(kernel_launch_size(count));
  launch->count = count;
  launch->reaches_more = member_is_true(arguments, "reaches_more");
  value_counts(member_find(arguments, "global_size"), launch->global_size, G_N_ELEMENTS(launch->global_size));
  value_counts(member_find(arguments, "local_size"), launch->local_size, G_N_ELEMENTS(launch->local_size));
  BufferArgument *next = launch->arguments;
  FOR_EACH_JSON_VALUE(buffer, buffers) {
    *next++ = (BufferArgument){.buffer = member_count(buffer, "buffer"),
                               .offset = member_count(buffer, "offset"),
                               .bytes = member_count(buffer, "bytes"),
                               .access = member_count(buffer, "access") & (ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE)};
  }
  return side_tables_add_launch(tables, launch);
}

static guint32 add_log(SideTables *tables, const JsonValue *arguments) {
  g_autofree char *log = g_utf8_make_valid(member_text(arguments, "text"), -1);
  return side_tables_add_log(tables, log);
}

static void define(GHashTable *indices, const JsonValue *arguments, guint32 added) {
  guint32 index = (guint32)member_count_up_to(arguments, "index", SIDE_TABLE_CAPACITY);
  if (index)
    g_hash_table_insert(indices, GUINT_TO_POINTER(index), GUINT_TO_POINTER(added));
}

void stored_entries_take(StoredEntries *entries, const StoredEvent *metadata) {
  const JsonValue *arguments = metadata->arguments;
  if (g_str_equal(metadata->record.name, "riffle_stack"))
    define(entries->stacks, arguments, add_stack(entries->tables, arguments));
  else if (g_str_equal(metadata->record.name, "riffle_launch"))
    define(entries->launches, arguments, add_launch(entries->tables, arguments));
  else if (g_str_equal(metadata->record.name, "riffle_log"))
    define(entries->logs, arguments, add_log(entries->tables, arguments));
}

static guint32 translate(GHashTable *indices, guint32 index) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(indices, GUINT_TO_POINTER(index)));
}

void stored_entries_translate(const StoredEntries *entries, TraceRecord *call) {
  call->stack = translate(entries->stacks, call->stack);
  if (call->activity == ACTIVITY_KERNEL)
    call->launch = translate(entries->launches, call->launch);
  else if (call->activity == ACTIVITY_BUILD)
    call->log = translate(entries->logs, call->log);
}
