#include "api/values.h"
#include "job/job.h"
#include "support/arguments.h"
#include "support/error.h"

JobSpec *job_spec_new(void) {
  JobSpec *spec = g_new0(JobSpec, 1);
  spec->options = riffle_options_new();
  return spec;
}

JobSpec *job_spec_copy(const JobSpec *spec) {
  JobSpec *copy = g_new(JobSpec, 1);
  *copy = (JobSpec){g_strdupv(spec->galleries), g_strdupv(spec->probes), options_copy(spec->options)};
  return copy;
}

void job_spec_free(JobSpec *spec) {
  g_strfreev(spec->galleries);
  g_strfreev(spec->probes);
  riffle_options_free(spec->options);
  g_free(spec);
}

/* GOption takes -k10 for four letters. */
static void spell_out_k(GStrv arguments) {
  for (guint i = 1; arguments[i] && !g_str_equal(arguments[i], "--"); i++) {
    if (!g_str_has_prefix(arguments[i], "-k") || !(g_ascii_isdigit(arguments[i][2]) || arguments[i][2] == '='))
      continue;
    g_autofree char *joined = arguments[i];
    arguments[i] = g_strconcat("--k=", joined + 2 + (joined[2] == '='), NULL);
  }
}

gboolean job_spec_parse(JobSpec *spec, GOptionContext *context, GStrv *arguments, GError **error) {
  const GOptionEntry entries[] = {{"probes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &spec->probes,
                                   "Probes, and may be repeated; every other file is then gallery", "FILE"},
                                  G_OPTION_ENTRY_NULL};
  g_option_context_add_main_entries(context, entries, NULL);
  for (OptionGroup group = 0; group < OPTIONS_GROUP_COUNT; group++)
    options_add_group(spec->options, group, context);
  spell_out_k(*arguments);
  if (!arguments_parse(context, arguments, error))
    return FALSE;

  GStrv files = *arguments + 1;
  guint count = g_strv_length(files);
  gboolean last_is_probes = !spec->probes && !spec->options->query.self && count > 1;
  if (last_is_probes && count > 2)
    return fail(error, RIFFLE_ERROR_USAGE,
                "%u files were given; with several gallery files, name the probes with --probes, or use --self", count);
  spec->galleries = count > 0 ? g_strdupv(files) : NULL;
  if (last_is_probes) {
    spec->probes = g_strdupv(spec->galleries + 1);
    g_clear_pointer(&spec->galleries[1], g_free);
  }
  return TRUE;
}
