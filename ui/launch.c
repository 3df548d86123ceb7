#include "launch.h"

#include "model/demo.h"
#include "support/error.h"

gboolean launch_parse(Launch *launch, const char *const *arguments, GError **error) {
  const GOptionEntry entries[] = {
      {"run", 0, 0, G_OPTION_ARG_NONE, &launch->runs, "Run once as soon as the window opens"},
      {"demo", 0, 0, G_OPTION_ARG_NONE, &launch->is_demo,
       "Match a generated gallery until stopped, or once with --run"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &launch->prints_version, "Print the version"},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new("[GALLERY [PROBES]]");
  g_option_context_set_summary(context, "Runs 'riffle match' in a window, with a live timeline.");
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) remaining = g_strdupv((GStrv)arguments);
  launch->spec = job_spec_new();
  if (!job_spec_parse(launch->spec, context, &remaining, error))
    return FALSE;

  const JobSpec *spec = launch->spec;
  gboolean has_gallery = spec->galleries && spec->galleries[0];
  if (launch->is_demo && (has_gallery || spec->probes))
    return fail(error, RIFFLE_ERROR_USAGE, "--demo brings its own gallery and probes; leave out the files, or --demo");
  if (launch->is_demo)
    demo_fill_spec(launch->spec);
  else if (launch->runs && !(has_gallery && (spec->probes || options_get_text(spec->options, "self"))))
    return fail(error, RIFFLE_ERROR_USAGE, "--run needs a gallery, and probes or --self");
  return TRUE;
}

void launch_clear(Launch *launch) {
  g_clear_pointer(&launch->spec, job_spec_free);
}
