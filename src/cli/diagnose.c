#include "cli/diagnose.h"

#include "bench/stored.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "device/link-rate.h"
#include "diagnose/report.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/error.h"

void use_cached_links(OperationTable *table) {
  for (guint i = 0; i < table_get_device_count(table); i++) {
    const char *name = table_get_device_name(table, i);
    LinkRate rate;
    if (name && !table_has_link(table, i) && link_rate_load(name, NULL, &rate))
      table_set_link(table, i, rate.upload, rate.download);
  }
}

/* The options as they were typed; NULL where they were not. */
typedef struct {
  char *from, *to, *min_loss;
} Typed;

static void typed_clear(Typed *typed) {
  g_free(typed->from);
  g_free(typed->to);
  g_free(typed->min_loss);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static gboolean blame_option(const char *name, GError **error) {
  g_prefix_error(error, "%s: ", name);
  return FALSE;
}

static gboolean parse_options(const Typed *typed, DiagnosisOptions *options, GError **error) {
  if (typed->from && !parse_duration(typed->from, &options->from, error))
    return blame_option("--from", error);
  if (typed->to && !parse_duration(typed->to, &options->to, error))
    return blame_option("--to", error);
  if (typed->min_loss && !parse_percent(typed->min_loss, &options->min_share_lost, error))
    return blame_option("--min-loss", error);
  if (options->min_share_lost > 1)
    return fail(error, RIFFLE_ERROR_USAGE, "--min-loss: %s is over 100, and no fault costs more than the whole run",
                typed->min_loss);
  if (options->from > options->to)
    return fail(error, RIFFLE_ERROR_USAGE, "the range is reversed: --from %s is later than --to %s", typed->from,
                typed->to);
  if (options->from == options->to)
    return fail(error, RIFFLE_ERROR_USAGE, "the range is empty: --from and --to are both %s", typed->from);
  return TRUE;
}

static gboolean check_range(const Diagnosis *diagnosis, GError **error) {
  const DiagnosisOptions *options = &diagnosis->options;
  Span trace = diagnosis->profile.trace;
  if (options->from < trace.end && options->to > trace.begin)
    return TRUE;
  return fail(error, RIFFLE_ERROR_USAGE, "the range is empty: the trace only reaches from %s to %s",
              duration_text((double)trace.begin / NS_PER_SECOND).text,
              duration_text((double)trace.end / NS_PER_SECOND).text);
}

gboolean command_diagnose(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  g_autofree char *link_path = NULL;
  g_auto(Typed) typed = {0};
  const GOptionEntry entries[] = {
      {"from", 0, 0, G_OPTION_ARG_STRING, &typed.from, "Judge only from this time of the trace, such as 250ms or 1.5s",
       "TIME"},
      {"to", 0, 0, G_OPTION_ARG_STRING, &typed.to, "Judge only up to this time", "TIME"},
      {"min-loss", 0, 0, G_OPTION_ARG_STRING, &typed.min_loss,
       "List the findings that cost at least this much of the run (default: 5)", "PERCENT"},
      {"link", 0, 0, G_OPTION_ARG_FILENAME, &link_path,
       "Judge rates against this output of 'riffle bench link --json' (default: the device's cached rate)",
       "BENCH.json"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
      {NULL},
  };
  g_autoptr(GOptionContext) context = g_option_context_new("TRACE.json");
  g_option_context_set_summary(context, "Says what limits a run, what each fault costs, and what to change.\n"
                                        "Reads the traces of 'riffle match --trace', 'riffle trace' and cliloader.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (g_strv_length(invocation->arguments) != 2)
    return fail(error, RIFFLE_ERROR_USAGE, "name one trace: riffle diagnose TRACE.json");
  DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
  if (!parse_options(&typed, &options, error))
    return FALSE;

  const char *inputs[] = {invocation->arguments[1], link_path, NULL};
  if (!outputs_check_distinct((const char *[]){"-", NULL}, inputs, error))
    return FALSE;

  LinkRate link = {0};
  if (link_path && !bench_load_link_rate(link_path, &link, error))
    return FALSE;
  g_autoptr(OperationTable) table =
      operation_table_read(invocation->arguments[1], &invocation->progress, invocation->cancellable, error);
  if (!table)
    return FALSE;
  use_cached_links(table);
  for (guint i = 0; link_path && i < table_get_device_count(table); i++)
    table_set_link(table, i, link.upload, link.download);
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, &options);
  terminal_end_progress();
  if (!check_range(diagnosis, error))
    return FALSE;
  if (diagnosis->facts.was_cut)
    command_say("riffle: warning: the trace is cut off; if it ends in the middle of an event, that is left out");
  g_autoptr(Output) output = output_open_report(error);
  if (!output)
    return FALSE;
  if (json)
    diagnosis_print_json(diagnosis, output_get_stream(output));
  else
    diagnosis_print(diagnosis, output_get_stream(output));
  return output_commit(output, error);
}
