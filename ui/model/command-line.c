#include "model/command-line.h"

#include "io/input-path.h"
#include "model/option-kinds.h"
#include "support/shell.h"

void command_line_append(GString *line, const char *word) {
  g_autofree char *quoted = shell_dup_word(word);
  g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", quoted);
}

static void append_path(GString *line, const char *path) {
  g_autofree char *folder = g_get_current_dir();
  gboolean stays = g_path_is_absolute(path) || g_str_equal(path, "-");
  g_autofree char *absolute = stays ? g_strdup(path) : g_build_filename(folder, path, NULL);
  command_line_append(line, absolute);
}

static void append_option(GString *line, const Option *option, const RiffleOptions *options) {
  const char *text = options_get_text(options, option->choice.name);
  if (!text || (option->kind == VALUE_FLAG && !g_str_equal(text, "true")))
    return;
  g_autofree char *flag = g_strconcat(option->choice.name[1] ? "--" : "-", option->choice.name, NULL);
  command_line_append(line, flag);
  if (option_names_file(option, text))
    append_path(line, text);
  else if (option->kind != VALUE_FLAG)
    command_line_append(line, text);
}

void command_line_append_job(GString *line, const JobSpec *spec) {
  guint count = spec->galleries ? g_strv_length(spec->galleries) : 0;
  for (guint i = 0; i < count; i++)
    append_path(line, spec->galleries[i]);
  for (GStrv path = spec->probes; path && *path; path++) {
    if (count != 1 || spec->probes[1])
      command_line_append(line, "--probes");
    append_path(line, *path);
  }
  for (gsize i = 0; i < option_choices.count; i++)
    append_option(line, choices_get(&option_choices, i), spec->options);
}

char *job_spec_dup_title(const JobSpec *spec) {
  g_autofree char *gallery = input_path_dup_short_name(spec->galleries[0]);
  g_autofree char *probes = spec->probes ? input_path_dup_short_name(spec->probes[0]) : NULL;
  return probes ? g_strdup_printf("%s with %s", gallery, probes) : g_steal_pointer(&gallery);
}

JobSpec *job_spec_copy_without_outputs(const JobSpec *spec) {
  JobSpec *copy = job_spec_copy(spec);
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->group == OPTIONS_OUTPUT)
      riffle_options_set(copy->options, option->choice.name, NULL, NULL);
  }
  return copy;
}
