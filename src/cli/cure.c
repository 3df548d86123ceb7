#include "cli/subject.h"
#include "cure/report.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/units.h"

#include <sys/stat.h>
#include <unistd.h>

#define USAGE "riffle cure [OPTION...] -- PROGRAM [ARG...]"
#define DEFAULT_REPEATS 3
#define MAX_REPEATS 1000
#define EXIT_RESULTS_DIFFER 3
/* Of a run's time. */
#define NOTABLE_HASHING_SHARE 0.05

static const Choices cure_table = CHOICES("cure", cure_choices);

typedef struct {
  GStrv only;
  char *repeat;
  char *trace_path, *report_path;
  gboolean checks, is_quiet;
} CureOptions;

static void cure_options_clear(CureOptions *options) {
  g_strfreev(options->only);
  g_free(options->repeat);
  g_free(options->trace_path);
  g_free(options->report_path);
}

static char *dup_description(void) {
  GString *text = g_string_new("Cures:\n");
  for (CureId id = 0; id < CURE_COUNT; id++)
    g_string_append_printf(text, "  %-8s %s\n", cure_choices[id].name, cure_choices[id].summary);
  g_string_append(text, "\n" SUBJECT_EXIT_CODES "With --check, exits with 3 if the results differ.\n");
  return g_string_free(text, FALSE);
}

static gboolean parse_options(Invocation *invocation, CureOptions *options, GError **error) {
  g_autofree char *names = choices_dup_names(&cure_table);
  g_autofree char *only_help = g_strconcat("Apply only these, with commas between: ", names, NULL);
  const GOptionEntry entries[] = {
      {"only", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->only, only_help, "CURE,..."},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->trace_path, "Record a cured run", "TRACE.json"},
      {"check", 0, 0, G_OPTION_ARG_NONE, &options->checks,
       "Run it with and without the cures, and compare results and times"},
      {"repeat", 0, 0, G_OPTION_ARG_STRING, &options->repeat,
       "Runs each way, for --check (default " G_STRINGIFY(DEFAULT_REPEATS) ")", "N"},
      {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report_path, "Save the figures as JSON", "FILE.json"},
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

static gboolean parse_cures(GStrv lists, guint *cures, GError **error) {
  *cures = lists ? 0 : ALL_CURES;
  if (!lists)
    return TRUE;
  g_autofree char *list = g_strjoinv(",", lists);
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

static gboolean parse_repeats(const CureOptions *options, guint *repeats, GError **error) {
  guint64 count = DEFAULT_REPEATS;
  if (options->repeat && !options->checks)
    return fail(error, RIFFLE_ERROR_USAGE, "--repeat counts the runs of a check; add --check");
  if (options->repeat && !parse_count(options->repeat, 1, MAX_REPEATS, &count, error)) {
    g_prefix_error(error, "--repeat: ");
    return FALSE;
  }
  *repeats = count;
  return TRUE;
}

/* One use of the command. */
typedef struct {
  Invocation *invocation;
  CureOptions options;
  CheckSpec spec;
  TraceFile trace_file;
  Output *report; /* or NULL */
} Curing;

static void curing_clear(Curing *curing) {
  trace_file_clear(&curing->trace_file);
  g_clear_pointer(&curing->report, output_free);
  cure_options_clear(&curing->options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curing, curing_clear)

static gboolean open_outputs(Curing *curing, GError **error) {
  const CureOptions *options = &curing->options;
  const char *paths[3] = {NULL};
  gsize count = 0;
  if (options->trace_path)
    paths[count++] = options->trace_path;
  if (options->report_path)
    paths[count++] = options->report_path;
  if (g_strv_contains(paths, "-"))
    return fail(error, RIFFLE_ERROR_USAGE, "standard output is the program's; name a file for the %s",
                g_strcmp0(options->trace_path, "-") == 0 ? "trace" : "report");
  if (!outputs_check_distinct(paths, curing->spec.program.run.arguments, error))
    return FALSE;
  if (options->report_path) {
    curing->report = output_open(options->report_path, error);
    if (!curing->report)
      return FALSE;
  }
  if (!options->trace_path)
    return TRUE;
  return trace_file_open(&curing->trace_file, options->trace_path, options->checks, curing->invocation->cancellable,
                         error);
}

static void say_totals(const CureTotals *totals, guint cures) {
  for (CureId id = 0; totals->processes > 0 && id < CURE_COUNT; id++) {
    g_autofree char *line = cure_totals_dup_line(totals, id);
    if (cures & 1U << id)
      command_say("riffle: %s: %s", cure_choices[id].name, line);
  }
}

/* Records the run, if a trace is wanted. */
static gboolean run_cured(Curing *curing, CureReport *report, GError **error) {
  CureSpec spec = curing->spec.program;
  TraceFile *file = &curing->trace_file;
  if (file->trace)
    trace_file_attach(file, &spec.run);
  if (!cure_run(&spec, file->trace, report, curing->invocation->cancellable, error))
    return FALSE;
  return trace_file_commit(file, error);
}

static gboolean cure_once(Curing *curing, GError **error) {
  guint cures = curing->spec.program.cures;
  CureReport report;
  if (!run_cured(curing, &report, error))
    return FALSE;
  if (!curing->options.is_quiet) {
    say_totals(&report.totals, cures);
    subject_say_recorded(&report.recording, curing->options.trace_path);
  }
  if (curing->report) {
    cure_report_print_json(&report, cures, output_get_stream(curing->report));
    if (!output_commit(curing->report, error))
      return FALSE;
  }
  curing->invocation->exit_code = report.exit_code;
  return TRUE;
}

/* Where standard input stood at first, if it is a file, or else -1. */
static off_t input_start = -1;

static gboolean remember_input(GError **error) {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0)
    return TRUE;
  if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
    return fail(error, RIFFLE_ERROR_USAGE,
                "--check runs the program several times, and piped input can be read only once; give it a file with "
                "< FILE, or nothing with < /dev/null");
  if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
    input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  return TRUE;
}

static void rewind_input(void) {
  if (input_start >= 0)
    lseek(STDIN_FILENO, input_start, SEEK_SET);
}

/* `progress` is NULL where the command is to be quiet. */
static void on_run(guint index, guint total, gboolean is_cured, gpointer progress) {
  rewind_input();
  if (progress)
    command_say("riffle: run %u of %u, %s", index + 1, total, is_cured ? "cured" : "plain");
}

static void say_gain(const CheckReport *report) {
  CheckGain gain = check_report_get_gain(report);
  g_autofree char *words = check_report_dup_gain(report);
  command_say("riffle: %s plain and %s cured%s: %s", duration_text(gain.plain_seconds).text,
              duration_text(gain.cured_seconds).text, gain.omits_cold_run ? ", without a slow first run" : "", words);
  if (report->hashing_seconds > NOTABLE_HASHING_SHARE * gain.cured_seconds)
    command_say("riffle: those times leave out %s a run for hashing the results",
                duration_text(report->hashing_seconds).text);
}

static void say_check(const Curing *curing, const CheckReport *report) {
  if (!curing->options.is_quiet && report->coverage.processes > 0) {
    say_totals(&report->totals, curing->spec.program.cures);
    say_gain(report);
  }
  g_autofree char *verdict = check_report_dup_verdict(report);
  if (!curing->options.is_quiet || report->difference)
    command_say("riffle: %s", verdict);
}

/* Recording slows a program down, so the trace is of one more run, which is neither timed nor compared. */
static gboolean record_after_check(Curing *curing, GError **error) {
  if (g_cancellable_set_error_if_cancelled(curing->invocation->cancellable, error))
    return FALSE;
  if (!curing->options.is_quiet)
    command_say("riffle: one more cured run, for the trace");
  rewind_input();
  CureReport recorded;
  if (!run_cured(curing, &recorded, error))
    return FALSE;
  if (!curing->options.is_quiet)
    subject_say_recorded(&recorded.recording, curing->options.trace_path);
  return TRUE;
}

static gboolean check(Curing *curing, GError **error) {
  const CheckSpec *spec = &curing->spec;
  gboolean records = curing->trace_file.trace != NULL;
  command_say(
      "riffle: --check repeats the side effects of %s: it runs %u times, and may run once more if the results differ",
      spec->program.run.arguments[0], 2 * spec->repeats + records);
  g_auto(CheckReport) report = {0};
  if (!cure_check(spec, &report, curing->invocation->cancellable, error))
    return FALSE;
  say_check(curing, &report);
  if (curing->report) {
    check_report_print_json(&report, spec->program.cures, output_get_stream(curing->report));
    if (!output_commit(curing->report, error))
      return FALSE;
  }
  if (records && !record_after_check(curing, error))
    return FALSE;
  curing->invocation->exit_code = report.difference ? EXIT_RESULTS_DIFFER : report.exit_code;
  return TRUE;
}

static gboolean cure_program(Invocation *invocation, GError **error) {
  g_auto(Curing) curing = {.invocation = invocation, .spec = {.on_run = on_run}};
  const CureOptions *options = &curing.options;
  if (!parse_options(invocation, &curing.options, error) ||
      !parse_cures(options->only, &curing.spec.program.cures, error) ||
      !parse_repeats(options, &curing.spec.repeats, error))
    return FALSE;
  if (options->checks && !remember_input(error))
    return FALSE;
  const char *const *program = (const char *const *)invocation->arguments + 1;
  curing.spec.program.run = subject_describe(program, options->is_quiet ? NULL : &invocation->progress);
  if (!open_outputs(&curing, error))
    return FALSE;
  invocation->has_files_to_save = TRUE;
  return options->checks ? check(&curing, error) : cure_once(&curing, error);
}

gboolean command_cure(Invocation *invocation, GError **error) {
  return subject_run_command(cure_program, invocation, error);
}
