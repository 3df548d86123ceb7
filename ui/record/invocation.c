#include "record/invocation.h"

#include "model/command-line.h"
#include "support/error.h"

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

static gboolean check_words(const Invocation *invocation, GError **error) {
  static const char *const operators[] = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", NULL};
  if (!invocation->arguments[0])
    return fail(error, RIFFLE_ERROR_USAGE, "type the command to record");
  if (is_variable(invocation->arguments[0]))
    return fail(error, RIFFLE_ERROR_USAGE, "Command: put %s under Environment", invocation->arguments[0]);
  for (GStrv word = invocation->arguments; *word; word++) {
    if (g_strv_contains(operators, *word))
      return fail(error, RIFFLE_ERROR_USAGE, "Command: %s needs a shell; write sh -c '…' around the command", *word);
  }
  for (GStrv word = invocation->variables; *word; word++) {
    if (!is_variable(*word))
      return fail(error, RIFFLE_ERROR_USAGE, "Environment: '%s' is not NAME=VALUE; quote a value with spaces", *word);
  }
  return TRUE;
}

Invocation *invocation_new(const char *command, const char *folder, const char *variables, GError **error) {
  g_autoptr(Invocation) invocation = g_atomic_rc_box_new0(Invocation);
  invocation->typed[FIELD_COMMAND] = g_strdup(command);
  invocation->typed[FIELD_FOLDER] = g_strdup(folder);
  invocation->typed[FIELD_ENVIRONMENT] = g_strdup(variables);
  if (*folder) {
    invocation->folder = g_strdup(folder);
    expand_home(&invocation->folder);
  }
  invocation->arguments = dup_words("Command", command, error);
  if (!invocation->arguments)
    return NULL;
  invocation->variables = dup_words("Environment", variables, error);
  if (!invocation->variables || !check_words(invocation, error))
    return NULL;
  return g_steal_pointer(&invocation);
}

Invocation *invocation_ref(Invocation *invocation) {
  return g_atomic_rc_box_acquire(invocation);
}

static void clear(gpointer data) {
  Invocation *invocation = data;
  for (Field field = 0; field < FIELD_COUNT; field++)
    g_free(invocation->typed[field]);
  g_strfreev(invocation->arguments);
  g_strfreev(invocation->variables);
  g_free(invocation->folder);
}

void invocation_unref(Invocation *invocation) {
  g_atomic_rc_box_release_full(invocation, clear);
}

GStrv invocation_dup_environment(const Invocation *invocation) {
  GStrv environment = g_get_environ();
  for (GStrv variable = invocation->variables; *variable; variable++) {
    g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
    environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
  }
  return environment;
}

char *invocation_dup_line(const Invocation *invocation, const char *riffle_command) {
  GString *line = g_string_new(NULL);
  if (invocation->folder) {
    g_autofree char *folder = g_canonicalize_filename(invocation->folder, NULL);
    command_line_append(line, "cd");
    command_line_append(line, folder);
    g_string_append(line, " &&");
  }
  if (invocation->variables[0])
    command_line_append(line, "env");
  for (GStrv word = invocation->variables; *word; word++)
    command_line_append(line, *word);
  g_string_append_printf(line, "%s%s --", line->len > 0 ? " " : "", riffle_command);
  for (GStrv word = invocation->arguments; *word; word++)
    command_line_append(line, *word);
  return g_string_free(line, FALSE);
}
