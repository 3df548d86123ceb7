/* Names the tool behind a Chrome trace that is neither Riffle's nor cliloader's. */
#include "support/error.h"
#include "trace/import/import-private.h"

#define ADVICE "record an OpenCL program with 'riffle trace', 'riffle match --trace' or 'cliloader -ccl -cdt -dv'"
#define MAX_QUOTED_CHARACTERS 40

/* How the names of events, threads and processes start. An earlier row outranks a later one. */
static const struct {
  const char *prefix, *maker;
} signs[] = {
    {.prefix = "PyTorch Profiler", .maker = "PyTorch's profiler"},
    {.prefix = "aten::", .maker = "PyTorch's profiler"},
    {.prefix = "/host:CPU", .maker = "TensorFlow's or JAX's profiler"},
    {.prefix = "CrBrowserMain", .maker = "the Chrome browser"},
    {.prefix = "CrRendererMain", .maker = "the Chrome browser"},
    {.prefix = "JavaScriptMainThread", .maker = "Node.js"},
    {.prefix = "ExecuteCompiler", .maker = "Clang's -ftime-trace"},
    {.prefix = "cudaLaunch", .maker = "a CUDA profiler"},
    {.prefix = "hipLaunch", .maker = "a HIP profiler"},
};

void foreign_note_event(ForeignTrace *foreign, const StoredEvent *event) {
  const char *name = event->type == STORED_METADATA ? event->given_name : event->record.name;
  foreign->has_events = TRUE;
  if (!name)
    return;
  if (!foreign->first_slice && event->type != STORED_METADATA)
    foreign->first_slice = name;
  guint better_signs = foreign->sign ? foreign->sign - 1 : G_N_ELEMENTS(signs);
  for (guint i = better_signs; i-- > 0;) {
    if (g_str_has_prefix(name, signs[i].prefix))
      foreign->sign = i + 1;
  }
}

gboolean foreign_refuse(const ForeignTrace *foreign, const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  if (!foreign->has_events)
    return fail(error, RIFFLE_ERROR_INPUT, "%s holds no OpenCL calls; " ADVICE, name);
  if (foreign->sign)
    return fail(error, RIFFLE_ERROR_INPUT, "%s is a trace from %s, not of OpenCL; " ADVICE, name,
                signs[foreign->sign - 1].maker);
  if (!foreign->first_slice)
    return fail(error, RIFFLE_ERROR_INPUT, "%s is a Chrome trace from a tool other than Riffle or cliloader; " ADVICE,
                name);
  g_autofree char *start =
      g_utf8_substring(foreign->first_slice, 0, MIN(g_utf8_strlen(foreign->first_slice, -1), MAX_QUOTED_CHARACTERS));
  g_autofree char *escaped = g_strescape(start, NULL);
  return fail(error, RIFFLE_ERROR_INPUT,
              "%s is a Chrome trace from a tool other than Riffle or cliloader, with events such as \"%s\"; " ADVICE,
              name, escaped);
}
