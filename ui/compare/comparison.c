#include "compare/comparison.h"

#include "job/job-inputs.h"
#include "model/command-line.h"
#include "model/demo.h"
#include "model/diagnose-task.h"
#include "model/history.h"
#include "model/option-words.h"
#include "support/error.h"
#include "support/units.h"

/* Enough to outrun every cache, and little enough to pin in a moment. */
#define MAX_GPU_BYTES GIB
#define MAX_OTHER_BYTES (128 * MIB)
#define SMALLEST_CHUNK (64 * KIB)
#define CHUNK_STEP 4
/* Passes are timed until there are USUAL_PASSES and they have taken USUAL_SECONDS, or either limit is reached. */
#define USUAL_PASSES 5
#define USUAL_SECONDS 0.25
#define MAX_PASSES 15
#define MAX_SECONDS 2.0

static const Choice options[] = {{"transfer", "Transfer modes"},
                                 {"chunk", "Chunk sizes"},
                                 {"buffers", "Buffer counts"},
                                 {"readback", "Readback modes"},
                                 {"kernel", "Kernels"}};
const Choices comparison_choices = CHOICES("option", options);

typedef struct {
  RifflePlacementStats placement;
  RifflePassStats pass;
  Trace *trace;
  GChecksum *matches;
} Lap;

static double seconds_of(const RifflePassStats *pass) {
  return (double)(pass->end - pass->begin) / NS_PER_SECOND;
}

static GStrv dup_values(const char *option, const DeviceInfo *device, guint64 gallery_bytes) {
  if (g_str_equal(option, "buffers"))
    return g_strsplit("1 2 3 4", " ", -1);
  g_autoptr(GStrvBuilder) values = g_strv_builder_new();
  if (g_str_equal(option, "chunk")) {
    guint64 largest = CLAMP(gallery_bytes, SMALLEST_CHUNK, MAX_GPU_BYTES / CHUNK_STEP);
    for (guint64 bytes = SMALLEST_CHUNK; bytes / CHUNK_STEP < largest; bytes *= CHUNK_STEP)
      g_strv_builder_add(values, size_argument(bytes).text);
  } else {
    g_auto(GStrv) supported = options_dup_supported(option, device);
    g_strv_builder_addv(values, (const char **)supported + 1);
  }
  return g_strv_builder_end(values);
}

static gboolean plan(Comparison *self, GError **error) {
  RiffleOptions *asked = self->spec->options;
  g_autoptr(GArray) devices = devices_list(error);
  const DeviceInfo *device = devices ? devices_select(devices, options_get_text(asked, "device"), error) : NULL;
  if (!device || !demo_prepare(self->spec, &self->task.progress, self->task.cancellable, error))
    return FALSE;
  progress_start(&self->task.progress, "Reading", 0);
  g_auto(Inputs) inputs = {0};
  if (!inputs_check(self->spec, error) || !inputs_open(&inputs, self->spec, NULL, self->task.cancellable, error))
    return FALSE;
  g_ptr_array_foreach(inputs.warnings, (GFunc)(GCallback)task_warn, self);

  guint64 record_bytes = MAX(gallery_get_shape(inputs.gallery).record_bytes, 1);
  guint64 most_bytes = self->most_bytes;
  if (most_bytes == 0)
    most_bytes = device->type == DEVICE_GPU ? MAX_GPU_BYTES : MAX_OTHER_BYTES;
  guint64 all_records = riffle_gallery_get_records(inputs.gallery);
  guint64 records = MIN(all_records, most_bytes / record_bytes);
  self->part = (GalleryPart){*device, gallery_get_shape(inputs.gallery), records, all_records};
  g_autofree char *limit = g_strdup_printf("%" G_GUINT64_FORMAT, records);
  if (records < all_records)
    riffle_options_set(asked, "limit", limit, NULL);

  g_auto(GStrv) values = dup_values(self->option, device, records * record_bytes);
  self->trials = g_new0(Trial, g_strv_length(values));
  for (guint i = 0; values[i]; i++)
    self->trials[i].value = g_strdup(values[i]);
  self->planned = g_strv_length(values);
  return TRUE;
}

static gboolean on_results(const RiffleBatch *batch, gpointer data, GError **error) {
  const Lap *lap = data;
  for (gsize probe = 0; probe < batch->probe_count; probe++) {
    for (guint64 i = batch->offsets[probe]; i < batch->offsets[probe + 1]; i++) {
      const double row[] = {(double)(batch->first_probe + probe), (double)batch->records[i], batch->scores[i],
                            batch->shifts ? batch->shifts[i] : 0, batch->reverse_scores ? batch->reverse_scores[i] : 0};
      g_checksum_update(lap->matches, (const guchar *)row, sizeof row);
    }
  }
  return TRUE;
}

static void on_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data) {
  Lap *lap = data;
  lap->placement = *placement;
  lap->pass = *pass;
}

static gboolean run_lap(Comparison *self, Job *job, const JobSpec *spec, Lap *lap, GError **error) {
  JobHooks hooks = {
      .trace = lap->trace, .data = lap, .on_results = lap->matches ? on_results : NULL, .on_pass = on_pass};
  return job_run(job, spec, &hooks, self->task.cancellable, error);
}

static void lap_clear(gpointer data) {
  trace_unref(((Lap *)data)->trace);
}

static int compare_laps(gconstpointer a, gconstpointer b) {
  double first = seconds_of(&((const Lap *)a)->pass), second = seconds_of(&((const Lap *)b)->pass);
  return (first > second) - (first < second);
}

static gboolean wants_another(guint passes, double seconds) {
  return passes < MAX_PASSES && seconds < (passes < USUAL_PASSES ? MAX_SECONDS : USUAL_SECONDS);
}

/* An untimed pass sets it up, warms it and gives the matches. */
static gboolean run_trial(Comparison *self, Job *job, Trial *trial, GChecksum *matches, GError **error) {
  Lap first = {.matches = matches};
  g_autoptr(JobSpec) spec = job_spec_copy(self->spec);
  if (!riffle_options_set(spec->options, self->option, trial->value, error) ||
      !gallery_part_fit_options(&self->part, spec->options, error) || !run_lap(self, job, spec, &first, error))
    return FALSE;
  g_autoptr(GArray) laps = g_array_new(FALSE, FALSE, sizeof(Lap));
  g_array_set_clear_func(laps, lap_clear);
  for (gint64 begin = clock_now(); laps->len == 0 || wants_another(laps->len, seconds_since(begin));) {
    g_array_append_vals(laps, &(Lap){.trace = trace_new(history_get_capacity())}, 1);
    if (!run_lap(self, job, spec, &g_array_index(laps, Lap, laps->len - 1), error))
      return FALSE;
  }
  double seconds[MAX_PASSES];
  for (guint i = 0; i < laps->len; i++)
    seconds[i] = seconds_of(&g_array_index(laps, Lap, i).pass);
  trial->timing = timing_of(seconds, laps->len);
  g_array_sort(laps, compare_laps);
  const Lap *median = &g_array_index(laps, Lap, (laps->len - 1) / 2);
  trial->placement = first.placement;
  trial->trace = trace_ref(median->trace);
  g_autoptr(OperationTable) table = diagnose_dup_table(trial->trace, (LinkRate){0});
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, NULL);
  timing_split(&trial->timing, &diagnosis->figures);
  return TRUE;
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Comparison *self = (Comparison *)task;
  if (!plan(self, error))
    return FALSE;
  /* Opening the device and building its kernel would otherwise count as the first trial's set-up. */
  g_autoptr(JobSpec) small = job_spec_copy(self->spec);
  riffle_options_set(small->options, "limit", "1", NULL);
  job_run(job, small, &(JobHooks){.progress = &task->progress}, task->cancellable, NULL);

  progress_start(&task->progress, "Running", self->planned);
  g_autofree char *agreed = NULL;
  for (; self->done < self->planned; self->done++) {
    Trial *trial = &self->trials[self->done];
    g_autoptr(GChecksum) matches = g_checksum_new(G_CHECKSUM_MD5);
    if (run_trial(self, job, trial, matches, &trial->error)) {
      agreed = agreed ? agreed : g_strdup(g_checksum_get_string(matches));
      trial->disagrees = !g_str_equal(agreed, g_checksum_get_string(matches));
    } else if (error_is_cancelled(trial->error)) {
      g_propagate_error(error, g_steal_pointer(&trial->error));
      return FALSE;
    }
    progress_advance(&task->progress, 1);
  }
  if (!agreed)
    g_propagate_error(error, g_error_copy(self->trials[0].error));
  return agreed != NULL;
}

static void clear(Task *task) {
  Comparison *self = (Comparison *)task;
  for (guint i = 0; i < self->planned; i++) {
    g_free(self->trials[i].value);
    g_clear_error(&self->trials[i].error);
    g_clear_pointer(&self->trials[i].trace, trace_unref);
    g_clear_object(&self->trials[i].recording);
  }
  g_free(self->trials);
  job_spec_free(self->spec);
  job_spec_free(self->asked);
}

/* Ids are no part of a pass, unless they make its groups. */
static void drop_idle_ids(RiffleOptions *asked, const char *ids, const char *groups) {
  if (g_strcmp0(options_get_text(asked, groups), "ids") != 0)
    riffle_options_set(asked, ids, NULL, NULL);
}

Comparison *comparison_new(const JobSpec *spec, const char *option) {
  static const TaskKind kind = {
      .size = sizeof(Comparison), .need = TASK_USES_DEVICE, .title = "Comparing", .execute = execute, .clear = clear};
  /* Updates are for the whole gallery, and are no part of a pass. */
  static const char *const dropped[] = {"update", "update-rows", "update-records", "repeat"};
  Comparison *self = task_new(&kind);
  self->spec = job_spec_copy_without_outputs(spec);
  self->asked = job_spec_copy(spec);
  self->option = option;
  for (gsize i = 0; i < G_N_ELEMENTS(dropped); i++)
    riffle_options_set(self->spec->options, dropped[i], NULL, NULL);
  drop_idle_ids(self->spec->options, "record-ids", "record-groups");
  drop_idle_ids(self->spec->options, "probe-ids", "probe-groups");
  riffle_options_set(self->spec->options, option, NULL, NULL);
  return self;
}

char *trial_dup_setting(const Comparison *comparison, const Trial *trial) {
  return option_dup_setting(comparison->option, trial->value);
}

static double rank_of(const Trial *trial) {
  return trial->error ? INFINITY : trial->timing.typical;
}

static int compare_ranks(gconstpointer a, gconstpointer b) {
  double first = rank_of(*(const Trial *const *)a), second = rank_of(*(const Trial *const *)b);
  return (first > second) - (first < second);
}

GPtrArray *comparison_dup_ranked(const Comparison *comparison, guint done) {
  GPtrArray *ranked = g_ptr_array_new();
  for (guint i = 0; i < done; i++)
    g_ptr_array_add(ranked, &comparison->trials[i]);
  g_ptr_array_sort(ranked, compare_ranks);
  return ranked;
}
