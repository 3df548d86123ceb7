#include "cli/subject.h"
#include "support/arguments.h"
#include "support/error.h"

static gboolean record(Invocation *invocation, CaptureSpec spec, const char *path, CaptureReport *report,
                       GError **error) {
  g_auto(TraceFile) file = {0};
  if (!trace_file_open(&file, path, FALSE, invocation->cancellable, error))
    return FALSE;
  trace_file_attach(&file, &spec);
  invocation->has_files_to_save = TRUE;
  if (!capture_run(&spec, file.trace, report, invocation->cancellable, error))
    return FALSE;
  return trace_file_commit(&file, error);
}

static gboolean trace_program(Invocation *invocation, GError **error) {
  g_autofree char *path = NULL;
  gboolean quiet = FALSE;
  gboolean contents = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Where to write the trace", "TRACE.json"},
      {"contents", 0, 0, G_OPTION_ARG_NONE, &contents, "Hash what transfers move, to find those that are needless"},
      {"quiet", 0, 0, G_OPTION_ARG_NONE, &quiet, "No summary"},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new("-o TRACE.json -- PROGRAM [ARG...]");
  g_option_context_set_summary(context,
                               "Records the OpenCL calls and commands of an unmodified program and its children.");
  g_option_context_set_description(context, SUBJECT_EXIT_CODES);
  g_option_context_add_main_entries(context, entries, NULL);
  /* Options after the program's name are the program's. */
  g_option_context_set_strict_posix(context, TRUE);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  const char *const *program = (const char *const *)invocation->arguments + 1;
  if (!path || !program[0])
    return fail(error, RIFFLE_ERROR_USAGE, "name %s: riffle trace -o TRACE.json -- PROGRAM [ARG...]",
                path ? "the program to record" : "a file for the trace");
  if (g_str_equal(path, "-"))
    return fail(error, RIFFLE_ERROR_USAGE, "standard output is the program's; name a file for the trace");
  if (!outputs_check_distinct((const char *[]){path, NULL}, program, error))
    return FALSE;

  CaptureSpec spec = subject_describe(program, quiet ? NULL : &invocation->progress);
  spec.hashes_contents = contents;
  CaptureReport report;
  if (!record(invocation, spec, path, &report, error))
    return FALSE;
  if (!quiet)
    subject_say_recorded(&report, path);
  invocation->exit_code = report.exit_code;
  return TRUE;
}

gboolean command_trace(Invocation *invocation, GError **error) {
  return subject_run_command(trace_program, invocation, error);
}
