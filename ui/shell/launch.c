#include "shell/launch.h"

#include "model/demo.h"
#include "record/loading.h"
#include "support/error.h"

static void take_traces(StartupRequest *launch) {
  JobSpec *spec = launch->spec;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)spec->galleries);
  if (spec->probes)
    g_strv_builder_addv(builder, (const char **)spec->probes);
  g_auto(GStrv) files = g_strv_builder_end(builder);
  if (!paths_are_traces((const char *const *)files) || options_get_text(spec->options, "format"))
    return;
  launch->traces = g_steal_pointer(&files);
  g_clear_pointer(&spec->galleries, g_strfreev);
  g_clear_pointer(&spec->probes, g_strfreev);
}

static gboolean parse_options(StartupRequest *launch, const char *const *arguments, GError **error) {
  gboolean opens = FALSE;
  const GOptionEntry entries[] = {
      {"open", 0, 0, G_OPTION_ARG_NONE, &opens, "Take all that follows as files that were dropped on the window"},
      {"run", 0, 0, G_OPTION_ARG_NONE, &launch->runs, "Run once as soon as the window opens"},
      {"demo", 0, 0, G_OPTION_ARG_NONE, &launch->is_demo,
       "Match a generated gallery until stopped, or once with --run"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &launch->prints_version, "Print the version"},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new("[GALLERY [PROBES] | TRACE.json [OTHER.json]]");
  g_option_context_set_summary(
      context, "Runs 'riffle match' in a window, with a live timeline. Or opens a trace, or two side by side.");
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) remaining = g_strdupv((GStrv)arguments);
  if (!job_spec_parse(launch->spec, context, &remaining, error))
    return FALSE;
  if (opens)
    return fail(error, RIFFLE_ERROR_USAGE, "--open comes first, and only files may follow it");

  const JobSpec *spec = launch->spec;
  gboolean has_gallery = spec->galleries && spec->galleries[0];
  if (launch->is_demo && (has_gallery || spec->probes))
    return fail(error, RIFFLE_ERROR_USAGE, "--demo brings its own gallery and probes; leave out the files, or --demo");
  if (has_gallery)
    take_traces(launch);
  if (launch->is_demo)
    demo_fill_spec(launch->spec);
  else if (launch->runs && !launch->traces &&
           !(has_gallery && (spec->probes || options_get_text(spec->options, "self"))))
    return fail(error, RIFFLE_ERROR_USAGE, "--run needs a gallery, and probes or --self");
  return TRUE;
}

gboolean launch_parse(StartupRequest *launch, const char *const *arguments, GError **error) {
  launch->spec = job_spec_new();
  if (g_strcmp0(arguments[1], "--open") != 0) {
    launch->is_bare = !arguments[1];
    return parse_options(launch, arguments, error);
  }
  launch->is_bare = !arguments[2];
  launch->opened = launch->is_bare ? NULL : g_strdupv((GStrv)arguments + 2);
  return TRUE;
}

gboolean launch_parse_line(StartupRequest *launch, const char *line, GError **error) {
  g_autofree char *whole = g_strconcat("riffle-workbench ", line, NULL);
  g_auto(GStrv) arguments = NULL;
  return g_shell_parse_argv(whole, NULL, &arguments, error) &&
         launch_parse(launch, (const char *const *)arguments, error);
}

void launch_clear(StartupRequest *launch) {
  g_clear_pointer(&launch->traces, g_strfreev);
  g_clear_pointer(&launch->opened, g_strfreev);
  g_clear_pointer(&launch->spec, job_spec_free);
}
