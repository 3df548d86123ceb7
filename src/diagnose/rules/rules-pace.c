/* The rules about how commands follow one another. */
#include "diagnose/dataflow.h"
#include "diagnose/rules/rules.h"

/* A fault must recur this often before it is reported. */
#define MANY_COMMANDS 16
#define MANY_LAUNCHES 100
/* A transfer is small if the link would carry it in this time: it then spends as long again starting and stopping. */
#define SMALL_TRANSFER_TIME (25 * NS_PER_MICROSECOND)
/* One of Riffle's chunks starts and stops four commands. */
#define SMALL_CHUNK_TIME (4 * SMALL_TRANSFER_TIME)
#define SHORT_COMMAND (1000 * NS_PER_MICROSECOND)
/* A longer stall has another cause, such as compiling a kernel. */
#define LONGEST_STALL (2000 * NS_PER_MICROSECOND)
/* A kernel this short takes about as long to launch as to run. */
#define SHORT_KERNEL (2 * FIXED_COMMAND_TIME)
#define LONGEST_LAUNCH (100 * NS_PER_MICROSECOND)
/* What a wait or a small transfer keeps the device idle for on a quiet host. */
#define USUAL_STALL (15.0 * NS_PER_MICROSECOND)
#define MAX_COMMANDS_PER_WAIT 4

/* In Riffle's own runs, the count is for each search, because one search cannot be merged with the next. */
static gboolean is_frequent(const RuleContext *context, guint64 count) {
  return count >= (guint64)MANY_COMMANDS * context->ledger->passes;
}

/* On a busy host any command may stall. `count` commands that ran for `running` are then a fault only if they would
 * cost enough on a quiet one too. */
static gboolean is_only_busy_host(const RuleContext *context, guint64 count, double running) {
  const Ledger *ledger = context->ledger;
  if (ledger->calm_share > 0.5 || context->table->is_own)
    return FALSE;
  gint64 rest = spans_length(ledger->run) - spans_length(ledger->idle);
  for (guint i = 0; i < ledger->gaps->len; i++)
    rest += gap_idle_time_on_core(context->table, gaps_get(ledger->gaps, i));
  return (double)count * USUAL_STALL + running < ledger->options->min_share_lost * (double)rest;
}

static void advise_larger_chunks(RuleContext *context, const Operation *operation) {
  rule_add_option(context, "chunk", device_of(context->table, operation)->shares_host_memory ? "16M" : "64M");
}

/* Riffle's engine always asks for profiled events, but another program may have them only while it is recorded. */
static const char *recording_caveat(const RuleContext *context) {
  return context->table->is_own ? "" : " Recording itself can slow short commands, so an untraced run may lose less.";
}

/* Riffle's other kernels prepare a scan, or select from its candidates. */
static gboolean scans_gallery(const Operation *operation) {
  return operation->activity == ACTIVITY_KERNEL && g_strcmp0(operation->label, "scan") == 0;
}

/* The operations from one blocking call's return to the next's. */
typedef struct {
  Operation *first, *last;
  guint commands;
  guint on_device, scans; /* of those: all that are no transfers, and Riffle's scans */
  gint64 running, enqueuing, overhead;
  gint64 last_start;
  gboolean is_other_fault;
  gboolean is_needed; /* the host may use a result once the wait is over */
} Cycle;

static gboolean is_launch_or_wait(const Operation *operation) {
  return is_command(operation) || operation->activity == ACTIVITY_WAIT || operation->activity == ACTIVITY_FLUSH;
}

/* `pause` is the host's own time before the call, which stays as long as the call does. */
static void extend_cycle(Cycle *cycle, Operation *operation, gint64 pause) {
  if (!cycle->first)
    cycle->first = operation;
  cycle->last = operation;
  cycle->overhead += operation->overhead;
  cycle->is_other_fault |= operation->moves_chunk || is_copying_map(operation);
  if (operation->activity == ACTIVITY_WAIT || operation->activity == ACTIVITY_FLUSH)
    return;
  cycle->commands++;
  cycle->on_device += !crosses_link(operation) && !is_mapping(operation);
  cycle->scans += scans_gallery(operation);
  cycle->running += command_time(operation);
  cycle->enqueuing += operation->blocking ? ENQUEUE_TIME : operation->call_end - operation->call_begin;
  if (pause > 0 && pause <= BRIEF_PAUSE)
    cycle->enqueuing += pause;
  cycle->last_start = cycle->commands == 1 ? operation->begin : MAX(cycle->last_start, operation->begin);
}

static gboolean is_short_cycle(const RuleContext *context, const Cycle *cycle) {
  /* Larger chunks save Riffle only the waits for plain scans. */
  if (context->table->is_own && (cycle->scans == 0 || cycle->on_device > cycle->scans))
    return FALSE;
  /* Riffle waits for an older scan than its last, which small chunks still make costly. */
  gboolean drains = cycle->last_start <= cycle->last->call_end || context->table->is_own;
  return cycle->commands > 0 && cycle->commands <= MAX_COMMANDS_PER_WAIT && cycle->running <= SHORT_COMMAND && drains &&
         !cycle->is_other_fault && !cycle->is_needed;
}

/* Without the wait, a cycle would take the longer of enqueuing its commands and running them. */
static void charge_cycle(RuleContext *context, const Cycle *cycle) {
  gint64 wanted = MIN(cycle->overhead - MAX(cycle->enqueuing - cycle->running, 0), LONGEST_STALL), loss = 0;
  for (Operation *operation = cycle->last + 1; operation-- > cycle->first;) {
    if (operation->in_run && is_launch_or_wait(operation))
      loss += operation_take(operation, MIN(wanted - loss, operation->overhead));
  }
  rule_note(context, cycle->last, loss);
}

typedef struct {
  Sum waits;
  gint64 running;
} ShortCycles;

static ShortCycles visit_short_cycles(RuleContext *context, gboolean charges) {
  gboolean knows_flow = !dataflow_why_unknown(context->table);
  ShortCycles cycles = {0};
  Cycle cycle = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    if (!operation->in_run || !is_launch_or_wait(operation))
      continue;
    gboolean is_first = operation == table_get_operation(context->table, 0);
    extend_cycle(&cycle, operation, is_first ? 0 : operation->call_begin - operation[-1].call_end);
    cycle.is_needed |= knows_flow && is_command(operation) && dataflow_may_reach_host(context->table, operation);
    if (!operation->blocking)
      continue;
    if (is_short_cycle(context, &cycle)) {
      sum_add(&cycles.waits, operation);
      cycles.running += cycle.running;
      if (charges) {
        charge_cycle(context, &cycle);
        advise_larger_chunks(context, operation);
      }
    }
    cycle = (Cycle){0};
  }
  return cycles;
}

/* Riffle also cuts scans short while its bounds are loose, and no option changes that. */
static gboolean scans_are_whole_chunks(const OperationTable *table) {
  guint64 largest = 0, whole = 0, scans = 0;
  FOR_EACH_OPERATION(operation, table) {
    if (!operation->in_run || !scans_gallery(operation))
      continue;
    scans++;
    if (operation->bytes > largest) {
      largest = operation->bytes;
      whole = 0;
    }
    if (operation->bytes == largest)
      whole++;
  }
  return 2 * whole > scans;
}

static void advise_fewer_waits(RuleContext *context, const Sum *waits) {
  g_autofree char *calls = sum_dup_calls(waits);
  g_autoptr(GString) remedy = g_string_new(NULL);
  g_string_printf(remedy, "Do not wait in %s in the loop, but once, where the host needs a result.", calls);
  if (sum_has_call(waits, "Enqueue"))
    g_string_append(remedy, " Pass CL_FALSE for blocking, and leave each transfer's host memory alone until then.");
  g_string_append(remedy, " An in-order queue keeps the order.");
  rule_set_remedy(context, remedy->str);
}

void inquire_sync(RuleContext *context) {
  if (context->table->is_own && !scans_are_whole_chunks(context->table))
    return;
  guint64 waits = visit_short_cycles(context, FALSE).waits.count;
  if (!is_frequent(context, waits) || is_only_busy_host(context, waits, 0))
    return;
  ShortCycles cycles = visit_short_cycles(context, TRUE);
  double count = (double)cycles.waits.count;
  rule_set_evidence(context, "The host waited %s times, on average for commands of %s, and each wait added %s.%s",
                    count_text(cycles.waits.count).text, duration_text(to_seconds((double)cycles.running) / count).text,
                    duration_text(context->finding.seconds_lost / count).text, recording_caveat(context));
  advise_fewer_waits(context, &cycles.waits);
}

/* The nearest command before or after, as `step` is -1 or 1, that is no marker; or NULL. */
static const Operation *find_neighbour(const OperationTable *table, const Operation *operation, int step) {
  const Operation *first = table_get_operation(table, 0);
  for (gint64 i = operation - first + step; i >= 0 && i < table->operations->len; i += step) {
    if (is_command(&first[i]) && first[i].form != FORM_BARRIER)
      return &first[i];
  }
  return NULL;
}

/* A turn's lone result may steer the next, as a solver's residual does. It cannot be packed with later results, and nor
 * can the host's answer to it. */
static gboolean steers_loop(const OperationTable *table, const Operation *transfer) {
  if (dataflow_why_unknown(table))
    return FALSE;
  const Operation *before = find_neighbour(table, transfer, -1), *after = find_neighbour(table, transfer, 1);
  if (transfer->activity == ACTIVITY_WRITE)
    return before && dataflow_feeds_back(before, transfer);
  if (transfer->activity != ACTIVITY_READ || !before || before->activity != ACTIVITY_KERNEL)
    return FALSE;
  return !after || after->activity != ACTIVITY_READ;
}

static gboolean is_small_transfer(const RuleContext *context, const Operation *operation,
                                  ReferenceRate reference_rate) {
  gboolean moves =
      (crosses_link(operation) && !is_filling_allocation(operation)) || (is_mapping(operation) && !operation->is_setup);
  gint64 least = context->table->is_own ? SMALL_CHUNK_TIME : SMALL_TRANSFER_TIME;
  if (!operation->in_run || !moves || operation->bytes == 0 || (context->table->is_own && !operation->moves_chunk))
    return FALSE;
  if (has_narrow_rows(operation))
    return TRUE;
  gboolean is_brief = crosses_link(operation) && reference_rate_time(reference_rate, operation->bytes) < least;
  return (operation->bytes < BULK_BYTES || is_brief) && !steers_loop(context->table, operation);
}

/* Each of Riffle's chunks brings its own bounds, launch, readback and wait. Its scan would hide behind a larger upload,
 * for as long as the chunk's own bytes take. */
static gint64 cost_of_chunking(const Operation *operation, gint64 upload) {
  gboolean scans = operation->traffic == TRAFFIC_SCAN;
  return MIN(scans ? operation->overhead + FIXED_COMMAND_TIME + upload : operation_time(operation), LONGEST_STALL);
}

/* `costliest` is the small transfer that lost the most. */
static void advise_packing(RuleContext *context, const Sum *small, const Operation *costliest) {
  gboolean uploads = costliest->activity == ACTIVITY_MAP ? costliest->map_flags != TRACE_MAP_READ
                                                         : costliest->traffic != TRAFFIC_DOWNLOAD;
  g_autoptr(GString) remedy = g_string_new(NULL);
  gboolean has_rows = costliest->row_bytes > 0 || costliest->form == FORM_RECTANGLE;
  if (has_rows)
    g_string_append(remedy, "A rectangle moves row by row, so narrow rows are slow. ");
  gboolean needs_pinning =
      !device_of(context->table, costliest)->shares_host_memory && costliest->memory == MEMORY_HEAP;
  g_string_append_printf(remedy,
                         "Pack the %s in one %sblock and move it with one flat %s; a kernel can %s them on the device.",
                         has_rows ? "rows" : "pieces", needs_pinning ? "pinned " : "",
                         uploads ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", uploads ? "scatter" : "gather");
  if (costliest->form == FORM_IMAGE)
    g_string_append_printf(remedy, " For neighbouring regions of one image, one larger %s will do.", costliest->name);
  else if (is_mapping(costliest))
    g_string_append(remedy, " For pieces of one buffer, one map of them all will do.");
  else if (!sum_has_call(small, "Rect") && is_host_transfer(costliest))
    g_string_append_printf(remedy, " %s moves evenly spaced pieces at once.",
                           uploads ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect");
  rule_set_remedy(context, remedy->str);
}

static char *dup_rows_text(const Operation *transfer) {
  if (!transfer->row_bytes)
    return g_strdup("");
  return g_strdup_printf(" The costliest moved %s rows of %s byte%s.",
                         count_text(transfer->bytes / transfer->row_bytes).text, count_text(transfer->row_bytes).text,
                         transfer->row_bytes == 1 ? "" : "s");
}

void inquire_small_transfers(RuleContext *context) {
  g_autoptr(GArray) reference_rates = reference_rates_new(context->table);
  Sum small = {0};
  ReferenceRate used = {0};
  gint64 upload = 0;
  gboolean has_rows = FALSE;
  FOR_EACH_OPERATION(operation, context->table) {
    if (is_small_transfer(context, operation, reference_rates_get(reference_rates, operation))) {
      sum_add(&small, operation);
      has_rows |= has_narrow_rows(operation);
    }
  }
  /* One rectangle of many rows is many small transfers. */
  if (!is_frequent(context, small.count) && !(has_rows && small.bytes >= BULK_BYTES))
    return;
  if (is_only_busy_host(context, small.count, small.running))
    return;
  FOR_EACH_OPERATION(operation, context->table) {
    ReferenceRate reference_rate = reference_rates_get(reference_rates, operation);
    if (is_small_transfer(context, operation, reference_rate)) {
      /* A map and its unmap move the bytes once. */
      gint64 needed = operation->activity == ACTIVITY_MAP ? 0 : reference_rate_time(reference_rate, operation->bytes);
      gint64 longest = LONGEST_STALL + (has_narrow_rows(operation) ? command_time(operation) : 0);
      rule_charge(context, operation, MIN(operation_time(operation) - needed, longest));
      advise_larger_chunks(context, operation);
      used = reference_rate;
      upload = needed;
    } else if (operation->in_run && context->table->is_own) {
      context->finding.seconds_lost +=
          to_seconds((double)operation_take(operation, cost_of_chunking(operation, upload)));
    }
  }
  g_autofree char *text = sum_dup_text(&small, "", "transfers");
  g_autofree char *against = reference_rate_dup_text(used);
  g_autofree char *rows = dup_rows_text(context->costliest);
  rule_set_evidence(context, "%s.%s Compare %s.%s", text, rows, against, recording_caveat(context));
  advise_packing(context, &small, context->costliest);
}

/* Only launches with no transfer or wait between them can be merged. */
static gboolean is_small_kernel(const OperationTable *table, const Operation *operation) {
  if (operation->activity != ACTIVITY_KERNEL || !operation->in_run || !operation->has_stamps ||
      command_time(operation) >= SHORT_KERNEL)
    return FALSE;
  const Operation *before = find_neighbour(table, operation, -1);
  if (!before || before->activity != ACTIVITY_KERNEL)
    return FALSE;
  for (const Operation *between = before; between < operation; between++) {
    if (between->blocking || between->activity == ACTIVITY_POLL)
      return FALSE;
  }
  return TRUE;
}

static char *dup_launch_text(const OperationTable *table, const Operation *kernel) {
  const KernelLaunch *launch = side_tables_get_launch(table->side_tables, kernel->launch);
  const char *name = kernel->label ? kernel->label : "a kernel without a name";
  if (!launch)
    return g_strdup(name);
  guint64 items = 1;
  for (gsize i = 0; i < G_N_ELEMENTS(launch->global_size); i++)
    items *= MAX(launch->global_size[i], 1);
  return g_strdup_printf("%s, with %s work item%s", name, count_text(items).text, items == 1 ? "" : "s");
}

void inquire_small_kernels(RuleContext *context) {
  const OperationTable *table = context->table;
  if (!table->facts.has_details || table->is_own)
    return;
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); /* by label */
  const Operation *commonest = NULL;
  guint most = 0;
  Sum small = {0};
  FOR_EACH_OPERATION(operation, table) {
    if (!is_small_kernel(table, operation))
      continue;
    sum_add(&small, operation);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, operation->label)) + 1;
    g_hash_table_insert(counts, (gpointer)operation->label, GUINT_TO_POINTER(count));
    if (count > most) {
      most = count;
      commonest = operation;
    }
  }
  if (small.count < MANY_LAUNCHES || !commonest || is_only_busy_host(context, small.count, 0))
    return;
  FOR_EACH_OPERATION(operation, table) {
    if (is_small_kernel(table, operation))
      rule_charge(context, operation, MIN(operation->overhead, LONGEST_LAUNCH));
  }
  g_autofree char *launch = dup_launch_text(table, commonest);
  rule_set_evidence(
      context, "%s kernels ran for %s on average, and the device waited %s for each to start. The commonest is %s.%s",
      count_text(small.count).text, duration_text(to_seconds(small.running) / (double)small.count).text,
      duration_text(context->finding.seconds_lost / (double)small.count).text, launch, recording_caveat(context));
  rule_set_remedy(context, 2 * (guint64)most > small.count
                               ? "Launch less often, with more work each time: cover many items with one larger global "
                                 "size, or move the loop into the kernel."
                               : "Fuse kernels that follow one another into one, or cover many items with one launch.");
}
