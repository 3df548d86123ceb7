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
    if (name && link_rate_load(name, NULL, &rate))
      table_set_link(table, i, rate.upload, rate.download);
  }
}

gboolean command_diagnose(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  g_autofree char *link_path = NULL;
  const GOptionEntry entries[] = {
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
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, NULL);
  terminal_end_progress();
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
