#include "api/values.h"
#include "cli/command.h"
#include "cli/crash-hints.h"
#include "cli/diagnose.h"
#include "cli/terminal.h"
#include "diagnose/report.h"
#include "io/output.h"
#include "job/job.h"
#include "support/units.h"

#include <unistd.h>

/* Without --trace, the verdict rests on the last 9 MB of records: some 4,000 scans. */
#define SUMMARY_RECORDS ((guint64)1 << 16)

typedef struct {
  Shape shape;
  ResultsKind kind;
  RifflePlacementStats placement;
  RifflePassStats fastest;
  guint64 passes;
  gboolean has_recall;
  Recall recall;
} Summary;

typedef struct {
  Invocation *invocation;
  const RiffleOptions *options;
  Summary summary;
} Watcher;

static void on_warning(const char *text, gpointer data) {
  command_say("riffle: warning: %s", text);
}

static void on_opened(RiffleGallery *gallery, RiffleGallery *probes, ScoreType score_type, gpointer data) {
  Watcher *watcher = data;
  watcher->summary.shape = gallery_get_shape(gallery);
  watcher->invocation->has_files_to_save = watcher->options->trace != NULL;
}

static void on_query(const QueryOptions *query, const ResultsSpec *results, gpointer data) {
  ((Watcher *)data)->summary.kind = results->kind;
}

static void on_devices_opened(gpointer data) {
  crash_hints_claim_signals();
}

static gboolean end_progress(const RiffleBatch *batch, gpointer data, GError **error) {
  terminal_end_progress();
  return TRUE;
}

static void on_recall(Recall recall, gpointer data) {
  Watcher *watcher = data;
  watcher->summary.has_recall = TRUE;
  watcher->summary.recall = recall;
}

static void on_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data) {
  Watcher *watcher = data;
  const RiffleOptions *options = watcher->options;
  Summary *summary = &watcher->summary;
  summary->placement = *placement;
  if (summary->passes++ == 0 || pass->end - pass->begin < summary->fastest.end - summary->fastest.begin)
    summary->fastest = *pass;
  /* Giving up between two renames would leave new results beside old ones. */
  if (summary->passes >= options->place.passes && (options->output || options->scores || options->stats))
    watcher->invocation->has_files_to_save = TRUE;
}

static void say_transfer(const RifflePlacementStats *placement) {
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "Transfer %s", placement->transfer);
  if (placement->rest_transfer)
    g_string_append_printf(line, " for %s records and %s for the rest", count_text(placement->resident_records).text,
                           placement->rest_transfer);
  g_string_append_printf(line, ", %s chunk%s of up to %s", count_text(placement->chunks).text,
                         placement->chunks == 1 ? "" : "s", size_text(placement->chunk_bytes).text);
  if (placement->reason)
    g_string_append_printf(line, " (auto: %s)", placement->reason);
  command_say("%s", line->str);
}

static void say_summary(const Summary *summary) {
  const RifflePlacementStats *placement = &summary->placement;
  const RifflePassStats *pass = &summary->fastest;
  double seconds = (double)MAX(pass->end - pass->begin, 1) / NS_PER_SECOND;
  g_autofree char *shape = shape_dup_text(summary->shape);
  if (summary->kind == RESULTS_CLUSTERS)
    command_say("%s duplicates in clusters, among %s records of %s, by %s", count_text(pass->matches).text,
                count_text(placement->records).text, shape, placement->metric);
  else
    command_say("%s %smatch%s for %s probe%s in %s records of %s, by %s", count_text(pass->matches).text,
                summary->kind == RESULTS_GROUPS ? "group " : "", pass->matches == 1 ? "" : "es",
                count_text(pass->probes).text, pass->probes == 1 ? "" : "s", count_text(placement->records).text, shape,
                placement->metric);
  g_autofree char *recall = summary->has_recall ? recall_dup_text(summary->recall) : NULL;
  if (recall)
    command_say("Recall   %s", recall);
  if (placement->device_count > 1)
    command_say("Devices  %u: %s, %s kernel", placement->device_count, placement->device, placement->kernel);
  else
    command_say("Device   %s, %s kernel", placement->device, placement->kernel);
  say_transfer(placement);
  g_autofree char *best_of = g_strdup_printf(" (best of %s)", count_text(summary->passes).text);
  command_say("Search   %s%s: %s, %s, after %s of set-up", duration_text(seconds).text,
              summary->passes > 1 ? best_of : "", rate_text((double)pass->scanned_bytes / seconds, "B/s").text,
              rate_text((double)pass->probes * (double)placement->records / seconds, "pairs/s").text,
              duration_text(placement->setup_seconds).text);
}

static void say_diagnosis(Trace *trace) {
  g_autoptr(OperationTable) table = operation_table_new(trace);
  use_cached_links(table);
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, NULL);
  g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
  g_autofree char *part = g_strdup_printf(" (judged on the last %s)", duration_text(diagnosis->seconds).text);
  command_say("Verdict  %s%s", verdict, diagnosis->facts.dropped_records ? part : "");
  if (diagnosis->findings->len == 0)
    return;
  const Finding *finding = diagnosis_get_finding(diagnosis, 0);
  g_autofree char *headline = diagnosis_dup_headline(diagnosis, finding);
  command_say("Finding  %s %s", headline, finding->remedy);
}

static char *dup_tables_help(void) {
  GString *help = g_string_new("Sizes take 4096, 64K, 64MiB (binary) or 64MB (decimal).\n");
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (!option->choices || option->group == OPTIONS_READING)
      continue;
    g_string_append_printf(help, "\n--%s:\n", option->choice.name);
    for (gsize j = 0; j < option->choices->count; j++) {
      const Choice *row = choices_get(option->choices, j);
      g_string_append_printf(help, "  %-16s%s\n", row->name, row->summary);
    }
  }
  return g_string_free(help, FALSE);
}

gboolean command_match(Invocation *invocation, GError **error) {
  g_autoptr(JobSpec) spec = job_spec_new();
  g_autoptr(GOptionContext) context = g_option_context_new("GALLERY PROBES");
  g_autofree char *tables = dup_tables_help();
  g_option_context_set_summary(context, "Finds each probe's best matches in a gallery, exactly.\n"
                                        "Several gallery files count as one, with --probes or --self.");
  g_option_context_set_description(context, tables);
  if (!job_spec_parse(spec, context, &invocation->arguments, error))
    return FALSE;

  gboolean is_member = invocation->ranks && invocation->ranks->rank > 0;
  gboolean quiet = spec->options->quiet || is_member;
  const char *output = spec->options->output;
  gboolean shares_terminal = (!output || output_path_is_standard(output)) && isatty(STDOUT_FILENO);
  Watcher watcher = {.invocation = invocation, .options = spec->options};
  invocation->is_quiet = quiet;
  g_autoptr(Trace) trace = quiet ? NULL : trace_new(spec->options->trace ? TRACE_DEFAULT_CAPACITY : SUMMARY_RECORDS);
  JobHooks hooks = {.trace = trace,
                    .progress = &invocation->progress,
                    .prints_results = TRUE,
                    .ranks = invocation->ranks,
                    .data = &watcher,
                    .on_opened = on_opened,
                    .on_query = on_query,
                    .on_devices_opened = on_devices_opened,
                    .on_warning = is_member ? NULL : on_warning,
                    .on_results = shares_terminal ? end_progress : NULL,
                    .on_recall = on_recall,
                    .on_pass = on_pass};
  g_autoptr(Job) job = job_new();
  if (!job_run(job, spec, &hooks, invocation->cancellable, error))
    return FALSE;
  if (quiet)
    return TRUE;
  say_summary(&watcher.summary);
  say_diagnosis(trace);
  return TRUE;
}
