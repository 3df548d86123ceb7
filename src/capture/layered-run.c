#include "capture/layered-run.h"

#include "capture/loader.h"

gboolean layered_run_prepare(LayeredRun *run, const CaptureSpec *spec, GError **error) {
  *run = (LayeredRun){.spec = spec};
  if (!scratch_make(&run->scratch, error))
    return FALSE;
  return environment_prepare(&run->environment, spec->environment, run->scratch.path, error);
}

gboolean layered_run_start(LayeredRun *run, GError **error) {
  run->program = program_start(run->spec, run->environment.variables, error);
  if (!run->program)
    return FALSE;
  scratch_set_program(&run->scratch, program_get_id(run->program));
  return TRUE;
}

void layered_run_clear(LayeredRun *run) {
  g_clear_pointer(&run->program, program_free);
  scratch_clear(&run->scratch);
  environment_clear(&run->environment);
  g_clear_pointer(&run->loader_seen, g_free);
}

void layered_run_look_for_loader(LayeredRun *run) {
  if (!run->loader_seen)
    run->loader_seen = program_dup_loader(run->program);
}

void layered_run_warn(const LayeredRun *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (run->spec->on_warning)
    run->spec->on_warning(text, run->spec->data);
}

void layered_run_explain_silence(const LayeredRun *run, const char *outcome) {
  const char *name = run->spec->arguments[0];
  const char *seen = run->loader_seen;
  if (!run->environment.has_loader)
    layered_run_warn(run, "%s: no OpenCL loader on this system supports layers; install ocl-icd 2.3 or later", outcome);
  else if (seen && !loader_supports_layers(seen))
    layered_run_warn(run, "%s: %s used %s, a loader that ignores layers; name ocl-icd's in LD_PRELOAD", outcome, name,
                     seen);
  else if (seen)
    layered_run_warn(run, "%s: %s made no OpenCL call, found no driver, or changed OPENCL_LAYERS", outcome, name);
  else
    layered_run_warn(run,
                     "%s: %s did not use OpenCL, found no driver, cleared its environment, or has its own loader that "
                     "ignores layers",
                     outcome, name);
}
