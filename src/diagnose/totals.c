#include "diagnose/totals.h"

#include <math.h>

/* A longer stall is not a command's latency, but the driver at work. */
#define LONGEST_LATENCY (250 * NS_PER_MICROSECOND)

static void add_overhead(const Operation *operation, double *busy) {
  gboolean is_driver_work = operation->activity == ACTIVITY_ALLOCATE || operation->activity == ACTIVITY_RELEASE ||
                            operation->activity == ACTIVITY_BUILD || operation->is_setup;
  gint64 latency = is_driver_work ? 0 : MIN(operation->overhead, LONGEST_LATENCY);
  if (is_mapping(operation) && crosses_link(operation))
    latency = 0;
  busy[VERDICT_LATENCY] += (double)latency;
  busy[is_bulk_transfer(operation) ? VERDICT_LINK : VERDICT_HOST] += (double)(operation->overhead - latency);
  if (operation->is_setup)
    busy[VERDICT_HOST] += (double)operation->exposed;
}

static void add_transfer(const Operation *operation, Diagnosis *diagnosis) {
  /* An allocation's `memory` is its buffer's, and the table names the host's side. */
  Memory memory = is_filling_allocation(operation) ? MEMORY_HEAP : operation->memory;
  TransferTotal *total = &diagnosis->transfers[operation->traffic][memory];
  total->count++;
  total->bytes += operation->bytes;
  total->seconds += to_seconds((double)(is_mapping(operation) ? operation_time(operation) : command_time(operation)));
}

static char *dup_device_names(const Profile *profile) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < profile_get_device_count(profile); i++) {
    const char *name = profile_get_device_name(profile, i);
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, (gpointer)name);
  }
  g_ptr_array_add(names, NULL);
  return g_strjoinv(", ", (GStrv)names->pdata);
}

void totals_measure(const Ledger *ledger, Diagnosis *diagnosis) {
  const MappingDoubts *doubts = &ledger->doubts;
  double busy[VERDICT_COUNT] = {0};
  busy[VERDICT_HOST] = (double)(doubts->waited_in_copies + doubts->on_busy_host + doubts->without_evidence);
  g_autoptr(GArray) moving = spans_new();
  FOR_EACH_OPERATION(operation, ledger->profile) {
    if (!operation->in_run)
      continue;
    diagnosis->commands += is_command(operation);
    add_overhead(operation, busy);
    /* Only its time shows that a map copies. */
    if (crosses_link(operation) && (is_mapping(operation) ? diagnosis->is_timed : operation->has_command))
      add_transfer(operation, diagnosis);
    /* A transfer of unknown size gets the benefit of the doubt. */
    if (is_bulk_transfer(operation) || (crosses_link(operation) && operation->bytes == 0))
      spans_add(moving, operation->begin, operation->end);
    else if ((crosses_link(operation) || is_mapping(operation)) && !operation->is_setup)
      busy[VERDICT_LATENCY] += (double)operation->exposed;
  }
  spans_settle(moving);
  busy[VERDICT_LINK] += (double)spans_common_length(ledger->run, moving);
  busy[VERDICT_KERNEL] = (double)spans_common_length(ledger->run, ledger->computing);
  busy[VERDICT_HOST] += (double)spans_common_length(ledger->run, ledger->host_work);

  double shorter = MIN(busy[VERDICT_LINK], busy[VERDICT_KERNEL]);
  diagnosis->overlap = diagnosis->is_timed && shorter > 0
                           ? MIN((double)spans_common_length(moving, ledger->computing) / shorter, 1)
                           : NAN;
  diagnosis->seconds = to_seconds((double)spans_length(ledger->run));
  diagnosis->devices = dup_device_names(ledger->profile);
  diagnosis->verdict = VERDICT_HOST;
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    diagnosis->busy_seconds[verdict] = diagnosis->is_timed ? to_seconds(busy[verdict]) : NAN;
    if (busy[verdict] > busy[diagnosis->verdict])
      diagnosis->verdict = verdict;
  }
}
