#include "diagnose/operation.h"

#include "support/error.h"
#include "support/sort.h"

#include <string.h>

/* CL_MEM_COPY_HOST_PTR */
#define COPIES_HOST_POINTER (1 << 5)
#define OPERANDS_PER_BLOCK 1024

typedef struct {
  OperationTable *table;
  GArray *operations_before; /* for each event; a call's entry is therefore the index of its operation */
  GHashTable *kernels;       /* the labels seen */
  guint operand_count;
} Intake;

static Intake intake_start(SideTables *side_tables) {
  OperationTable *table = g_new(OperationTable, 1);
  *table = (OperationTable){.side_tables = side_tables_ref(side_tables),
                            .operations = g_array_new(FALSE, FALSE, sizeof(Operation)),
                            .dependencies = g_array_new(FALSE, FALSE, sizeof(Dependency)),
                            .operand_blocks = g_ptr_array_new_with_free_func(g_free),
                            .host_addressable = g_hash_table_new(NULL, NULL),
                            .unordered_queues = g_hash_table_new(NULL, NULL),
                            .devices = g_array_new(FALSE, FALSE, sizeof(TracedDevice)),
                            .core_waits = g_array_new(FALSE, FALSE, sizeof(CoreWaitSample)),
                            .searches = spans_new(),
                            .work = spans_new(),
                            .hashing = spans_new()};
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++)
    table->stages[stage] = spans_new();
  return (Intake){.table = table,
                  .operations_before = g_array_new(FALSE, FALSE, sizeof(guint)),
                  .kernels = g_hash_table_new(g_str_hash, g_str_equal)};
}

void operation_table_free(OperationTable *table) {
  GArray *arrays[] = {table->operations, table->dependencies, table->devices, table->searches,
                      table->work,       table->core_waits,   table->hashing};
  for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++)
    g_array_unref(table->stages[stage]);
  g_hash_table_unref(table->host_addressable);
  g_ptr_array_unref(table->operand_blocks);
  g_hash_table_unref(table->unordered_queues);
  g_free(table->wastes);
  g_free(table->cures);
  side_tables_unref(table->side_tables);
  g_free(table);
}

static guint find_device(OperationTable *table, const TraceRecord *record) {
  for (guint i = table->devices->len; i-- > 0;) {
    const TracedDevice *device = &g_array_index(table->devices, TracedDevice, i);
    if (device->process == record->process && device->number == record->device)
      return i;
  }
  TracedDevice device = {.process = record->process, .number = record->device};
  g_array_append_val(table->devices, device);
  return table->devices->len - 1;
}

static Traffic traffic_of(const TraceRecord *call) {
  Traffic implied = activity_get_traffic(call->activity);
  return implied ? implied : call->traffic;
}

static Form form_of(const TraceRecord *call) {
  if (call->activity == ACTIVITY_OTHER)
    return call_is_barrier(call->name) ? FORM_BARRIER : FORM_PLAIN;
  if (strstr(call->name, "Image"))
    return FORM_IMAGE;
  return g_str_has_suffix(call->name, "Rect") ? FORM_RECTANGLE : FORM_PLAIN;
}

gboolean allocation_copies(const Operation *operation) {
  return operation->activity == ACTIVITY_ALLOCATE && !operation->failed && operation->memory != MEMORY_SVM &&
         (operation->flags & COPIES_HOST_POINTER);
}

/* A small buffer takes longer to make than to fill. So does one that a card pins, and that is filled on the host. */
static gboolean uploads_contents(const Operation *call, const TracedDevice *device) {
  return allocation_copies(call) && call->bytes >= BULK_BYTES &&
         (device->shares_host_memory || !memory_is_pinned(call->memory));
}

static const Operands *keep_operands(Intake *intake, Operands operands) {
  static const Operands none = {0};
  if (memcmp(&operands, &none, sizeof none) == 0)
    return &none;
  GPtrArray *blocks = intake->table->operand_blocks;
  guint place = intake->operand_count++ % OPERANDS_PER_BLOCK;
  if (place == 0)
    g_ptr_array_add(blocks, g_new(Operands, OPERANDS_PER_BLOCK));
  Operands *block = blocks->pdata[blocks->len - 1];
  block[place] = operands;
  return &block[place];
}

static void add_call(Intake *intake, const TraceRecord *call) {
  OperationTable *table = intake->table;
  Operands operands = {.other_buffer = call->other_buffer,
                       .offset = call->offset,
                       .host_address = call->host_address,
                       .content = call->content};
  Operation operation = {.name = call->name,
                         .label = call->label,
                         .id = call->id,
                         .operands = keep_operands(intake, operands),
                         .flags = call->flags,
                         .thread = call->thread,
                         .stack = call->stack,
                         .launch = call->launch,
                         .status = call->status,
                         .unreturned = call->unreturned,
                         .buffer = call->buffer,
                         .bytes = call->bytes,
                         .call_begin = call->begin,
                         .call_end = call->end,
                         .processor_time = call->processor_time,
                         .pause_processor_time = call->pause_processor_time,
                         .begin = call->end,
                         .end = call->end,
                         .queue = call->queue,
                         .device = find_device(table, call),
                         .form = form_of(call),
                         .activity = call->activity,
                         .memory = call->memory,
                         .traffic = call->status < 0 ? TRAFFIC_NONE : traffic_of(call),
                         .blocking = call->blocking || call->activity == ACTIVITY_WAIT,
                         .enqueued = call->enqueued,
                         .failed = call->status < 0,
                         .waits_for_more = call->wait_count && call->waits[TRACE_MAX_WAITS - 1],
                         .misaligned = record_get_pointer_class(call) == POINTER_MISALIGNED,
                         .moves_chunk = g_strcmp0(call->label, "chunk") == 0 && call->activity != ACTIVITY_KERNEL};
  operation.map_flags = is_mapping(&operation) ? call->flags : 0;
  if (uploads_contents(&operation, device_of(table, &operation))) {
    operation.traffic = TRAFFIC_UPLOAD;
    operation.has_command = TRUE;
    operation.begin = operation.call_begin;
  }
  if (call->activity == ACTIVITY_KERNEL)
    operation.first_launch = g_hash_table_add(intake->kernels, (gpointer)(call->label ? call->label : ""));
  g_array_append_val(table->operations, operation);
  for (gsize i = 0; i < TRACE_MAX_WAITS && call->waits[i]; i++)
    g_array_append_vals(table->dependencies, &(Dependency){.waiter = call->id, .awaited = call->waits[i]}, 1);
  if (call->activity == ACTIVITY_ALLOCATE && (call->memory == MEMORY_SVM || call->memory == MEMORY_USE_HOST))
    g_hash_table_add(table->host_addressable, GSIZE_TO_POINTER(call->id));
}

static void add_command(Intake *intake, const TraceRecord *command) {
  if (!command->call_distance)
    return;
  guint index =
      g_array_index(intake->operations_before, guint, intake->operations_before->len - command->call_distance);
  Operation *operation = table_get_operation(intake->table, index);
  operation->has_command = command->status >= 0;
  operation->status = command->status;
  if (command->content != operation->operands->content) {
    Operands operands = *operation->operands;
    operands.content = command->content;
    operation->operands = keep_operands(intake, operands);
  }
  operation->has_stamps = command_is_timed(command);
  operation->failed = !operation->has_command;
  /* A barrier's event may span its wait for other commands. */
  operation->begin = operation->form == FORM_BARRIER ? command->end : command->begin;
  operation->end = command->end;
}

static void take_record(const TraceRecord *record, gpointer data) {
  Intake *intake = data;
  OperationTable *table = intake->table;
  guint operations_before = table->operations->len;
  if (record->kind == RECORD_COMMAND) {
    add_command(intake, record);
  } else if (record->kind == RECORD_CALL) {
    add_call(intake, record);
  } else if (record->kind == RECORD_DEVICE) {
    guint index = find_device(table, record);
    TracedDevice *device = &g_array_index(table->devices, TracedDevice, index);
    device->name = record->name;
    device->link = record->link;
    device->shares_host_memory = record->flags != 0;
  } else if (record->kind == RECORD_QUEUE && (record->flags & TRACE_QUEUE_OUT_OF_ORDER)) {
    g_hash_table_add(table->unordered_queues, GUINT_TO_POINTER(record->queue));
  } else if (record->kind == RECORD_CORE_WAIT) {
    CoreWaitSample sample = {.process = record->process, .time = record->begin, .total = record->core_wait};
    g_array_append_val(table->core_waits, sample);
  } else if (record->kind == RECORD_WORK && g_str_equal(record->name, "hash contents")) {
    spans_add(table->hashing, record->begin, record->end);
  } else if (record->kind == RECORD_WORK) {
    spans_add(table->work, record->begin, record->end);
    HostStageId stage = host_stage_find(record->name);
    if (stage < HOST_STAGE_COUNT)
      spans_add(table->stages[stage], record->begin, record->end);
  } else if (record->kind == RECORD_PHASE) {
    table->is_own = TRUE;
    table->has_unfinished_search |= g_str_equal(record->name, "unfinished search");
    /* A pass that was broken off is judged only for want of a whole one. */
    if (g_str_equal(record->name, "search") ||
        (g_str_equal(record->name, "unfinished search") && !table->searches->len))
      spans_add(table->searches, record->begin, record->end);
  }
  if (record_is_event(record))
    g_array_append_val(intake->operations_before, operations_before);
}

static int compare_calls(gconstpointer first, gconstpointer second) {
  const Operation *a = first, *b = second;
  return (a->call_begin > b->call_begin) - (a->call_begin < b->call_begin);
}

static int compare_waiters(gconstpointer first, gconstpointer second) {
  const Dependency *a = first, *b = second;
  return (a->waiter > b->waiter) - (a->waiter < b->waiter);
}

static int compare_samples(gconstpointer first, gconstpointer second) {
  const CoreWaitSample *a = first, *b = second;
  if (a->process != b->process)
    return a->process < b->process ? -1 : 1;
  return (a->time > b->time) - (a->time < b->time);
}

static void mark_ends_of_processes(const OperationTable *table) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = table->operations->len; table->devices->len > 1 && i-- > 0;) {
    Operation *operation = table_get_operation(table, i);
    gboolean is_last = g_hash_table_add(seen, GUINT_TO_POINTER(process_of(table, operation)));
    operation->ends_process = is_last && i + 1 < table->operations->len;
  }
}

static OperationTable *intake_finish(Intake *intake) {
  OperationTable *table = intake->table;
  g_array_unref(intake->operations_before);
  g_hash_table_unref(intake->kernels);
  sort_array(table->operations, compare_calls);
  mark_ends_of_processes(table);
  sort_array(table->dependencies, compare_waiters);
  g_array_sort(table->core_waits, compare_samples);
  spans_settle(table->searches);
  /* The same goes for a pass whose start was dropped. */
  if (table->facts.dropped_records && table->searches->len > 1 && table->operations->len > 0 &&
      spans_get(table->searches, 0)->begin < table_get_operation(table, 0)->call_begin)
    g_array_remove_index(table->searches, 0);
  spans_settle(table->work);
  spans_settle(table->hashing);
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++)
    spans_settle(table->stages[stage]);
  return table;
}

OperationTable *operation_table_new(Trace *trace) {
  Intake intake = intake_start(trace_get_side_tables(trace));
  intake.table->facts = trace_get_facts(trace);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  while (trace_reader_step(reader, take_record, &intake))
    continue;
  return intake_finish(&intake);
}

OperationTable *operation_table_read(const char *path, Progress *progress, GCancellable *cancellable, GError **error) {
  g_autoptr(SideTables) side_tables = side_tables_new();
  Intake intake = intake_start(side_tables);
  gboolean read =
      trace_import(path, take_record, &intake, &intake.table->facts, side_tables, progress, cancellable, error);
  g_autoptr(OperationTable) table = intake_finish(&intake);
  if (read && table->operations->len == 0) {
    g_autofree char *name = g_filename_display_name(path);
    read = fail(error, RIFFLE_ERROR_INPUT,
                "%s holds no OpenCL calls; record some with 'riffle trace', 'riffle match --trace' or "
                "'cliloader -ccl -cdt -dv'",
                name);
  }
  return read ? g_steal_pointer(&table) : NULL;
}

/* The first dependency whose waiter is not below `id`, or the length. */
static guint find_first(GArray *dependencies, guint64 id) {
  guint low = 0, high = dependencies->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(dependencies, Dependency, middle).waiter < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const Dependency *table_get_dependencies(const OperationTable *table, const Operation *waiter, guint *count) {
  GArray *all = table->dependencies;
  guint first = find_first(all, waiter->id), end = first;
  while (end < MIN(all->len, first + TRACE_MAX_WAITS) && g_array_index(all, Dependency, end).waiter == waiter->id)
    end++;
  *count = end - first;
  return end > first ? &g_array_index(all, Dependency, first) : NULL;
}

guint table_get_device_count(const OperationTable *table) {
  return table->devices->len;
}

const char *table_get_device_name(const OperationTable *table, guint device) {
  return g_array_index(table->devices, TracedDevice, device).name;
}

gboolean table_has_link(const OperationTable *table, guint device) {
  return g_array_index(table->devices, TracedDevice, device).link.upload > 0;
}

void table_set_link(OperationTable *table, guint device, double upload, double download) {
  DeviceLink *link = &g_array_index(table->devices, TracedDevice, device).link;
  link->upload = upload;
  link->download = download;
}
