#include "diagnose/no-verdict.h"

/* The end of a command may miss the trace if the program dies this soon after it. */
#define COLLECTION_TIME (100000 * NS_PER_MICROSECOND)
/* The two clocks are tied together no better than this. */
#define CLOCK_TOLERANCE (1000 * NS_PER_MICROSECOND)
/* Drivers that only pretend to profile count their four stamps up one by one. */
#define PRETENDED_TIME 2

/* What became of the program's reads, writes, copies and kernels. Maps and markers often have no stamps anyway. */
typedef struct {
  guint64 total, failed, untimed, unfinished;
  gint64 longest;          /* of those that have times */
  gint64 clock_error;      /* the most by which one lies outside what the host saw of it */
  gint64 unfinished_since; /* the first call whose command did not end */
} Outcomes;

/* The nearest later calls that waited, during a walk from the trace's end to its start. */
typedef struct {
  const Profile *profile;
  GHashTable *by_queue;   /* queue -> the Operation of a clFinish */
  GHashTable *by_command; /* id -> the Operation of a clWaitForEvents */
} LaterWaits;

static void note_wait(LaterWaits *waits, const Operation *wait) {
  guint count = 0;
  const Dependency *dependencies = profile_get_dependencies(waits->profile, wait, &count);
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

static Outcomes count_outcomes(const Profile *profile) {
  g_autoptr(GHashTable) by_queue = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) by_command = g_hash_table_new(NULL, NULL);
  LaterWaits waits = {profile, by_queue, by_command};
  Outcomes outcomes = {0};
  for (guint i = profile->operations->len; i-- > 0;) {
    const Operation *operation = profile_get_operation(profile, i);
    if (operation->activity == ACTIVITY_WAIT && !operation->failed)
      note_wait(&waits, operation);
    gint64 known_end = take_known_end(&waits, operation);
    gboolean is_work =
        is_host_transfer(operation) || operation->activity == ACTIVITY_COPY || operation->activity == ACTIVITY_KERNEL;
    if (is_work && (operation->in_run || !profile->is_own))
      count_outcome(&outcomes, operation, known_end);
  }
  return outcomes;
}

/* For how long the program lived on after the run, with commands that had not ended. */
static gint64 time_left_waiting(const Ledger *ledger, const Outcomes *outcomes) {
  if (outcomes->unfinished == 0 || ledger->run->len == 0)
    return 0;
  gint64 run_end = spans_get(ledger->run, ledger->run->len - 1)->end;
  return ledger->profile->facts.end - MAX(run_end, outcomes->unfinished_since);
}

static gboolean has_command(const Profile *profile) {
  FOR_EACH_OPERATION(operation, profile) {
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
  const Profile *profile = ledger->profile;
  /* A stretch without records looks like the host's work. Riffle's own searches are lost with their records. */
  if (!profile->is_own && 10 * profile->facts.lost_records > profile->operations->len)
    return g_strdup_printf("%s records were lost while the program ran", count_text(profile->facts.lost_records).text);

  Outcomes outcomes = count_outcomes(profile);
  guint64 timed = outcomes.total - outcomes.failed - outcomes.untimed - outcomes.unfinished;
  gint64 run_time = spans_length(ledger->run);
  if (2 * outcomes.failed > outcomes.total)
    return dup_share(outcomes.failed, &outcomes, "failed");
  if (timed > 0 && outcomes.longest <= PRETENDED_TIME)
    outcomes.untimed += timed;
  if (10 * outcomes.untimed > outcomes.total)
    return dup_share(outcomes.untimed, &outcomes,
                     profile->facts.from_cliloader ? "have no device times, which cliloader records with -cdt"
                                                   : "have no device times");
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
  return has_command(profile) ? NULL : g_strdup("no command ran");
}
