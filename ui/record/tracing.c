#include "record/tracing.h"

#include "model/command-line.h"
#include "model/history.h"
#include "support/error.h"
#include "support/units.h"

/* What the window can lay out between two frames. */
#define MAX_WAITING_BYTES (16 * KIB)
#define LONGEST_CHARACTER 4

static void on_output(const char *bytes, gsize length, gpointer data) {
  Tracing *tracing = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tracing->lock);
  g_string_append_len(tracing->output, bytes, (gssize)length);
  if (tracing->output->len > MAX_WAITING_BYTES) {
    g_string_erase(tracing->output, 0, (gssize)(tracing->output->len - MAX_WAITING_BYTES));
    g_string_prepend(tracing->output, "\n[…]\n");
  }
}

char *tracing_take_output(Tracing *tracing) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tracing->lock);
  GString *output = tracing->output;
  const char *valid_end = NULL;
  g_utf8_validate_len(output->str, output->len, &valid_end);
  gsize rest = output->str + output->len - valid_end;
  /* The rest of a character may be on its way. */
  gsize taken = output->len - (rest < LONGEST_CHARACTER && tracing->task.state == RUN_ACTIVE ? rest : 0);
  char *text = g_utf8_make_valid(output->str, (gssize)taken);
  g_string_erase(output, 0, (gssize)taken);
  return text;
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Tracing *tracing = (Tracing *)task;
  g_auto(GStrv) environment = g_get_environ();
  for (GStrv variable = tracing->variables; *variable; variable++) {
    g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
    environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
  }
  CaptureSpec spec = {.arguments = (const char *const *)tracing->arguments,
                      .folder = tracing->folder,
                      .environment = (const char *const *)environment,
                      .hashes_contents = tracing->hashes_contents,
                      .on_output = on_output,
                      .on_warning = task_warn,
                      .data = tracing};
  return capture_run(&spec, tracing->trace, &tracing->report, task->cancellable, error);
}

static void clear(Task *task) {
  Tracing *tracing = (Tracing *)task;
  g_strfreev(tracing->arguments);
  g_strfreev(tracing->variables);
  g_free(tracing->folder);
  trace_unref(tracing->trace);
  g_mutex_clear(&tracing->lock);
  g_string_free(tracing->output, TRUE);
}

static void expand_home(char **word) {
  if (!g_str_has_prefix(*word, "~/") && !g_str_equal(*word, "~"))
    return;
  g_autofree char *typed = *word;
  *word = g_strconcat(g_get_home_dir(), typed + 1, NULL);
}

static GStrv dup_words(const char *field, const char *text, GError **error) {
  GStrv words = NULL;
  g_autoptr(GError) cause = NULL;
  if (g_shell_parse_argv(text, NULL, &words, &cause)) {
    for (GStrv word = words; *word; word++)
      expand_home(word);
    return words;
  }
  if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
    return g_new0(char *, 1);
  error_set(error, RIFFLE_ERROR_USAGE, "%s: %s", field, cause->message);
  return NULL;
}

static gboolean is_variable(const char *word) {
  gsize name_length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
  return name_length > 0 && word[name_length] == '=';
}

static gboolean check_words(const Tracing *tracing, GError **error) {
  static const char *const operators[] = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", NULL};
  if (!tracing->arguments[0])
    return fail(error, RIFFLE_ERROR_USAGE, "type the command to record");
  if (is_variable(tracing->arguments[0]))
    return fail(error, RIFFLE_ERROR_USAGE, "Command: put %s under Environment", tracing->arguments[0]);
  for (GStrv word = tracing->arguments; *word; word++) {
    if (g_strv_contains(operators, *word))
      return fail(error, RIFFLE_ERROR_USAGE, "Command: %s needs a shell; write sh -c '…' around the command", *word);
  }
  for (GStrv word = tracing->variables; *word; word++) {
    if (!is_variable(*word))
      return fail(error, RIFFLE_ERROR_USAGE, "Environment: '%s' is not NAME=VALUE; quote a value with spaces", *word);
  }
  return TRUE;
}

Tracing *tracing_new(const char *command, const char *folder, const char *variables, GError **error) {
  static const TaskKind kind = {sizeof(Tracing), TASK_USES_DEVICE, "Recording", execute, clear};
  g_autoptr(Task) task = task_new(&kind);
  Tracing *tracing = (Tracing *)task;
  tracing->trace = trace_new(history_get_capacity());
  g_mutex_init(&tracing->lock);
  tracing->output = g_string_new(NULL);
  if (*folder) {
    tracing->folder = g_strdup(folder);
    expand_home(&tracing->folder);
  }
  tracing->arguments = dup_words("Command", command, error);
  tracing->variables = tracing->arguments ? dup_words("Environment", variables, error) : NULL;
  return tracing->variables && check_words(tracing, error) ? task_ref(task) : NULL;
}

char *tracing_dup_command(const Tracing *tracing) {
  GString *line = g_string_new(NULL);
  if (tracing->folder) {
    g_autofree char *folder = g_canonicalize_filename(tracing->folder, NULL);
    command_line_append(line, "cd");
    command_line_append(line, folder);
    g_string_append(line, " &&");
  }
  if (tracing->variables[0])
    command_line_append(line, "env");
  for (GStrv word = tracing->variables; *word; word++)
    command_line_append(line, *word);
  command_line_append(line, "riffle");
  g_string_append_printf(line, " trace%s -o trace.json --", tracing->hashes_contents ? " --contents" : "");
  for (GStrv word = tracing->arguments; *word; word++)
    command_line_append(line, *word);
  return g_string_free(line, FALSE);
}
