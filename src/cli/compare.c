#include "cli/command.h"
#include "cli/diagnose.h"
#include "cli/terminal.h"
#include "compare/run-comparison.h"
#include "io/output.h"
#include "io/source.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/units.h"

#include <math.h>

#define EXIT_GATE_FAILED 3

static StoredRun *load(Invocation *invocation, const char *path, GError **error) {
  return stored_run_load(path, use_cached_links, &invocation->progress, invocation->cancellable, error);
}

static gboolean print(const RunComparison *comparison, gboolean json, GError **error) {
  terminal_end_progress();
  g_autoptr(Output) output = output_open_report(error);
  if (!output)
    return FALSE;
  if (json)
    run_comparison_print_json(comparison, output_get_stream(output));
  else
    run_comparison_print(comparison, output_get_stream(output));
  return output_commit(output, error);
}

static gboolean compare(Invocation *invocation, double limit, gboolean json, GError **error) {
  g_autoptr(StoredRun) before = load(invocation, invocation->arguments[1], error);
  g_autoptr(StoredRun) after = before ? load(invocation, invocation->arguments[2], error) : NULL;
  g_autoptr(RunComparison) comparison = after ? run_comparison_new(before, after, limit, error) : NULL;
  if (!comparison || !print(comparison, json, error))
    return FALSE;
  if (comparison->gate == GATE_UNJUDGED)
    return fail(error, RIFFLE_ERROR_INPUT, "--fail-over needs a whole run to compare with, but %s", comparison->cause);
  if (comparison->gate == GATE_FAILED)
    invocation->exit_code = EXIT_GATE_FAILED;
  return TRUE;
}

gboolean command_compare(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  g_autofree char *fail_over = NULL;
  const GOptionEntry entries[] = {
      {"fail-over", 0, 0, G_OPTION_ARG_STRING, &fail_over,
       "Exit with 3 if AFTER is slower by more than this beyond the noise, or did not finish", "PERCENT"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
      {NULL},
  };
  g_autoptr(GOptionContext) context = g_option_context_new("BEFORE AFTER");
  g_option_context_set_summary(context, "Says how a run's time has changed, by kernel, transfer and finding.\n"
                                        "Reads two traces, or two files of 'riffle match --stats'.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (g_strv_length(invocation->arguments) != 3)
    return fail(error, RIFFLE_ERROR_USAGE, "name two traces, or two files of stats: riffle compare BEFORE AFTER");
  double limit = NAN;
  if (fail_over && !parse_percent(fail_over, &limit, error)) {
    g_prefix_error(error, "--fail-over: ");
    return FALSE;
  }
  const char *inputs[] = {invocation->arguments[1], invocation->arguments[2], NULL};
  if (!sources_check_distinct(inputs, error) || !outputs_check_distinct((const char *[]){"-", NULL}, inputs, error))
    return FALSE;
  return compare(invocation, limit, json, error);
}
