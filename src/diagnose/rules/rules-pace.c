/* The rules about how commands follow one another. */
#include "diagnose/rules/rules.h"

/* A fault must recur this often before it is reported. */
#define MANY_COMMANDS 16
#define FEW_REMAKES 3
/* A transfer is small if the link would carry it in this time: it then spends as long again starting and stopping. */
#define SMALL_TRANSFER_TIME (25 * NS_PER_MICROSECOND)
/* One of Riffle's chunks starts and stops four commands. */
#define SMALL_CHUNK_TIME (4 * SMALL_TRANSFER_TIME)
#define SHORT_COMMAND (1000 * NS_PER_MICROSECOND)
/* A longer stall has another cause, such as compiling a kernel. */
#define LONGEST_STALL (2000 * NS_PER_MICROSECOND)
/* What is left of a call that no longer blocks, or of an allocation's first use. */
#define ENQUEUE_TIME (4 * NS_PER_MICROSECOND)
#define MAX_COMMANDS_PER_WAIT 4

/* In Riffle's own runs, the count is for each search, because one search cannot be merged with the next. */
static gboolean is_frequent(const RuleContext *context, guint64 count) {
  return count >= (guint64)MANY_COMMANDS * context->ledger->passes;
}

static void advise_larger_chunks(RuleContext *context, const Operation *operation) {
  rule_add_option(context, "chunk", device_of(context->table, operation)->shares_host_memory ? "16M" : "64M");
}

/* Riffle's engine always asks for profiled events, but another program may have them only while it is recorded. */
static const char *recording_caveat(const RuleContext *context) {
  return context->table->is_own ? "" : " Recording itself can slow short commands, so an untraced run may lose less.";
}

typedef struct {
  guint64 spare; /* released, and not yet made again */
  guint64 remade;
} Size;

static Size *size_of(GHashTable *sizes, guint64 bytes) {
  Size *size = g_hash_table_lookup(sizes, GSIZE_TO_POINTER(bytes));
  if (!size) {
    size = g_new0(Size, 1);
    g_hash_table_insert(sizes, GSIZE_TO_POINTER(bytes), size);
  }
  return size;
}

static GHashTable *dup_sizes(const OperationTable *table) {
  GHashTable *sizes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  FOR_EACH_OPERATION(operation, table) {
    if (!operation->in_run || (operation->activity != ACTIVITY_ALLOCATE && operation->activity != ACTIVITY_RELEASE))
      continue;
    Size *size = size_of(sizes, operation->bytes);
    if (operation->activity == ACTIVITY_RELEASE) {
      size->spare++;
    } else if (size->spare > 0) {
      size->spare--;
      size->remade++;
    }
  }
  return sizes;
}

/* Drivers allocate and pin lazily, so the first command after an allocation pays for part of it. A call that fills its
 * buffer has no overhead to take: a buffer that is kept must be filled too. */
void inquire_churn(RuleContext *context) {
  g_autoptr(GHashTable) sizes = dup_sizes(context->table);
  guint64 made = 0, bytes = 0;
  gboolean is_fresh = FALSE;
  FOR_EACH_OPERATION(operation, context->table) {
    gboolean allocates = operation->activity == ACTIVITY_ALLOCATE;
    if (!operation->in_run)
      continue;
    if ((allocates || operation->activity == ACTIVITY_RELEASE) && operation->bytes > 0 &&
        size_of(sizes, operation->bytes)->remade >= FEW_REMAKES) {
      rule_charge(context, operation, operation->overhead);
      if (allocates) {
        made++;
        bytes += operation->bytes;
        is_fresh = TRUE;
      }
    } else if (is_fresh && is_command(operation)) {
      rule_charge(context, operation,
                  (operation->is_setup ? operation_time(operation) : operation->overhead) - ENQUEUE_TIME);
      is_fresh = FALSE;
    }
  }
  if (made == 0)
    return;
  rule_set_evidence(context,
                    "%s buffers of %s on average were made, in sizes that were released again and again. Making, "
                    "first using and releasing one held the device up for %s.",
                    count_text(made).text, size_text(bytes / made).text,
                    duration_text(context->finding.seconds_lost / (double)made).text);
  rule_set_remedy(context, "Call clCreateBuffer once, before the loop, and reuse the buffer; call "
                           "clReleaseMemObject after it.");
}

/* The operations from one blocking call's return to the next's. */
typedef struct {
  Operation *first, *last;
  guint commands;
  gint64 running, enqueuing, overhead;
  gint64 last_start;
  gboolean is_other_fault;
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
  cycle->running += command_time(operation);
  cycle->enqueuing += operation->blocking ? ENQUEUE_TIME : operation->call_end - operation->call_begin;
  if (pause > 0 && pause <= BRIEF_PAUSE)
    cycle->enqueuing += pause;
  cycle->last_start = cycle->commands == 1 ? operation->begin : MAX(cycle->last_start, operation->begin);
}

static gboolean is_short_cycle(const RuleContext *context, const Cycle *cycle) {
  /* Riffle waits for an older scan than its last, which small chunks still make costly. */
  gboolean drains = cycle->last_start <= cycle->last->call_end || context->table->is_own;
  return cycle->commands > 0 && cycle->commands <= MAX_COMMANDS_PER_WAIT && cycle->running <= SHORT_COMMAND && drains &&
         !cycle->is_other_fault;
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

static Sum visit_short_cycles(RuleContext *context, gboolean charges) {
  Sum cycles = {0};
  Cycle cycle = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    if (!operation->in_run || !is_launch_or_wait(operation))
      continue;
    gboolean is_first = operation == table_get_operation(context->table, 0);
    extend_cycle(&cycle, operation, is_first ? 0 : operation->call_begin - operation[-1].call_end);
    if (!operation->blocking)
      continue;
    if (is_short_cycle(context, &cycle)) {
      cycles.count++;
      cycles.nanoseconds += (double)cycle.running;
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
    if (!operation->in_run || operation->traffic != TRAFFIC_SCAN)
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

void inquire_sync(RuleContext *context) {
  if (context->table->is_own && !scans_are_whole_chunks(context->table))
    return;
  if (!is_frequent(context, visit_short_cycles(context, FALSE).count))
    return;
  Sum cycles = visit_short_cycles(context, TRUE);
  rule_set_evidence(
      context, "The host waited %s times, on average for commands of %s, and each wait added %s.%s",
      count_text(cycles.count).text, duration_text(to_seconds(cycles.nanoseconds) / (double)cycles.count).text,
      duration_text(context->finding.seconds_lost / (double)cycles.count).text, recording_caveat(context));
  rule_set_remedy(context, "Enqueue the commands without waiting: pass CL_FALSE for blocking, drop the clFinish or "
                           "clWaitForEvents in the loop, and wait once where the host needs a result. An in-order "
                           "queue keeps the order.");
}

static gboolean is_small_transfer(const RuleContext *context, const Operation *operation,
                                  ReferenceRate reference_rate) {
  gboolean moves =
      (crosses_link(operation) && !is_filling_allocation(operation)) || (is_mapping(operation) && !operation->is_setup);
  gint64 least = context->table->is_own ? SMALL_CHUNK_TIME : SMALL_TRANSFER_TIME;
  return operation->in_run && moves && operation->bytes > 0 && (operation->moves_chunk || !context->table->is_own) &&
         (operation->bytes < BULK_BYTES ||
          (crosses_link(operation) && reference_rate_time(reference_rate, operation->bytes) < least));
}

/* Each of Riffle's chunks brings its own bounds, launch, readback and wait. Its scan would hide behind a larger upload,
 * for as long as the chunk's own bytes take. */
static gint64 cost_of_chunking(const Operation *operation, gint64 upload) {
  gboolean scans = operation->traffic == TRAFFIC_SCAN;
  return MIN(scans ? operation->overhead + FIXED_COMMAND_TIME + upload : operation_time(operation), LONGEST_STALL);
}

void inquire_small_transfers(RuleContext *context) {
  g_autoptr(GArray) reference_rates = reference_rates_new(context->table);
  Sum small = {0};
  ReferenceRate used = {0};
  gint64 upload = 0;
  FOR_EACH_OPERATION(operation, context->table) {
    if (is_small_transfer(context, operation, reference_rates_get(reference_rates, operation)))
      sum_add(&small, operation);
  }
  if (!is_frequent(context, small.count))
    return;
  FOR_EACH_OPERATION(operation, context->table) {
    ReferenceRate reference_rate = reference_rates_get(reference_rates, operation);
    if (is_small_transfer(context, operation, reference_rate)) {
      /* A map and its unmap move the bytes once. */
      gint64 needed = operation->activity == ACTIVITY_MAP ? 0 : reference_rate_time(reference_rate, operation->bytes);
      rule_charge(context, operation, MIN(operation_time(operation) - needed, LONGEST_STALL));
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
  rule_set_evidence(context, "%s. Compare %s.%s", text, against, recording_caveat(context));
  rule_set_remedy(context, rule_get_form(context) == FORM_RECTANGLE
                               ? "A rectangle moves row by row, so narrow rows are slow. Pack the rows in one "
                                 "pinned buffer and move it with one flat clEnqueueWriteBuffer or "
                                 "clEnqueueReadBuffer; a kernel can scatter or gather them on the device."
                               : "Pack the pieces in one pinned buffer and move it with one clEnqueueWriteBuffer or "
                                 "clEnqueueReadBuffer; a kernel can scatter or gather them on the device. "
                                 "clEnqueueWriteBufferRect moves strided rows at once.");
}
