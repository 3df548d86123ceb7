#include "capture/capture.h"

#include "capture/layered-run.h"
#include "capture/tail.h"
#include "capture/wire.h"
#include "support/error.h"
#include "support/units.h"
#include "trace/chrome.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define ROOM_BYTES GIB

static const LayerFile capture_layer = {.file = "libriffle-capture.so", .source_folder = "src/capture"};

typedef struct {
  const CaptureSpec *spec;
  Trace *trace;
  LayeredRun *run;
  Tail *tail;
  FILE *json;
  gboolean json_is_new;
  int json_failure;
  ChromeWriter *writer;
} Capture;

static void capture_clear(Capture *capture) {
  if (capture->json && !capture->spec->json_stream)
    fclose(capture->json);
  if (capture->json_is_new && !capture->run->program)
    g_unlink(capture->spec->json_path);
  g_clear_pointer(&capture->tail, tail_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)

static const char *name_json(const CaptureSpec *spec) {
  return spec->json_name ? spec->json_name : spec->json_path;
}

static gboolean fail_to_write(const Capture *capture, int cause, GError **error) {
  g_autofree char *name = g_filename_display_name(name_json(capture->spec));
  return fail(error, RIFFLE_ERROR_OUTPUT, "cannot write %s: %s; choose another place for the trace", name,
              g_strerror(cause));
}

/* An earlier file keeps its contents until the program has started. */
static gboolean open_json(Capture *capture, GError **error) {
  const char *path = capture->spec->json_path;
  capture->json = capture->spec->json_stream;
  if (capture->json)
    return TRUE;
  gboolean existed = g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  capture->json = fopen(path, "ae");
  if (!capture->json)
    return fail_to_write(capture, errno, error);
  capture->json_is_new = !existed;
  /* The writer passes on whole events, so the file ends between two of them if the launcher is killed. */
  setvbuf(capture->json, NULL, _IONBF, 0);
  return TRUE;
}

static void flush_json(Capture *capture) {
  if ((fflush(capture->json) != 0 || ferror(capture->json)) && !capture->json_failure)
    capture->json_failure = errno ? errno : EIO;
}

static void start_json(Capture *capture) {
  /* A pipe cannot be truncated, and need not be. */
  if (!capture->spec->json_stream && ftruncate(fileno(capture->json), 0) != 0 && errno != EINVAL)
    capture->json_failure = errno;
  capture->writer = chrome_writer_new(capture->trace, capture->json, name_json(capture->spec));
  flush_json(capture);
}

static gboolean finish_json(Capture *capture, GError **error) {
  chrome_writer_finish(g_steal_pointer(&capture->writer));
  flush_json(capture);
  if (!capture->spec->json_stream && fclose(g_steal_pointer(&capture->json)) != 0 && !capture->json_failure)
    capture->json_failure = errno;
  if (capture->json_failure)
    return fail_to_write(capture, capture->json_failure, error);
  return TRUE;
}

gboolean capture_add_layer(LayeredRun *run, GError **error) {
  g_autofree char *room = g_strdup_printf("%" G_GUINT64_FORMAT, (guint64)ROOM_BYTES);
  environment_set(&run->environment, WIRE_FOLDER_VARIABLE, run->scratch.path);
  environment_set(&run->environment, WIRE_ROOM_VARIABLE, room);
  /* The variable may have been inherited from a recording of Riffle itself. */
  environment_set(&run->environment, WIRE_CONTENTS_VARIABLE, run->spec->hashes_contents ? "1" : NULL);
  return environment_add_layer(&run->environment, &capture_layer, error);
}

static gboolean start(Capture *capture, GError **error) {
  const CaptureSpec *spec = capture->spec;
  trace_set_recorded(capture->trace, TRUE, spec->hashes_contents);
  if (spec->json_path && !open_json(capture, error))
    return FALSE;
  if (!layered_run_start(capture->run, error))
    return FALSE;
  g_autofree char *name = g_filename_display_basename(spec->arguments[0]);
  trace_set_program(capture->trace, name);
  capture->tail = tail_new(capture->run->scratch.path, capture->trace);
  if (capture->json)
    start_json(capture);
  return TRUE;
}

/* Returns whether there was anything to take in. */
static gboolean take_records(Capture *capture) {
  gboolean took = tail_step(capture->tail);
  for (gboolean more = took && capture->writer; more;) {
    more = chrome_writer_step(capture->writer);
    flush_json(capture);
  }
  return took;
}

static void explain_silence(const Capture *capture, const TailTotals *totals) {
  if (totals->processes > 0)
    layered_run_warn(capture->run, "nothing was recorded: %s loaded OpenCL, but made no context",
                     capture->spec->arguments[0]);
  else
    layered_run_explain_silence(capture->run, "nothing was recorded");
}

static void explain_gaps(const Capture *capture, const TailTotals *totals) {
  const char *scratch = g_get_tmp_dir();
  if (totals->unreadable > 0)
    layered_run_warn(capture->run, "%u of the processes could not leave records in %s; free some space, or set TMPDIR",
                     totals->unreadable, scratch);
  if (totals->lost > 0 && totals->failure == WIRE_BEHIND)
    layered_run_warn(capture->run,
                     "%s records were lost: they came faster than they could be written; trace a shorter run",
                     count_text(totals->lost).text);
  else if (totals->lost > 0)
    layered_run_warn(capture->run, "%s records were lost on their way to %s: %s; free some space, or set TMPDIR",
                     count_text(totals->lost).text, scratch, g_strerror(totals->failure));
  if (totals->running > 0)
    layered_run_warn(capture->run,
                     "%u of the processes outlived %s, and their later calls are missing; have it wait for them",
                     totals->running, capture->spec->arguments[0]);
  if (totals->calls == totals->searches && totals->unreadable == 0 && totals->lost == 0)
    explain_silence(capture, totals);
}

static void note_end(const Capture *capture) {
  gint64 end = clock_now();
  tail_close(capture->tail, end);
  int signal = program_get_signal(capture->run->program);
  /* A process that outlives a healthy program is cut off in the middle of its work, as if the user had stopped it. */
  gboolean is_cut_off = !signal && tail_get_totals(capture->tail).running > 0;
  trace_set_end(capture->trace, end - trace_get_origin(capture->trace));
  trace_set_ending(capture->trace, signal, program_was_stopped(capture->run->program) || is_cut_off);
}

gboolean capture_record(LayeredRun *run, Trace *trace, CaptureReport *report, GCancellable *cancellable,
                        GError **error) {
  g_auto(Capture) capture = {.spec = run->spec, .run = run, .trace = trace};
  *report = (CaptureReport){0};
  if (!start(&capture, error))
    return FALSE;

  for (gboolean busy = FALSE; program_watch(run->program, busy ? 0 : IDLE_MILLISECONDS, cancellable);) {
    busy = take_records(&capture);
    if (!tail_has_processes(capture.tail))
      layered_run_look_for_loader(run);
  }
  note_end(&capture);
  /* A cancellation that ended the program must not also discard its records. Only a later one does that. */
  GCancellable *interruption = g_cancellable_is_cancelled(cancellable) ? NULL : cancellable;
  while (take_records(&capture)) {
    if (g_cancellable_is_cancelled(interruption)) {
      layered_run_warn(run, "interrupted; the trace lacks the end of the run");
      break;
    }
  }

  TailTotals totals = tail_get_totals(capture.tail);
  *report = (CaptureReport){.exit_code = program_get_exit_code(run->program),
                            .processes = totals.processes,
                            .calls = totals.calls,
                            .commands = totals.commands,
                            .failed_calls = totals.failed_calls};
  trace_set_exit_code(trace, report->exit_code);
  explain_gaps(&capture, &totals);
  if (!capture.json)
    return TRUE;
  return finish_json(&capture, error);
}

gboolean capture_run(const CaptureSpec *spec, Trace *trace, CaptureReport *report, GCancellable *cancellable,
                     GError **error) {
  g_auto(LayeredRun) run = {0};
  *report = (CaptureReport){0};
  if (!layered_run_prepare(&run, spec, error) || !capture_add_layer(&run, error))
    return FALSE;
  return capture_record(&run, trace, report, cancellable, error);
}
