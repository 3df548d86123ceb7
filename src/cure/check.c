#include "cure/check.h"

#include "support/error.h"

static const LayerFile digest_layer_file = {.file = "libriffle-digest.so", .source_folder = "src/cure/digest"};

typedef enum {
  RUN_PLAIN,
  RUN_CURED,
  RUN_MARKED, /* plain, but every new buffer is filled with a mark. It is not timed */
} RunKind;

typedef struct {
  char name[32]; /* as in "cured run 2" */
  int exit_code;
  double seconds;
  DigestList *digests;
  CureTotals totals;
} CheckedRun;

static void checked_run_clear(CheckedRun *run) {
  g_clear_pointer(&run->digests, digest_list_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckedRun, checked_run_clear)

typedef struct {
  const CheckSpec *spec;
  CheckReport *report;
  GCancellable *cancellable;
  guint done, total; /* runs */
  CheckedRun first;  /* the first plain run, to which every other is compared */
  char *plain_difference, *cured_difference;
} Check;

static void check_clear(Check *check) {
  checked_run_clear(&check->first);
  g_free(check->plain_difference);
  g_free(check->cured_difference);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* Both kinds of run have the same loader, and the digest layer on top, so that only the cures set them apart. */
static gboolean add_layers(const Check *check, LayeredRun *run, RunKind kind, const char *digests, GError **error) {
  environment_remove_layer(&run->environment, &cure_layer_file);
  if (kind == RUN_CURED && !cure_add_layer(run, check->spec->program.cures, error))
    return FALSE;
  environment_set(&run->environment, DIGEST_MARK_VARIABLE, kind == RUN_MARKED ? "1" : NULL);
  environment_set(&run->environment, DIGEST_FILE_VARIABLE, digests);
  return environment_add_layer(&run->environment, &digest_layer_file, error);
}

static gboolean run_once(Check *check, RunKind kind, CheckedRun *result, GError **error) {
  gboolean is_cured = kind == RUN_CURED;
  const CheckSpec *spec = check->spec;
  g_auto(LayeredRun) run = {0};
  if (!layered_run_prepare(&run, &spec->program.run, error))
    return FALSE;
  g_autofree char *digests = g_build_filename(run.scratch.path, "digests", NULL);
  if (!add_layers(check, &run, kind, digests, error) || !digest_list_make_file(digests, error))
    return FALSE;
  if (g_cancellable_set_error_if_cancelled(check->cancellable, error))
    return FALSE;
  if (spec->on_run)
    spec->on_run(check->done, check->total, is_cured, spec->program.run.data);
  if (!cure_run_to_end(&run, check->cancellable, error))
    return FALSE;
  if (program_was_stopped(run.program)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the check was interrupted");
    return FALSE;
  }
  result->digests = digest_list_load(digests, error);
  if (!result->digests)
    return FALSE;
  const DigestTotals *totals = digest_list_get_totals(result->digests);
  g_snprintf(result->name, sizeof result->name, "%s run %u", is_cured ? "cured" : "plain", check->done / 2 + 1);
  result->exit_code = program_get_exit_code(run.program);
  result->seconds = MAX(program_get_seconds(run.program) - totals->hashing_seconds, 0);
  result->totals = cure_read_totals(&run);
  if (check->done == 0 && totals->processes == 0)
    layered_run_explain_silence(&run, "nothing can be cured or compared");
  check->done++;
  return TRUE;
}

static char *dup_difference(const CheckedRun *first, const CheckedRun *other) {
  if (first->exit_code != other->exit_code)
    return g_strdup_printf("the exit code was %d in %s, but %d in %s", other->exit_code, other->name, first->exit_code,
                           first->name);
  return digest_list_dup_difference(first->digests, first->name, other->digests, other->name);
}

/* The report claims only as much as was compared in every run. */
static void note_coverage(CheckReport *report, const CheckedRun *run, gboolean is_first) {
  const DigestTotals *totals = digest_list_get_totals(run->digests);
  DigestTotals *least = &report->coverage;
  if (is_first)
    *least = *totals;
  least->processes = MAX(least->processes, totals->processes);
  least->compared_transfers = MIN(least->compared_transfers, totals->compared_transfers);
  least->compared_bytes = MIN(least->compared_bytes, totals->compared_bytes);
  least->unknown_transfers = MAX(least->unknown_transfers, totals->unknown_transfers);
  least->unknown_bytes = MAX(least->unknown_bytes, totals->unknown_bytes);
  least->lost_transfers = MAX(least->lost_transfers, totals->lost_transfers);
  least->unseen |= totals->unseen;
}

static void note_time(Check *check, GArray *times, const CheckedRun *run) {
  g_array_append_val(times, run->seconds);
  check->report->hashing_seconds += digest_list_get_totals(run->digests)->hashing_seconds / check->total;
}

static gboolean run_first(Check *check, GError **error) {
  if (!run_once(check, RUN_PLAIN, &check->first, error))
    return FALSE;
  CheckReport *report = check->report;
  note_time(check, report->plain_seconds, &check->first);
  note_coverage(report, &check->first, TRUE);
  report->exit_code = check->first.exit_code;
  return TRUE;
}

static gboolean run_and_compare(Check *check, RunKind kind, GError **error) {
  CheckReport *report = check->report;
  g_auto(CheckedRun) run = {0};
  if (!run_once(check, kind, &run, error))
    return FALSE;
  note_coverage(report, &run, FALSE);
  g_autofree char *difference = dup_difference(&check->first, &run);
  if (kind == RUN_CURED) {
    note_time(check, report->cured_seconds, &run);
    report->totals = run.totals;
    report->differing_cured_runs += difference != NULL;
  } else if (kind == RUN_PLAIN) {
    note_time(check, report->plain_seconds, &run);
  } else {
    report->varies_when_marked = difference != NULL;
  }
  char **first_difference = kind == RUN_CURED ? &check->cured_difference : &check->plain_difference;
  if (!*first_difference)
    *first_difference = g_steal_pointer(&difference);
  return TRUE;
}

static void conclude(const Check *check) {
  CheckReport *report = check->report;
  const char *difference = check->plain_difference ? check->plain_difference : check->cured_difference;
  if (check->plain_difference)
    report->outcome = CHECK_VARIES;
  else if (check->cured_difference)
    report->outcome = CHECK_CHANGED;
  else
    report->outcome = report->coverage.processes > 0 ? CHECK_SAME : CHECK_NO_OPENCL;
  if (difference)
    report->difference = g_strdup_printf("%c%s.", g_ascii_toupper(*difference), difference + 1);
}

gboolean cure_check(const CheckSpec *spec, CheckReport *report, GCancellable *cancellable, GError **error) {
  *report = (CheckReport){.plain_seconds = g_array_new(FALSE, FALSE, sizeof(double)),
                          .cured_seconds = g_array_new(FALSE, FALSE, sizeof(double))};
  if (spec->repeats == 0)
    return fail(error, RIFFLE_ERROR_USAGE, "a check needs at least one run each way");
  g_auto(Check) check = {.spec = spec, .report = report, .cancellable = cancellable, .total = 2 * spec->repeats};
  if (!layer_file_check(&cure_layer_file, error) || !cure_check_settings(&spec->program, error) ||
      !run_first(&check, error))
    return FALSE;
  while (check.done < check.total) {
    if (!run_and_compare(&check, check.done % 2 == 1 ? RUN_CURED : RUN_PLAIN, error))
      return FALSE;
  }
  /* A program that reads memory which it never wrote may find the same leftovers in every plain run, and others under
   * the cures. This run shows that, and gives any other variation one more chance to show. */
  if (check.cured_difference && !check.plain_difference) {
    check.total++;
    if (!run_and_compare(&check, RUN_MARKED, error))
      return FALSE;
  }
  conclude(&check);
  return TRUE;
}

void check_report_clear(CheckReport *report) {
  g_clear_pointer(&report->plain_seconds, g_array_unref);
  g_clear_pointer(&report->cured_seconds, g_array_unref);
  g_clear_pointer(&report->difference, g_free);
}
