#include "model/job-changes.h"

#include "model/option-words.h"

static const OptionGroup groups[] = {OPTIONS_PIPELINE, OPTIONS_QUERY, OPTIONS_READING};

static gboolean option_differs(const Option *option, const RiffleOptions *before, const RiffleOptions *after) {
  return g_strcmp0(options_get_text(before, option->choice.name), options_get_text(after, option->choice.name)) != 0;
}

/* Appends the options in which `after` differs from `before`, and agrees with `common`. That may be NULL. */
static void append_changes(GString *text, const RiffleOptions *before, const RiffleOptions *after,
                           const RiffleOptions *common) {
  for (gsize group = 0; group < G_N_ELEMENTS(groups); group++) {
    for (gsize i = 0; i < option_choices.count; i++) {
      const Option *option = choices_get(&option_choices, i);
      if (option->group != groups[group] || !option_differs(option, before, after) ||
          (common && option_differs(option, common, after)))
        continue;
      g_autofree char *setting = option_dup_setting(option->choice.name, options_get_text(after, option->choice.name));
      g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", setting);
    }
  }
}

char *job_dup_changes(const JobSpec *before, const JobSpec *after) {
  GString *text = g_string_new(jobs_read_same_files(before, after) ? "" : "other files");
  append_changes(text, before->options, after->options, NULL);
  return g_string_free(text, text->len == 0);
}

char *job_dup_settings(const JobSpec *spec, const JobSpec *earlier) {
  g_autoptr(RiffleOptions) defaults = riffle_options_new();
  GString *text = g_string_new(NULL);
  if (earlier)
    append_changes(text, earlier->options, spec->options, NULL);
  append_changes(text, defaults, spec->options, earlier ? earlier->options : NULL);
  return g_string_free(text, FALSE);
}

gboolean jobs_read_same_files(const JobSpec *spec, const JobSpec *other) {
  if (!spec->galleries || !other->galleries || !spec->probes != !other->probes)
    return FALSE;
  if (spec->probes && !g_strv_equal((const char *const *)spec->probes, (const char *const *)other->probes))
    return FALSE;
  return g_strv_equal((const char *const *)spec->galleries, (const char *const *)other->galleries);
}

gboolean jobs_do_same_work(const JobSpec *spec, const JobSpec *other) {
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    /* The pipeline's files hold updates, which change the gallery. */
    gboolean is_only_a_means = option->group == OPTIONS_PIPELINE && option->kind != VALUE_PATH;
    if (!is_only_a_means && option->group != OPTIONS_OUTPUT && option_differs(option, spec->options, other->options))
      return FALSE;
  }
  return jobs_read_same_files(spec, other);
}

gboolean jobs_agree(const JobSpec *spec, const JobSpec *other) {
  for (gsize i = 0; i < option_choices.count; i++) {
    if (option_differs(choices_get(&option_choices, i), spec->options, other->options))
      return FALSE;
  }
  return jobs_read_same_files(spec, other);
}
