#include "diagnose/totals.h"

#include "support/sort.h"

#include <math.h>

/* A longer stall is the driver at work, and no longer a command's latency. */
#define LONGEST_LATENCY (250 * NS_PER_MICROSECOND)

/* The timeline cannot know when these moved their bytes, or whether they moved any. */
static gboolean has_inferred_timing(const Operation *operation) {
  return is_mapping(operation) || is_filling_allocation(operation);
}

static TimedCommand describe_command(const Operation *operation) {
  TimedCommand command = {.span = transfer_span(operation), .bytes = operation->bytes, .traffic = operation->traffic};
  if (!is_mapping(operation) && !crosses_link(operation))
    command.traffic = TRAFFIC_SCAN;
  return command;
}

static int compare_starts(gconstpointer first, gconstpointer second) {
  const Operation *a = *(Operation *const *)first, *b = *(Operation *const *)second;
  gint64 begin_a = transfer_span(a).begin, begin_b = transfer_span(b).begin;
  return (begin_a > begin_b) - (begin_a < begin_b);
}

/* A copy within a map may start before its event, or have none, so the ledger's list may not serve. */
static GPtrArray *dup_commands(const Ledger *ledger) {
  gboolean maps_copy = FALSE;
  FOR_EACH_OPERATION(operation, ledger->table) {
    maps_copy |= is_copying_map(operation);
  }
  if (!maps_copy)
    return g_ptr_array_ref(ledger->commands);
  GPtrArray *commands = g_ptr_array_new();
  FOR_EACH_OPERATION(operation, ledger->table) {
    if (operation->has_command || is_copying_map(operation))
      g_ptr_array_add(commands, operation);
  }
  sort_pointers(commands, compare_starts);
  return commands;
}

static void add_transfer(Diagnosis *diagnosis, const Operation *operation, const TimedCommand *command) {
  /* An allocation's `memory` is its buffer's, and the table names the host's side. */
  Memory memory = is_filling_allocation(operation) ? MEMORY_HEAP : operation->memory;
  TransferTotal *total = &diagnosis->transfers[command->traffic][memory];
  total->count++;
  total->bytes += command->bytes;
  total->seconds += to_seconds((double)span_length(command->span));
}

static void measure_figures(const Ledger *ledger, Diagnosis *diagnosis) {
  g_autoptr(GPtrArray) commands = dup_commands(ledger);
  FigureSum sum = figure_sum_start(ledger->run);
  for (guint i = 0; i < commands->len; i++) {
    const Operation *operation = commands->pdata[i];
    TimedCommand command = describe_command(operation);
    /* Only its time shows that a map copies. */
    if (is_mapping(operation) && !diagnosis->is_timed)
      command.traffic = TRAFFIC_NONE;
    if (has_inferred_timing(operation))
      g_array_append_val(diagnosis->maps, command);
    if (!operation->in_run || (ledger_only_queues(ledger, operation) && !is_copying_map(operation)))
      continue;
    figure_sum_add(&sum, &command);
    if (command.traffic == TRAFFIC_UPLOAD || command.traffic == TRAFFIC_DOWNLOAD)
      add_transfer(diagnosis, operation, &command);
  }
  diagnosis->figures = figure_sum_finish(&sum);
}

/* Shares the time for which the devices waited on this operation among latency, the link and the host. */
static void add_overhead(const Operation *operation, double *busy) {
  gboolean is_driver_work = operation->activity == ACTIVITY_ALLOCATE || operation->activity == ACTIVITY_RELEASE ||
                            operation->activity == ACTIVITY_BUILD || operation->activity == ACTIVITY_SETUP ||
                            operation->is_setup;
  gint64 latency = is_driver_work || is_copying_map(operation) ? 0 : MIN(operation->overhead, LONGEST_LATENCY);
  Verdict owner_of_rest = is_bulk_transfer(operation) ? VERDICT_LINK : VERDICT_HOST;
  busy[VERDICT_LATENCY] += (double)latency;
  busy[owner_of_rest] += (double)(operation->overhead - latency);
  if (operation->is_setup)
    busy[VERDICT_HOST] += (double)operation->exposed;
}

/* The time beyond their latency in which launches and waits stalled, and the rare pauses between them in which the host
 * did no work. */
static gint64 time_of_unexplained_stalls(const Ledger *ledger) {
  gint64 stalled = 0, paused = 0;
  guint launches = 0;
  FOR_EACH_OPERATION(operation, ledger->table) {
    gboolean launches_again = operation->activity == ACTIVITY_KERNEL && !operation->first_launch;
    launches += operation->in_run && launches_again;
    if (launches_again || operation->activity == ACTIVITY_WAIT || operation->activity == ACTIVITY_FLUSH)
      stalled += MAX(operation->overhead - LONGEST_LATENCY, 0);
  }
  guint pauses = 0;
  for (guint i = 0; i < ledger->gaps->len; i++) {
    const Gap *gap = gaps_get(ledger->gaps, i);
    gint64 length = span_length(gap_span(gap));
    pauses += gap->idle > 0;
    if (gap->idle > 0 && length < LONG_PAUSE)
      paused += MAX(length - gap_time_on_core(ledger->table, gap), 0);
  }
  return stalled + (10 * pauses < launches ? paused : 0);
}

/* On a busy host some launches and wake-ups wait long for a core. If latency leads without those waits, they are more
 * of the same, and not the host's work. */
static void count_core_waits_as_latency(const Ledger *ledger, double *busy) {
  if (!ledger->table->facts.has_details)
    return;
  gint64 stalled = time_of_unexplained_stalls(ledger), waited = core_wait_within(ledger->table, ledger->idle);
  double moved = MIN((double)MIN(stalled, waited), busy[VERDICT_HOST]);
  if (busy[VERDICT_LATENCY] <= MAX(busy[VERDICT_HOST] - moved, MAX(busy[VERDICT_KERNEL], busy[VERDICT_LINK])))
    return;
  busy[VERDICT_HOST] -= moved;
  busy[VERDICT_LATENCY] += moved;
}

static void measure_busy_times(const Ledger *ledger, Diagnosis *diagnosis) {
  const MappingDoubts *doubts = &ledger->doubts;
  double busy[VERDICT_COUNT] = {0};
  g_autoptr(GArray) bulk_transfers = spans_new();
  FOR_EACH_OPERATION(operation, ledger->table) {
    if (!operation->in_run)
      continue;
    add_overhead(operation, busy);
    /* A transfer of unknown size gets the benefit of the doubt. */
    gboolean may_be_bulk = crosses_link(operation) && !is_mapping(operation) && operation->bytes == 0;
    if (is_bulk_transfer(operation) || may_be_bulk)
      spans_add(bulk_transfers, operation->begin, operation->end);
    else if ((crosses_link(operation) || is_mapping(operation)) && !operation->is_setup)
      busy[VERDICT_LATENCY] += (double)operation->exposed;
  }
  spans_settle(bulk_transfers);
  busy[VERDICT_LINK] += (double)spans_common_length(ledger->run, bulk_transfers);
  busy[VERDICT_HOST] += (double)spans_common_length(ledger->run, ledger->host_work);
  busy[VERDICT_HOST] += (double)(doubts->waited_in_copies + doubts->on_busy_host + doubts->without_evidence);
  busy[VERDICT_KERNEL] = diagnosis->figures.of[FIGURE_KERNEL_TIME] * NS_PER_SECOND;
  count_core_waits_as_latency(ledger, busy);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    diagnosis->busy_seconds[verdict] = to_seconds(busy[verdict]);
  diagnosis->busy_seconds[VERDICT_KERNEL] = diagnosis->figures.of[FIGURE_KERNEL_TIME];
  diagnosis->figures.of[FIGURE_HOST_TIME] = diagnosis->busy_seconds[VERDICT_HOST];
}

static Verdict find_longest(const double *busy_seconds) {
  Verdict longest = VERDICT_HOST;
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (busy_seconds[verdict] > busy_seconds[longest])
      longest = verdict;
  }
  return longest;
}

static char *dup_device_names(const OperationTable *table) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < table_get_device_count(table); i++) {
    const char *name = table_get_device_name(table, i);
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, (gpointer)name);
  }
  g_ptr_array_add(names, NULL);
  return g_strjoinv(", ", (GStrv)names->pdata);
}

void totals_measure(const Ledger *ledger, Diagnosis *diagnosis) {
  FOR_EACH_OPERATION(operation, ledger->table) {
    diagnosis->commands += operation->in_run && is_command(operation) && !ledger_only_queues(ledger, operation);
  }
  diagnosis->devices = dup_device_names(ledger->table);
  measure_figures(ledger, diagnosis);
  diagnosis->seconds = diagnosis->figures.of[FIGURE_TIME];
  measure_busy_times(ledger, diagnosis);
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++)
    diagnosis->stage_seconds[stage] =
        to_seconds((double)spans_common_length(ledger->run, ledger->table->stages[stage]));
  diagnosis->verdict = find_longest(diagnosis->busy_seconds);
  if (diagnosis->is_timed)
    return;
  figures_forget_device_times(&diagnosis->figures);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    diagnosis->busy_seconds[verdict] = NAN;
}
