#include "cli/subject.h"
#include "cure/launch.h"
#include "support/arguments.h"
#include "support/error.h"

#define USAGE "riffle cure [OPTION...] -- PROGRAM [ARG...]"

static const Choices cure_table = CHOICES("cure", cure_choices);

typedef struct {
  char *only, *trace_path;
  gboolean is_quiet;
} CureOptions;

static void cure_options_clear(CureOptions *options) {
  g_free(options->only);
  g_free(options->trace_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CureOptions, cure_options_clear)

static char *dup_description(void) {
  GString *text = g_string_new("Cures:\n");
  for (CureId id = 0; id < CURE_COUNT; id++)
    g_string_append_printf(text, "  %-8s %s\n", cure_choices[id].name, cure_choices[id].summary);
  g_string_append(text, "\n" SUBJECT_EXIT_CODES);
  return g_string_free(text, FALSE);
}

static gboolean parse_options(Invocation *invocation, CureOptions *options, GError **error) {
  g_autofree char *names = choices_dup_names(&cure_table);
  g_autofree char *only_help = g_strconcat("Apply only these, with commas between: ", names, NULL);
  const GOptionEntry entries[] = {
      {"only", 0, 0, G_OPTION_ARG_STRING, &options->only, only_help, "CURE,..."},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->trace_path, "Record a cured run", "TRACE.json"},
      {"quiet", 0, 0, G_OPTION_ARG_NONE, &options->is_quiet, "No summary"},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARG...]");
  g_option_context_set_summary(context, "Runs an unmodified OpenCL program with its slow transfers cured, and says "
                                        "what each cure did.");
  g_autofree char *description = dup_description();
  g_option_context_set_description(context, description);
  g_option_context_add_main_entries(context, entries, NULL);
  /* Options after the program's name are the program's. */
  g_option_context_set_strict_posix(context, TRUE);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (!invocation->arguments[1])
    return fail(error, RIFFLE_ERROR_USAGE, "name the program to run: " USAGE);
  return TRUE;
}

static gboolean parse_cures(const char *list, guint *cures, GError **error) {
  *cures = list ? 0 : ALL_CURES;
  if (!list)
    return TRUE;
  /* An empty list has no words, and is refused as one empty name. */
  g_auto(GStrv) names = g_strsplit(*list ? list : " ", ",", -1);
  for (gsize i = 0; names[i]; i++) {
    const Choice *cure = choices_find(&cure_table, g_strstrip(names[i]), error);
    if (!cure) {
      g_prefix_error(error, "--only: ");
      return FALSE;
    }
    *cures |= 1U << (cure - cure_choices);
  }
  return TRUE;
}

static void say_totals(const CureTotals *totals, guint cures) {
  for (CureId id = 0; totals->processes > 0 && id < CURE_COUNT; id++) {
    g_autofree char *line = cure_totals_dup_line(totals, id);
    if (cures & 1U << id)
      command_say("riffle: %s: %s", cure_choices[id].name, line);
  }
}

static gboolean cure_program(Invocation *invocation, GError **error) {
  g_auto(CureOptions) options = {0};
  CureSpec spec = {0};
  if (!parse_options(invocation, &options, error) || !parse_cures(options.only, &spec.cures, error))
    return FALSE;
  const char *const *program = (const char *const *)invocation->arguments + 1;
  spec.run = subject_describe(program, options.is_quiet ? NULL : &invocation->progress);
  g_auto(TraceFile) file = {0};
  if (options.trace_path) {
    if (g_str_equal(options.trace_path, "-"))
      return fail(error, RIFFLE_ERROR_USAGE, "standard output is the program's; name a file for the trace");
    if (!outputs_check_distinct((const char *[]){options.trace_path, NULL}, program, error) ||
        !trace_file_open(&file, options.trace_path, FALSE, invocation->cancellable, error))
      return FALSE;
    trace_file_attach(&file, &spec.run);
  }
  invocation->has_files_to_save = TRUE;
  CureReport report;
  if (!cure_run(&spec, file.trace, &report, invocation->cancellable, error) || !trace_file_commit(&file, error))
    return FALSE;
  if (!options.is_quiet) {
    say_totals(&report.totals, spec.cures);
    subject_say_recorded(&report.recording, options.trace_path);
  }
  invocation->exit_code = report.exit_code;
  return TRUE;
}

gboolean command_cure(Invocation *invocation, GError **error) {
  return subject_run_command(cure_program, invocation, error);
}
