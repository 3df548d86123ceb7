/* Takes from a trace its passes, its parts, and whether its run was whole. */
#include "compare/stored-run.h"

#include "diagnose/ledger.h"

/* With fewer launches of one kernel, a program is not taken to have a loop. */
#define FEWEST_TURNS 5

static void add_seconds(GArray *times, const GArray *run, gint64 begin, gint64 end) {
  double seconds = to_seconds((double)spans_length_between(run, begin, end));
  g_array_append_val(times, seconds);
}

static void find_passes(StoredRun *run, const Ledger *ledger) {
  const GArray *searches = ledger->table->searches;
  for (guint i = 0; i < searches->len; i++)
    add_seconds(run->passes, ledger->run, spans_get(searches, i)->begin, spans_get(searches, i)->end);
  if (searches->len == 0)
    add_seconds(run->passes, ledger->run, G_MININT64, G_MAXINT64);
}

static const char *find_loop_kernel(const GArray *kernels) {
  for (guint i = 0; i < kernels->len; i++) {
    if (g_array_index(kernels, ProfileEntry, i).timed_count >= FEWEST_TURNS)
      return g_array_index(kernels, ProfileEntry, i).name;
  }
  return NULL;
}

/* A turn lasts from one end of the loop's costliest kernel to the next. What comes before the loop belongs to its first
 * turn, and what follows to its last. */
static void find_turns(GArray *turns, const Ledger *ledger, const char *kernel) {
  g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(gint64));
  gint64 latest = G_MININT64;
  for (guint i = 0; i < ledger->commands->len; i++) {
    const Operation *command = ledger->commands->pdata[i];
    if (command->activity == ACTIVITY_KERNEL && command->in_run && g_strcmp0(command->label, kernel) == 0) {
      latest = MAX(latest, command->end);
      g_array_append_val(ends, latest);
    }
  }
  if (ends->len < FEWEST_TURNS)
    return;
  /* A loop that fills under half of the run cannot speak for its spread. */
  if (2 * spans_length_between(ledger->run, g_array_index(ends, gint64, 0), latest) < spans_length(ledger->run))
    return;
  g_array_index(ends, gint64, ends->len - 1) = G_MAXINT64;
  for (guint i = 0; i < ends->len; i++)
    add_seconds(turns, ledger->run, i == 0 ? G_MININT64 : g_array_index(ends, gint64, i - 1),
                g_array_index(ends, gint64, i));
}

GArray *table_dup_turns(OperationTable *table, const Diagnosis *diagnosis) {
  GArray *turns = g_array_new(FALSE, FALSE, sizeof(double));
  const char *kernel = diagnosis->is_own ? NULL : find_loop_kernel(diagnosis->profile.kernels);
  g_autoptr(Ledger) ledger = kernel ? ledger_new(table, &diagnosis->options) : NULL;
  if (ledger)
    find_turns(turns, ledger, kernel);
  return turns;
}

static void add_part(StoredRun *run, PartKind kind, const char *name, RunPart whole) {
  double passes = run->passes->len;
  RunPart part = {.name = g_intern_string(name),
                  .count = whole.count / passes,
                  .bytes = whole.bytes / passes,
                  .seconds = whole.seconds / passes};
  g_array_append_val(run->parts[kind], part);
}

static void add_kernels(StoredRun *run, const Diagnosis *diagnosis) {
  for (guint i = 0; i < diagnosis->profile.kernels->len; i++) {
    const ProfileEntry *kernel = &g_array_index(diagnosis->profile.kernels, ProfileEntry, i);
    add_part(run, PART_KERNEL, kernel->name,
             (RunPart){.count = (double)kernel->count,
                       .bytes = diagnosis->is_own ? (double)kernel->bytes : NAN,
                       .seconds = kernel->timed_count ? kernel->seconds : NAN});
  }
}

/* Riffle's engine paces its scans by the clock, so their bytes say how much it did, and their number does not. */
static void add_amount_of_work(StoredRun *run, const Diagnosis *diagnosis) {
  guint64 launches = 0, bytes = 0;
  for (guint i = 0; i < diagnosis->profile.kernels->len; i++) {
    launches += g_array_index(diagnosis->profile.kernels, ProfileEntry, i).count;
    bytes += g_array_index(diagnosis->profile.kernels, ProfileEntry, i).bytes;
  }
  if (!diagnosis->is_own) {
    stored_run_add_fact(run, "kernel launches", count_text(launches).text, TRUE);
    return;
  }
  RunFact scanned = {.name = g_intern_string("scanned in a pass"),
                     .value = g_intern_string(size_text(bytes / run->passes->len).text),
                     .is_work = TRUE,
                     .amount = (double)bytes / run->passes->len};
  g_array_append_val(run->facts, scanned);
}

static void add_calls(StoredRun *run, const Diagnosis *diagnosis) {
  for (guint i = 0; i < diagnosis->profile.calls->len; i++) {
    const ProfileEntry *call = &g_array_index(diagnosis->profile.calls, ProfileEntry, i);
    add_part(run, PART_CALL, call->name,
             (RunPart){.count = (double)call->count, .bytes = NAN, .seconds = call->seconds});
  }
}

static void add_transfers(StoredRun *run, const Diagnosis *diagnosis) {
  for (Traffic traffic = TRAFFIC_UPLOAD; traffic <= TRAFFIC_DOWNLOAD; traffic++) {
    for (Memory memory = 0; memory < MEMORY_COUNT; memory++) {
      const TransferTotal *total = &diagnosis->transfers[traffic][memory];
      if (total->count == 0)
        continue;
      g_autofree char *name = g_strdup_printf("%s, %s", traffic_name(traffic), memory_name(memory));
      add_part(run, PART_TRANSFER, name,
               (RunPart){.count = (double)total->count,
                         .bytes = (double)total->bytes,
                         .seconds = diagnosis->is_timed ? total->seconds : NAN});
    }
  }
}

static void add_findings(StoredRun *run, const Diagnosis *diagnosis) {
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const Finding *finding = diagnosis_get_finding(diagnosis, i);
    add_part(run, PART_FINDING, finding->rule,
             (RunPart){.count = finding->events->len,
                       .bytes = finding->bytes_wasted ? (double)finding->bytes_wasted : NAN,
                       .seconds = finding->is_incorrect || finding->bytes_wasted ? NAN : finding->seconds_lost});
  }
}

/* Programs ask for memory and for features to see whether they get them, so only the failure of work counts. */
static guint64 count_failed_work(const OperationTable *table) {
  guint64 count = 0;
  FOR_EACH_OPERATION(operation, table) {
    gboolean is_work = is_command(operation) || is_host_transfer(operation) || operation->activity == ACTIVITY_COPY ||
                       operation->activity == ACTIVITY_KERNEL || operation->activity == ACTIVITY_BUILD ||
                       operation->activity == ACTIVITY_WAIT;
    count += is_work && operation->failed;
  }
  return count;
}

static gboolean has_finding(const Diagnosis *diagnosis, const char *rule) {
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    if (g_str_equal(diagnosis_get_finding(diagnosis, i)->rule, rule))
      return TRUE;
  }
  return FALSE;
}

static char *dup_flaw(const OperationTable *table, const Diagnosis *diagnosis) {
  const TraceFacts *facts = &diagnosis->facts;
  if (facts->was_stopped)
    return g_strdup("was stopped before its program had ended");
  if (facts->signal)
    return g_strdup_printf("died of signal %d (%s)", facts->signal, g_strsignal(facts->signal));
  if (facts->was_cut || facts->lacks_end)
    return g_strdup("is cut off");
  if (diagnosis->is_own && (table->searches->len == 0 || (table->has_unfinished_search && table->searches->len == 1)))
    return g_strdup("did not finish its search");
  if (diagnosis->commands == 0 || diagnosis->seconds <= 0)
    return g_strdup("ran no command");
  if (has_finding(diagnosis, "unfinished-work"))
    return g_strdup("ended with work unfinished");
  /* The passes that a long run of Riffle's engine has kept are whole. */
  if (facts->dropped_records && table->searches->len < 2)
    return g_strdup_printf("lacks %s of its records", count_text(facts->dropped_records).text);
  return NULL;
}

void stored_run_read_table(StoredRun *run, OperationTable *table) {
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, NULL);
  g_autoptr(Ledger) ledger = ledger_new(table, &diagnosis->options);
  run->kind = diagnosis->is_own ? STORED_RUN_SEARCHES : STORED_RUN_PROGRAM;
  run->flaw = dup_flaw(table, diagnosis);
  run->doubt = g_strdup(diagnosis->no_verdict);
  /* A program that tries work-group sizes or build options until one fits has lost no work. */
  gboolean only_probes = !diagnosis->is_own && !has_finding(diagnosis, "failed-call") &&
                         !has_finding(diagnosis, "device-memory-exhausted");
  run->failed_calls = only_probes ? 0 : count_failed_work(table);
  run->exit_code = diagnosis->facts.exit_code;
  stored_run_add_fact(run, "program", diagnosis->facts.program, TRUE);
  stored_run_add_fact(run, "devices", diagnosis->devices, TRUE);
  if (diagnosis->facts.program)
    stored_run_add_fact(run, "--contents", diagnosis->facts.has_contents ? "on" : "off", TRUE);
  find_passes(run, ledger);
  const char *loop_kernel = diagnosis->is_own ? NULL : find_loop_kernel(diagnosis->profile.kernels);
  if (loop_kernel)
    find_turns(run->turns, ledger, loop_kernel);
  add_amount_of_work(run, diagnosis);
  add_kernels(run, diagnosis);
  add_transfers(run, diagnosis);
  add_findings(run, diagnosis);
  /* The calls of Riffle's own runs include their set-up, which no pass has. */
  if (!diagnosis->is_own)
    add_calls(run, diagnosis);
}
