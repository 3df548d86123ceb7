/* One run of a program under loader layers: its folder, its environment and its process. Tracing and curing share it.
 * Prepare it, add layers to its environment from the driver upwards, and then start it. */
#pragma once

#include "capture/environment.h"
#include "capture/program.h"
#include "capture/scratch.h"

/* How long a launcher with nothing to do waits for its program, before it looks for other work. */
#define IDLE_MILLISECONDS 20

typedef struct {
  const CaptureSpec *spec;
  Scratch scratch; /* where the layers leave their files */
  Environment environment;
  Program *program;  /* NULL until it has started */
  char *loader_seen; /* the OpenCL loader that the program mapped, if one was noticed */
} LayeredRun;

/* `spec` must outlive the run. */
gboolean layered_run_prepare(LayeredRun *run, const CaptureSpec *spec, GError **error);
gboolean layered_run_start(LayeredRun *run, GError **error);
void layered_run_clear(LayeredRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LayeredRun, layered_run_clear)

/* Call it now and then for as long as no layer has shown itself, so that their silence can be explained. */
void layered_run_look_for_loader(LayeredRun *run);
/* Warns that no process loaded the layers, with the likely cause after `outcome`, such as "nothing was recorded". */
void layered_run_explain_silence(const LayeredRun *run, const char *outcome);
void layered_run_warn(const LayeredRun *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The two halves of `capture_run`, for a launcher that lists other layers above the one that records. */
gboolean capture_add_layer(LayeredRun *run, GError **error);
gboolean capture_record(LayeredRun *run, Trace *trace, CaptureReport *report, GCancellable *cancellable,
                        GError **error);
