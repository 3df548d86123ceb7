/* The rule failed-call. It looks at the whole trace, set-up included. */
#include "diagnose/rules/rules.h"
#include "support/opencl-status.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <string.h>

#define MAX_KINDS_IN_EVIDENCE 12
#define MAX_LOG_CHARACTERS 600

/* The calls of one function that failed in one way. */
typedef struct {
  const Operation *first;
  guint64 count;
} FailureKind;

/* What went well after a call, during a walk from the trace's end to its start. */
typedef struct {
  gboolean succeeded[ACTIVITY_COUNT];
  /* The stacks whose launches went on to succeed, and never failed after that; and those that failed later. */
  GHashTable *settled_stacks, *failing_stacks;
  GHashTable *next_launches; /* thread -> its next launch that succeeded, unless a read or write comes first */
} Sequel;

/* Whether `next` launches the same kernel over the same buffers. */
static gboolean is_retry(const OperationTable *table, const Operation *call, const Operation *next) {
  if (!next || call->activity != ACTIVITY_KERNEL || g_strcmp0(call->label, next->label) != 0)
    return FALSE;
  const KernelLaunch *first = side_tables_get_launch(table->side_tables, call->launch);
  const KernelLaunch *second = side_tables_get_launch(table->side_tables, next->launch);
  return first && second && first->count == second->count &&
         memcmp(first->arguments, second->arguments, first->count * sizeof(BufferArgument)) == 0;
}

/* OpenCL has no other way to ask for some things than to try them, so such a failure is no fault if the program found
 * another way. */
static gboolean is_probe(const OperationTable *table, const Operation *call, const Sequel *sequel) {
  switch (call->status) {
  case CL_DEVICE_NOT_FOUND:
  case CL_PLATFORM_NOT_FOUND_KHR:
    return TRUE;
  case CL_DEVICE_NOT_AVAILABLE:
  case CL_INVALID_PLATFORM:
  case CL_INVALID_DEVICE_TYPE:
  case CL_INVALID_PROPERTY:
  case CL_INVALID_QUEUE_PROPERTIES:
  case CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR:
  case CL_IMAGE_FORMAT_NOT_SUPPORTED:
  case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
    return !is_command(call) && sequel->succeeded[call->activity];
  case CL_INVALID_BINARY:
  case CL_INVALID_BUILD_OPTIONS:
  case CL_INVALID_COMPILER_OPTIONS:
    return sequel->succeeded[ACTIVITY_BUILD];
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
    return g_hash_table_contains(sequel->settled_stacks, GUINT_TO_POINTER(call->stack)) ||
           is_retry(table, call, g_hash_table_lookup(sequel->next_launches, GUINT_TO_POINTER(call->thread)));
  default:
    return FALSE;
  }
}

static void extend_sequel(Sequel *sequel, Operation *call) {
  sequel->succeeded[call->activity] |= !call->failed;
  if (call->activity == ACTIVITY_KERNEL && !call->failed)
    g_hash_table_insert(sequel->next_launches, GUINT_TO_POINTER(call->thread), call);
  else if (call->activity == ACTIVITY_READ || call->activity == ACTIVITY_WRITE)
    g_hash_table_remove(sequel->next_launches, GUINT_TO_POINTER(call->thread));
  if (call->activity != ACTIVITY_KERNEL || !call->stack)
    return;
  gpointer stack = GUINT_TO_POINTER(call->stack);
  if (call->failed)
    g_hash_table_add(sequel->failing_stacks, stack);
  else if (g_hash_table_contains(sequel->failing_stacks, stack))
    g_hash_table_remove(sequel->settled_stacks, stack);
  else
    g_hash_table_add(sequel->settled_stacks, stack);
}

/* The last comes first. */
static GPtrArray *dup_faulty_calls(const OperationTable *table) {
  g_autoptr(GHashTable) settled_stacks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) failing_stacks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) next_launches = g_hash_table_new(NULL, NULL);
  Sequel sequel = {.settled_stacks = settled_stacks, .failing_stacks = failing_stacks, .next_launches = next_launches};
  GPtrArray *calls = g_ptr_array_new();
  for (guint i = table->operations->len; i-- > 0;) {
    Operation *call = table_get_operation(table, i);
    if (call->failed && !was_refused_memory(call) && !is_probe(table, call, &sequel))
      g_ptr_array_add(calls, call);
    extend_sequel(&sequel, call);
  }
  return calls;
}

static gboolean is_same_kind(const Operation *first, const Operation *second) {
  return first->status == second->status && first->enqueued == second->enqueued &&
         g_str_equal(first->name, second->name) && g_strcmp0(first->label, second->label) == 0 &&
         (first->activity != ACTIVITY_BUILD || first->log == second->log);
}

/* Returns FALSE where the call is of a kind for which there is no room. */
static gboolean count_failure(GArray *kinds, const Operation *call) {
  for (guint i = 0; i < kinds->len; i++) {
    FailureKind *kind = &g_array_index(kinds, FailureKind, i);
    if (is_same_kind(kind->first, call)) {
      kind->count++;
      return TRUE;
    }
  }
  if (kinds->len == MAX_KINDS_IN_EVIDENCE)
    return FALSE;
  g_array_append_vals(kinds, &(FailureKind){.first = call, .count = 1}, 1);
  return TRUE;
}

/* Evidence is one paragraph. A long log is given from its first error on, since warnings may fill its start. */
static void append_log(GString *evidence, const char *log) {
  g_autofree char *valid = g_utf8_make_valid(log, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
  GStrv first = lines;
  while (strlen(valid) > MAX_LOG_CHARACTERS && *first && !strstr(*first, "error"))
    first++;
  g_autoptr(GString) joined = g_string_new(NULL);
  for (GStrv line = *first ? first : lines; *line; line++) {
    if (*g_strstrip(*line))
      g_string_append_printf(joined, "%s%s", joined->len > 0 ? " | " : "", *line);
  }
  gboolean is_long = g_utf8_strlen(joined->str, -1) > MAX_LOG_CHARACTERS;
  if (is_long)
    g_string_truncate(joined, g_utf8_offset_to_pointer(joined->str, MAX_LOG_CHARACTERS) - joined->str);
  if (joined->len > 0)
    g_string_append_printf(evidence, "The build log says: \"%s%s\" ", joined->str, is_long ? "..." : "");
}

static void append_kind(GString *evidence, const OperationTable *table, const FailureKind *kind) {
  const Operation *call = kind->first;
  g_string_append_printf(evidence, "%s%s", call->enqueued ? "The command of " : "", call->name);
  if (call->label)
    g_string_append_printf(evidence, " for %s", call->label);
  g_string_append_printf(evidence, " failed %s time%s with %s (%d). ", count_text(kind->count).text,
                         kind->count == 1 ? "" : "s", opencl_status_name(call->status), call->status);
  const char *log = call->activity == ACTIVITY_BUILD ? side_tables_get_log(table->side_tables, call->log) : NULL;
  if (log)
    append_log(evidence, log);
}

static const char *advice_for(const Operation *call) {
  switch (call->status) {
  case CL_BUILD_PROGRAM_FAILURE:
  case CL_COMPILE_PROGRAM_FAILURE:
  case CL_LINK_PROGRAM_FAILURE:
    return "Correct the kernel's source; CL_PROGRAM_BUILD_LOG has the compiler's whole output. ";
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
    return "Give a local size that divides the global size and is within CL_KERNEL_WORK_GROUP_SIZE, or give none. ";
  case CL_INVALID_KERNEL_ARGS:
    return "Set each of the kernel's arguments before its launch. ";
  case CL_INVALID_VALUE:
    return is_host_transfer(call) ? "Keep a transfer's offset and size within its buffer. " : "";
  case CL_OUT_OF_RESOURCES:
    return "Look for a kernel that reaches outside its buffers, which drivers report at a later call. ";
  default:
    return "";
  }
}

void inquire_failed_call(RuleContext *context) {
  /* Riffle's engine tries what a driver may refuse, and itself reports the failures that matter. */
  if (context->table->is_own)
    return;
  g_autoptr(GPtrArray) calls = dup_faulty_calls(context->table);
  g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(FailureKind));
  guint64 others = 0;
  for (guint i = calls->len; i-- > 0;) {
    rule_note(context, calls->pdata[i], 0);
    if (!count_failure(kinds, calls->pdata[i]))
      others++;
  }
  if (calls->len == 0)
    return;
  g_autoptr(GString) evidence = g_string_new(NULL);
  g_autoptr(GString) remedy = g_string_new(NULL);
  for (guint i = 0; i < kinds->len; i++) {
    const FailureKind *kind = &g_array_index(kinds, FailureKind, i);
    append_kind(evidence, context->table, kind);
    if (!strstr(remedy->str, advice_for(kind->first)))
      g_string_append(remedy, advice_for(kind->first));
  }
  if (others > 0)
    g_string_append_printf(evidence, "Another %s failed in other ways.", count_text(others).text);
  g_string_append(remedy, "Check the status of every call: one that fails has not done its work.");
  rule_set_evidence(context, "%s", g_strchomp(evidence->str));
  rule_set_remedy(context, remedy->str);
}
