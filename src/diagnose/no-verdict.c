#include "diagnose/no-verdict.h"

/* The end of a command may miss the trace if the program dies this soon after it. */
#define COLLECTION_TIME (100000 * NS_PER_MICROSECOND)
/* The two clocks are tied together no better than this. */
#define CLOCK_TOLERANCE (1000 * NS_PER_MICROSECOND)
#define MOST_UNRECORDED_NAMES 4

/* What became of the program's reads, writes, copies and kernels. Maps and markers often have no stamps anyway. */
typedef struct {
  guint64 total, failed, untimed, unfinished;
  gint64 longest;          /* of those that have times */
  gint64 clock_error;      /* the most by which one lies outside what the host saw of it */
  gint64 unfinished_since; /* the first call whose command did not end */
} Outcomes;

/* The nearest later calls that waited, during a walk from the trace's end to its start. */
typedef struct {
  const OperationTable *table;
  GHashTable *by_queue;   /* queue -> the Operation of a clFinish */
  GHashTable *by_command; /* id -> the Operation of a clWaitForEvents */
} LaterWaits;

static void note_wait(LaterWaits *waits, const Operation *wait) {
  guint count = 0;
  const Dependency *dependencies = table_get_dependencies(waits->table, wait, &count);
  for (guint i = 0; i < count; i++)
    g_hash_table_insert(waits->by_command, GSIZE_TO_POINTER(dependencies[i].awaited), (gpointer)wait);
  if (count == 0 && wait->queue)
    g_hash_table_insert(waits->by_queue, GUINT_TO_POINTER(wait->queue), (gpointer)wait);
}

/* When the host knew that the command had ended, or G_MAXINT64. */
static gint64 take_known_end(LaterWaits *waits, const Operation *command) {
  gpointer found = NULL;
  g_hash_table_steal_extended(waits->by_command, GSIZE_TO_POINTER(command->id), NULL, &found);
  const Operation *wait = found;
  const Operation *finish = g_hash_table_lookup(waits->by_queue, GUINT_TO_POINTER(command->queue));
  gint64 known = command->blocking ? command->call_end : G_MAXINT64;
  if (wait)
    known = MIN(known, wait->call_end);
  if (finish && finish->call_begin >= command->call_end)
    known = MIN(known, finish->call_end);
  return known;
}

static void count_outcome(Outcomes *outcomes, const Operation *command, gint64 known_end) {
  outcomes->total++;
  if (command->failed) {
    outcomes->failed++;
  } else if (command->has_stamps) {
    outcomes->longest = MAX(outcomes->longest, command_time(command));
    outcomes->clock_error = MAX(outcomes->clock_error, command->call_begin - command->begin);
    if (known_end < command->end)
      outcomes->clock_error = MAX(outcomes->clock_error, command->end - known_end);
  } else if (command->has_command || !command->enqueued || known_end < G_MAXINT64) {
    outcomes->untimed++;
  } else {
    outcomes->unfinished++;
    outcomes->unfinished_since = command->call_begin;
  }
}

static Outcomes count_outcomes(const Ledger *ledger) {
  const OperationTable *table = ledger->table;
  gboolean counts_all = !table->is_own && !diagnosis_options_have_range(ledger->options);
  g_autoptr(GHashTable) by_queue = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) by_command = g_hash_table_new(NULL, NULL);
  LaterWaits waits = {table, by_queue, by_command};
  Outcomes outcomes = {0};
  for (guint i = table->operations->len; i-- > 0;) {
    const Operation *operation = table_get_operation(table, i);
    if (operation->activity == ACTIVITY_WAIT && !operation->failed)
      note_wait(&waits, operation);
    gint64 known_end = take_known_end(&waits, operation);
    gboolean is_work =
        is_host_transfer(operation) || operation->activity == ACTIVITY_COPY || operation->activity == ACTIVITY_KERNEL;
    if (is_work && (operation->in_run || counts_all))
      count_outcome(&outcomes, operation, known_end);
  }
  return outcomes;
}

/* For how long the program lived on after the run, with commands that had not ended. */
static gint64 time_left_waiting(const Ledger *ledger, const Outcomes *outcomes) {
  if (outcomes->unfinished == 0 || ledger->run->len == 0)
    return 0;
  gint64 run_end = spans_get(ledger->run, ledger->run->len - 1)->end;
  return ledger->table->facts.end - MAX(run_end, outcomes->unfinished_since);
}

static gboolean has_command(const OperationTable *table) {
  FOR_EACH_OPERATION(operation, table) {
    if (operation->in_run && is_command(operation) && !operation->failed)
      return TRUE;
  }
  return FALSE;
}

static char *dup_share(guint64 count, const Outcomes *outcomes, const char *predicate) {
  return g_strdup_printf("%s of %s transfers and kernels %s", count_text(count).text, count_text(outcomes->total).text,
                         predicate);
}

char *no_verdict_dup_cause(const Ledger *ledger) {
  const OperationTable *table = ledger->table;
  /* A stretch without records looks like the host's work. Riffle's own searches are lost with their records. */
  if (!table->is_own && 10 * table->facts.lost_records > table->operations->len)
    return g_strdup_printf("%s records were lost while the program ran", count_text(table->facts.lost_records).text);

  Outcomes outcomes = count_outcomes(ledger);
  guint64 timed = outcomes.total - outcomes.failed - outcomes.untimed - outcomes.unfinished;
  gint64 run_time = spans_length(ledger->run);
  if (2 * outcomes.failed > outcomes.total)
    return dup_share(outcomes.failed, &outcomes, "failed");
  if (timed > 0 && outcomes.longest <= PRETENDED_TIME)
    outcomes.untimed += timed;
  if (10 * outcomes.untimed > outcomes.total) {
    g_autofree char *what = g_strjoin(", ", "have no device times", table->facts.timing_advice, NULL);
    return dup_share(outcomes.untimed, &outcomes, what);
  }
  if (outcomes.unfinished > 0 && outcomes.unfinished >= timed)
    return dup_share(outcomes.unfinished, &outcomes, "had not ended when the trace did");
  gint64 waiting = time_left_waiting(ledger, &outcomes);
  if (waiting > MAX(run_time, COLLECTION_TIME)) {
    g_autofree char *predicate = g_strdup_printf("had not ended when the program did, %s after the rest",
                                                 duration_text(to_seconds((double)waiting)).text);
    return dup_share(outcomes.unfinished, &outcomes, predicate);
  }
  if (outcomes.clock_error > MAX(run_time / 10, CLOCK_TOLERANCE))
    return g_strdup_printf("the device's times contradict the host's clock by %s",
                           duration_text(to_seconds((double)outcomes.clock_error)).text);
  return has_command(table) ? NULL : g_strdup("no command ran");
}

/* By how many seconds the verdict's time leads the next. */
static double lead_of(const Diagnosis *diagnosis) {
  double next = 0;
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (verdict != diagnosis->verdict)
      next = MAX(next, diagnosis->busy_seconds[verdict]);
  }
  return diagnosis->busy_seconds[diagnosis->verdict] - next;
}

static gint64 time_worked_while_idle(const Ledger *ledger) {
  gint64 worked = 0;
  for (guint i = 0; i < ledger->gaps->len; i++) {
    const Gap *gap = gaps_get(ledger->gaps, i);
    worked += gap_idle_time_on_core(ledger->table, gap);
  }
  return worked;
}

/* The part of the verdict's time in which the device stood idle, and so may have waited for a thread without a core. */
static gint64 idle_part_of(const Ledger *ledger, Verdict verdict) {
  if (verdict == VERDICT_HOST)
    return spans_length(ledger->idle) - time_worked_while_idle(ledger);
  gint64 stalled = 0;
  FOR_EACH_OPERATION(operation, ledger->table) {
    if (verdict == VERDICT_LINK && is_bulk_transfer(operation) && !is_mapping(operation))
      stalled += operation->overhead;
  }
  return stalled;
}

/* Whether the link would win if these seconds, which `holder` has now, were transfers. */
static gboolean may_be_link_bound(const Diagnosis *diagnosis, Verdict holder, double seconds) {
  const double *busy = diagnosis->busy_seconds;
  double verdict_time = busy[diagnosis->verdict] - (diagnosis->verdict == holder ? seconds : 0);
  return diagnosis->verdict != VERDICT_LINK && seconds > 0 && busy[VERDICT_LINK] + seconds > verdict_time;
}

/* These count as copies within the device, but may have crossed the link. */
static double seconds_of_unknown_copies(const OperationTable *table) {
  gint64 time = 0;
  FOR_EACH_OPERATION(operation, table) {
    if (operation->in_run && operation->activity == ACTIVITY_COPY && operation->memory == MEMORY_UNKNOWN &&
        !crosses_link(operation))
      time += command_time(operation);
  }
  return to_seconds((double)time);
}

char *no_verdict_dup_doubt(const Ledger *ledger, const Diagnosis *diagnosis) {
  double unexplained = to_seconds((double)ledger->doubts.without_evidence);
  if (may_be_link_bound(diagnosis, VERDICT_HOST, unexplained))
    return g_strdup_printf("maps held the device up for %s that no event shows, and the trace cannot tell copying from "
                           "waiting for a core",
                           duration_text(unexplained).text);
  double copying = seconds_of_unknown_copies(ledger->table);
  if (may_be_link_bound(diagnosis, VERDICT_KERNEL, copying))
    return g_strdup_printf("copies ran for %s, and the trace does not say whether they crossed the link",
                           duration_text(copying).text);
  /* Riffle's own threads compete for the cores by design, and are sampled only around maps. */
  if (ledger->table->is_own)
    return NULL;
  gint64 waited = core_wait_within(ledger->table, ledger->idle);
  gint64 idle_part = idle_part_of(ledger, diagnosis->verdict);
  if (to_seconds((double)MIN(waited, idle_part)) > lead_of(diagnosis))
    return g_strdup_printf("the host was too busy, and threads waited for a core for up to %s of the run's %s",
                           duration_text(to_seconds((double)waited)).text, duration_text(diagnosis->seconds).text);
  return NULL;
}

char *no_verdict_dup_unrecorded(const OperationTable *table) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GString) names = g_string_new(NULL);
  FOR_EACH_OPERATION(operation, table) {
    gboolean is_fetch = operation->activity == ACTIVITY_SETUP && operation->label &&
                        g_str_equal(operation->name, UNRECORDED_FETCH_NAME);
    if (is_fetch && g_hash_table_add(seen, (gpointer)operation->label) &&
        g_hash_table_size(seen) <= MOST_UNRECORDED_NAMES)
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", operation->label);
  }
  guint count = g_hash_table_size(seen);
  if (count == 0)
    return NULL;
  if (count > MOST_UNRECORDED_NAMES)
    g_string_append_printf(names, " and %u more", count - MOST_UNRECORDED_NAMES);
  return g_strdup_printf("The program fetched %s, which Riffle does not record. If it enqueued such commands, their "
                         "time counts as the host's or as latency.",
                         names->str);
}
