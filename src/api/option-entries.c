/* Match options on a command line. */
#include "api/values.h"

typedef struct {
  RiffleOptions *options;
  char *given[MAX_OPTIONS];
  gboolean flagged[MAX_OPTIONS];
  char *help[MAX_OPTIONS];
} Parsed;

static void parsed_free(gpointer data) {
  Parsed *parsed = data;
  for (gsize i = 0; i < MAX_OPTIONS; i++) {
    g_free(parsed->given[i]);
    g_free(parsed->help[i]);
  }
  g_free(parsed);
}

static gboolean apply(GOptionContext *context, GOptionGroup *group, gpointer data, GError **error) {
  Parsed *parsed = data;
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    const char *value = parsed->flagged[i] ? "true" : parsed->given[i];
    if (value && !riffle_options_set(parsed->options, option->choice.name, value, error))
      return FALSE;
  }
  return TRUE;
}

static char *dup_help(const Option *option) {
  g_autofree char *names = option->choices ? choices_dup_names(option->choices) : NULL;
  return g_strconcat(option->choice.summary, names ? ": " : NULL, names, NULL);
}

void options_add_group(RiffleOptions *options, OptionGroup group, GOptionContext *context) {
  Parsed *parsed = g_new0(Parsed, 1);
  parsed->options = options;
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->group != group)
      continue;
    gboolean is_flag = option->kind == VALUE_FLAG;
    parsed->help[i] = dup_help(option);
    /* As file names, values are taken as they are in any locale. */
    const GOptionEntry entries[] = {
        {option->choice.name, option->letter, 0, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
         is_flag ? (gpointer)&parsed->flagged[i] : &parsed->given[i], parsed->help[i], option->placeholder},
        G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(context, entries, NULL);
  }
  /* The entries are in the main group, so that --help shows them. This one only owns and applies them. */
  g_autofree char *name = g_strdup_printf("match-%d", group);
  GOptionGroup *owner = g_option_group_new(name, "", "", parsed, parsed_free);
  g_option_group_set_parse_hooks(owner, NULL, apply);
  g_option_context_add_group(context, owner);
}
