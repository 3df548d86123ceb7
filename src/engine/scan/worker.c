#include "engine/scan/worker.h"

#include "engine/scan/pace.h"
#include "engine/scan/workspace.h"
#include "engine/score/rescore.h"
#include "support/units.h"

/* A chunk on the device, which is released once all its pairs have been accepted. */
typedef struct {
  Chunk *chunk;
  guint tasks;
} Loaded;

/* Part of a chunk against one batch of probes. */
typedef struct {
  Loaded *loaded;
  PairRange span;
  Pace *pace;
  double expected; /* candidates */
} Task;

typedef struct {
  const Work *work;
  Trace *trace;
  guint32 batch_size, batch_count;
  Pace *paces;
  GQueue waiting, running; /* of Task */
  double surplus;          /* candidates beyond what was expected */
  gboolean may_seed;
} Worker;

static void task_free(gpointer data) {
  Task *task = data;
  if (--task->loaded->tasks == 0) {
    chunk_release(task->loaded->chunk);
    g_free(task->loaded);
  }
  g_free(task);
}

static void worker_clear(Worker *worker) {
  g_queue_clear_full(&worker->waiting, task_free);
  g_queue_clear_full(&worker->running, task_free);
  g_free(worker->paces);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static Task *task_new(Loaded *loaded, PairRange span, Pace *pace) {
  Task *task = g_new(Task, 1);
  *task = (Task){loaded, span, pace};
  loaded->tasks++;
  return task;
}

static PairRange span_of_batch(const Worker *worker, const Chunk *chunk, guint32 batch) {
  guint32 first = batch * worker->batch_size;
  return (PairRange){chunk->first, chunk->records, first, MIN(worker->batch_size, worker->work->probes->count - first)};
}

/* Where each pair is wanted once, records up to the batch's first probe can match none of it. */
static guint64 records_to_skip(const Worker *worker, const PairRange *span) {
  guint64 first_useful = worker->work->probes->first + span->first_probe + 1;
  if (!query_wants_pairs(collector_get_query(worker->work->collector)) || first_useful <= span->first_record)
    return 0;
  return MIN(first_useful - span->first_record, span->records);
}

static gboolean load(Worker *worker, Stream *stream, GError **error) {
  const Work *work = worker->work;
  Chunk *chunk = NULL;
  if (!stream_load(stream, &chunk, work->cancellable, error))
    return FALSE;
  if (!chunk)
    return TRUE;
  work->report->uploaded_bytes += chunk->uploaded_bytes;
  work->report->scanned_bytes += chunk->records * work->program->scoring.shape.record_bytes;
  Loaded *loaded = g_new(Loaded, 1);
  *loaded = (Loaded){chunk};
  for (guint32 batch = 0; batch < worker->batch_count; batch++) {
    PairRange span = span_of_batch(worker, chunk, batch);
    guint64 skipped = records_to_skip(worker, &span);
    span.first_record += skipped;
    span.records -= skipped;
    progress_advance(work->progress, skipped * span.probes);
    if (span.records > 0)
      g_queue_push_tail(&worker->waiting, task_new(loaded, span, &worker->paces[batch]));
  }
  if (loaded->tasks > 0)
    return TRUE;
  g_free(loaded);
  chunk_release(chunk);
  return device_wait(scanner_get_device(work->scanner), chunk->ready, error);
}

static gboolean launch(Worker *worker, guint64 records, GError **error) {
  const Work *work = worker->work;
  Task *whole = g_queue_peek_head(&worker->waiting);
  Task *task = task_new(whole->loaded, whole->span, whole->pace);
  task->span.records = records;
  task->expected = pace_expect(task->pace, records);
  pace_launched(task->pace, records);
  g_queue_push_tail(&worker->running, task);
  whole->span.first_record += records;
  whole->span.records -= records;
  if (whole->span.records == 0)
    task_free(g_queue_pop_head(&worker->waiting));

  work->report->scans++;
  ScanRequest request = {.program = work->program,
                         .label = work->label,
                         .chunk = task->loaded->chunk,
                         .probes = work->probes,
                         .collector = work->collector,
                         .span = task->span};
  return scanner_launch(work->scanner, &request, error);
}

static int compare_tasks(gconstpointer first, gconstpointer second, gpointer unused) {
  const Task *a = first, *b = second;
  if (a->loaded != b->loaded || a->span.first_probe == b->span.first_probe)
    return a->span.first_record < b->span.first_record ? -1 : 1;
  return a->span.first_probe < b->span.first_probe ? -1 : 1;
}

static gboolean merge(const Work *work, const PairRange *span, const ScanResult *result, GError **error) {
  if (!work->program->host_rescores)
    return collector_add(work->collector, span, result->candidates, result->count, error);
  Rescoring rescoring = {.scoring = &work->program->scoring,
                         .gallery = placement_get_feed(work->placement),
                         .probes = work->probes,
                         .span = span,
                         .threshold = collector_get_query(work->collector)->threshold};
  guint32 count = result->count;
  g_autofree Candidate *candidates = g_memdup2(result->candidates, count * sizeof(Candidate));
  return rescore_candidates(&rescoring, candidates, &count, error) &&
         collector_add(work->collector, span, candidates, count, error);
}

static gboolean accept(Worker *worker, const Task *task, const ScanResult *result, GError **error) {
  const Work *work = worker->work;
  pace_accepted(task->pace, task->span.records, result->count, result->nanoseconds);
  progress_advance(work->progress, task->span.records * task->span.probes);
  work->report->candidates += result->count;
  if (result->count == 0)
    return TRUE;
  gint64 begin = clock_now();
  gboolean added = merge(work, &task->span, result, error);
  trace_work(worker->trace, ACTIVITY_MERGE, "merge", begin, result->count * sizeof(Candidate));
  return added;
}

static gboolean collect(Worker *worker, GError **error) {
  const Work *work = worker->work;
  ScanResult result;
  if (!scanner_collect(work->scanner, &result, error))
    return FALSE;
  Task *task = g_queue_pop_head(&worker->running);
  double count = result.overflowed ? scanner_get_capacity(work->scanner) : result.count;
  worker->surplus += MAX(count - 2 * task->expected, 0);
  work->report->met_unscored |= result.met_unscored;
  if (result.overflowed) {
    work->report->repeated_scans++;
    pace_overflowed(task->pace, task->span.records);
    g_queue_insert_sorted(&worker->waiting, task, compare_tasks, NULL);
    return scanner_dismiss(work->scanner, error);
  }
  gboolean accepted = accept(worker, task, &result, error);
  task_free(task);
  return accepted && scanner_dismiss(work->scanner, error);
}

static gboolean is_flooded(const Worker *worker) {
  double matches = (double)worker->work->probes->count * (double)collector_get_depth(worker->work->collector);
  return worker->may_seed && worker->surplus > 16 * matches + 65536;
}

static gboolean step(Worker *worker, GError **error) {
  const Work *work = worker->work;
  if (g_cancellable_set_error_if_cancelled(work->cancellable, error))
    return FALSE;
  if (is_flooded(worker)) {
    /* Seeding uses the scanner, so the scans under way must end first. It is done only once. */
    if (worker->running.length > 0)
      return collect(worker, error);
    worker->may_seed = FALSE;
    return work->on_flood(work, error);
  }
  const Task *next = g_queue_peek_head(&worker->waiting);
  guint64 records = next && worker->running.length < SCAN_SLOTS ? pace_allow(next->pace, next->span.records) : 0;
  if (records > 0)
    return launch(worker, records, error);
  Stream *stream = placement_get_stream(work->placement);
  if (stream && stream_has_room(stream))
    return load(worker, stream, error);
  /* Nothing runs where another device has just taken the last chunk. */
  if (worker->running.length == 0)
    return TRUE;
  return collect(worker, error);
}

gboolean worker_run(const Work *work, GError **error) {
  Device *device = scanner_get_device(work->scanner);
  guint64 depth = collector_get_depth(work->collector);
  g_auto(Worker) worker = {.work = work, .trace = device_get_trace(device), .may_seed = work->on_flood && depth > 0};
  guint32 probes = work->probes->count;
  worker.batch_size =
      (guint32)divide_up(probes, divide_up(probes, scanner_get_most_probes(work->scanner, work->probes)));
  worker.batch_count = (guint32)divide_up(probes, worker.batch_size);
  worker.paces = g_new(Pace, worker.batch_count);
  for (guint32 i = 0; i < worker.batch_count; i++) {
    worker.paces[i] =
        pace_start(worker.batch_size, depth, scanner_get_capacity(work->scanner),
                   work->program->scoring.shape.record_bytes, device_get_info(device)->type == DEVICE_GPU);
    worker.paces[i].head_start = work->head_start;
  }
  while (placement_get_stream(work->placement) || worker.waiting.length || worker.running.length) {
    if (!step(&worker, error))
      return FALSE;
  }
  return TRUE;
}
