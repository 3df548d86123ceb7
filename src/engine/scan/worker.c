#include "engine/scan/worker.h"

#include "engine/scan/task.h"
#include "engine/scan/workspace.h"
#include "engine/score/rescore.h"
#include "support/units.h"

#include <stdatomic.h>

/* With smaller batches, the launches of selecting cost more than it saves. */
#define FEWEST_SELECTING_PROBES 8

typedef struct {
  const Work *work;
  Trace *trace;
  BulkLayout layout; /* its `most_probes` is 0 where scans are direct */
  guint selected;    /* candidates of each probe in a scan, or 0 where the device does not select */
  guint32 batch_size, batch_count;
  Pace *paces;
  GQueue waiting, running; /* of Task */
  double surplus;          /* candidates beyond what was expected */
  gboolean may_seed;
} Worker;

static void worker_clear(Worker *worker) {
  g_queue_clear_full(&worker->waiting, task_free);
  g_queue_clear_full(&worker->running, task_free);
  g_free(worker->paces);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static gboolean filters(const Worker *worker) {
  return worker->layout.most_probes > 0 && worker->work->program->bulk.tiling.filters;
}

static const RiffleSubset *subset_of(const Work *work) {
  return collector_get_query(work->collector)->subset;
}

/* Starts the task at its first record that can be a match, which may leave it none. */
static void skip_useless_records(const Worker *worker, Task *task) {
  const Work *work = worker->work;
  guint64 end = task->span.first_record + task->span.records;
  guint64 first = MAX(task->span.first_record, collector_get_first_useful(work->collector, task->span.first_probe));
  first = subset_find_next(subset_of(work), first, end);
  if (!task->retry)
    progress_advance(work->progress, (first - task->span.first_record) * task->span.probes);
  task->span.first_record = first;
  task->span.records = end - first;
}

static void queue_part(Worker *worker, Chunk **chunk, guint64 first_record, guint64 records) {
  static _Atomic guint64 parts;
  Task task = {.chunk = chunk,
               .part = {++parts, records},
               .part_first = first_record,
               .method = worker->selected > 0 ? METHOD_TRUSTING : METHOD_MERGING};
  for (guint32 batch = 0; batch < worker->batch_count; batch++) {
    guint32 first = batch * worker->batch_size;
    task.span = (PairRange){first_record, records, first, MIN(worker->batch_size, worker->work->probes->count - first)};
    task.batch_pace = &worker->paces[batch];
    skip_useless_records(worker, &task);
    if (task.span.records > 0)
      g_queue_push_tail(&worker->waiting, task_copy(&task));
  }
}

static gboolean load(Worker *worker, Stream *stream, GError **error) {
  const Work *work = worker->work;
  ChunkRange range = stream_take(stream);
  guint64 end = range.first + range.records;
  if (subset_find_next(subset_of(work), range.first, end) == end) {
    progress_advance(work->progress, range.records * work->probes->count);
    return TRUE;
  }
  Chunk *chunk = stream_load(stream, range, work->cancellable, error);
  if (!chunk)
    return FALSE;
  work->report->uploaded_bytes += chunk->uploaded_bytes;
  work->report->scanned_bytes += chunk->records * work->program->scoring.shape.record_bytes;
  guint earlier_tasks = worker->waiting.length;
  guint64 parts = filters(worker) ? divide_up(chunk->records, worker->layout.part_records) : 1;
  guint64 each = divide_up(chunk->records, parts);
  Chunk **held = task_hold_chunk(chunk);
  for (guint64 done = 0; done < chunk->records; done += each)
    queue_part(worker, held, chunk->first + done, MIN(each, chunk->records - done));
  task_drop_chunk(held);
  return worker->waiting.length > earlier_tasks || device_wait(scanner_get_device(work->scanner), chunk->ready, error);
}

/* Returns how many candidates to expect of it. */
static guint32 plan_selection(const Worker *worker, Task *task, Stages *stages) {
  const Pace *pace = task->batch_pace;
  double share = task->method == METHOD_SAMPLING || pace->is_misled ? 1 : pace_passing_share(pace);
  if (share == 1)
    task->method = METHOD_SAMPLING;
  *stages =
      stages_plan(task->span.records, worker->selected, share, worker->work->program->bulk.tiling.most_unfiltered);
  for (guint i = 1; i < stages->count; i++)
    worker->work->report->seed_records += task->span.records >> stages->stages[i].shift;
  double each = MIN(worker->selected, 1.5 * share * (double)task->span.records);
  return (guint32)(each * (double)task_get_pace(task)->probes) + 1;
}

static gboolean launch(Worker *worker, guint64 records, GError **error) {
  const Work *work = worker->work;
  Task *whole = g_queue_peek_head(&worker->waiting), *task = task_copy(whole);
  task->span.records = records;
  g_queue_push_tail(&worker->running, task);
  whole->span.first_record += records;
  whole->span.records -= records;
  if (subset_of(work))
    skip_useless_records(worker, whole);
  if (whole->span.records == 0)
    task_free(g_queue_pop_head(&worker->waiting));

  g_auto(ChunkScope) scope = chunk_open_scope(*task->chunk, scanner_get_device(work->scanner));
  work->report->scans++;
  BulkScan bulk = {&worker->layout, task->part, task->span.first_record - task->part_first};
  ScanRequest request = {.program = work->program,
                         .label = work->label,
                         .chunk = *task->chunk,
                         .probes = work->probes,
                         .collector = work->collector,
                         .span = task->span,
                         .wanted = task->retry ? task->retry->wanted : NULL,
                         .bulk = task->method != METHOD_MERGING || filters(worker) ? &bulk : NULL};
  if (task->method == METHOD_MERGING) {
    task->expected = pace_expect(task_get_pace(task), records);
    pace_launched(task_get_pace(task), records);
  } else {
    request.expected = plan_selection(worker, task, &bulk.stages);
  }
  return scanner_launch(work->scanner, &request, error);
}

static gboolean merge(const Work *work, const Task *task, const Candidate *candidates, guint32 count, GError **error) {
  if (!work->program->host_rescores && task->method != METHOD_MERGING) {
    collector_add_sorted(work->collector, &task->span, candidates, count);
    return TRUE;
  }
  if (!work->program->host_rescores)
    return collector_add(work->collector, &task->span, candidates, count, error);
  Rescoring rescoring = {.scoring = &work->program->scoring,
                         .gallery = placement_get_feed(work->placement),
                         .probes = work->probes,
                         .span = &task->span,
                         .threshold = collector_get_query(work->collector)->threshold};
  g_autofree Candidate *rescored = g_memdup2(candidates, count * sizeof(Candidate));
  return rescore_candidates(&rescoring, rescored, &count, error) &&
         collector_add(work->collector, &task->span, rescored, count, error);
}

/* Takes the task, and puts it back to be done by the next method. */
static void queue_again(Worker *worker, Task *task) {
  worker->work->report->repeated_scans++;
  task->batch_pace->is_misled |= task->method == METHOD_TRUSTING;
  task->method = task->method == METHOD_TRUSTING ? METHOD_SAMPLING : METHOD_MERGING;
  g_queue_insert_sorted(&worker->waiting, task, task_compare, NULL);
}

/* Queues the unproven probes again, and returns the candidates of the others. */
static Candidate *dup_proven(Worker *worker, const Task *task, ScanResult *result) {
  Task *again = task_new_retry(task, result->candidates, result->count);
  Candidate *proven = g_new(Candidate, result->count);
  guint32 count = 0;
  for (const Candidate *candidate = result->candidates; candidate < result->candidates + result->count; candidate++) {
    guint32 place = task->span.first_probe + candidate->probe - again->span.first_probe;
    if (place >= again->span.probes || !again->retry->wanted[place])
      proven[count++] = *candidate;
  }
  queue_again(worker, again);
  result->candidates = proven;
  result->count = count;
  return proven;
}

/* How full the scan came, counted in candidates. */
static guint64 load_of(const Worker *worker, const ScanResult *result) {
  if (!filters(worker))
    return result->count;
  guint64 capacity = scanner_get_capacity(worker->work->scanner);
  return MAX(result->count, result->survivors * capacity / worker->layout.survivor_capacity);
}

static gboolean accept(Worker *worker, const Task *task, ScanResult result, GError **error) {
  const Work *work = worker->work;
  if (task->method == METHOD_MERGING)
    pace_accepted(task_get_pace(task), task->span.records, load_of(worker, &result), result.nanoseconds);
  else
    pace_selected(task_get_pace(task), task->span.records, result.nanoseconds);
  if (!task->retry)
    progress_advance(work->progress, task->span.records * task->span.probes);
  g_autofree Candidate *proven = result.has_unproven ? dup_proven(worker, task, &result) : NULL;
  work->report->candidates += result.count;
  if (result.count == 0)
    return TRUE;
  gint64 begin = clock_now();
  gboolean added = merge(work, task, result.candidates, result.count, error);
  trace_work(worker->trace, ACTIVITY_MERGE, "merge", begin, result.count * sizeof(Candidate));
  return added;
}

static gboolean collect(Worker *worker, GError **error) {
  const Work *work = worker->work;
  const Task *oldest = g_queue_peek_head(&worker->running);
  g_auto(ChunkScope) scope = chunk_open_scope(*oldest->chunk, scanner_get_device(work->scanner));
  ScanResult result;
  if (!scanner_collect(work->scanner, &result, error))
    return FALSE;
  Task *task = g_queue_pop_head(&worker->running);
  work->report->met_unscored |= result.met_unscored;
  if (task->method == METHOD_MERGING) {
    double count = result.overflowed ? scanner_get_capacity(work->scanner) : result.count;
    worker->surplus += MAX(count - 2 * task->expected, 0);
    if (result.overflowed)
      pace_overflowed(task_get_pace(task), task->span.records);
  }
  if (result.overflowed) {
    queue_again(worker, task);
    return scanner_dismiss(work->scanner, error);
  }
  gboolean accepted = accept(worker, task, result, error);
  task_free(task);
  return accepted && scanner_dismiss(work->scanner, error);
}

static gboolean is_flooded(const Worker *worker) {
  double matches = (double)worker->work->probes->count * (double)collector_get_depth(worker->work->collector);
  return worker->may_seed && worker->surplus > 16 * matches + 65536;
}

/* Without a filter, the bulk program has only selection to offer, and the host's bounds may have made that needless. */
static gboolean prefers_direct_scans(const Worker *worker, const Task *task) {
  const Pace *pace = task->batch_pace;
  return task->method == METHOD_TRUSTING && !filters(worker) && !pace->is_misled &&
         pace_merges_cheaply(pace, task->span.records);
}

/* How many records of the next task to scan now, which may be none. */
static guint64 allow_next(Worker *worker) {
  Task *next = g_queue_peek_head(&worker->waiting);
  if (!next || worker->running.length == SCAN_SLOTS)
    return 0;
  if (next->batch_pace > worker->paces)
    pace_follow(next->batch_pace, next->batch_pace - 1);
  if (prefers_direct_scans(worker, next))
    next->method = METHOD_MERGING;
  guint64 most = scanner_get_most_records(worker->work->scanner, &worker->work->program->scoring);
  if (next->method == METHOD_MERGING)
    return pace_allow(task_get_pace(next), MIN(next->span.records, most));
  /* Even pieces leave no short one at the end. */
  return divide_up(next->span.records, divide_up(next->span.records, MIN(next->batch_pace->selecting_span, most)));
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
  guint64 records = allow_next(worker);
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

guint worker_selected_count(const ScanProgram *program, const Collector *collector) {
  const Query *query = collector_get_query(collector);
  /* A probe's best records may all be of one group. */
  if (query->record_groups || query->own_groups)
    return 0;
  guint64 depth = collector_get_depth(collector);
  /* Under --self, one of a probe's candidates may be the probe. */
  guint64 wanted = depth + (query->self ? 1 : 0);
  return program->bulk.scan && depth > 0 && wanted <= MAX_SELECTED ? (guint)wanted : 0;
}

static guint64 count_chunk_records(const Arrangement *arrangement) {
  guint64 most = 0;
  for (const Segment *it = arrangement->segments; it < arrangement->segments + arrangement->segment_count; it++)
    most = MAX(most, MIN(it->chunk_records, it->records));
  return most;
}

/* Lowers `most_probes` to what a scan can take if the device is to select. */
static gboolean prepare_bulk(Worker *worker, guint32 *most_probes, GError **error) {
  const Work *work = worker->work;
  guint selected = worker_selected_count(work->program, work->collector);
  BulkNeed need = {work->program, scanner_get_unit(work->scanner), MIN(*most_probes, work->probes->count),
                   count_chunk_records(placement_get_arrangement(work->placement))};
  if (need.chunk_records == 0 || (selected == 0 && !work->program->bulk.tiling.filters))
    return TRUE;
  if (!bulk_space_prepare(scanner_get_bulk_space(work->scanner), scanner_get_device(work->scanner), &need,
                          &worker->layout, error))
    return FALSE;
  if (selected == 0)
    return TRUE;
  guint32 most =
      MIN(bulk_layout_most_selecting(&worker->layout, selected), scanner_get_capacity(work->scanner) / selected);
  if (most >= MIN(FEWEST_SELECTING_PROBES, need.probes)) {
    worker->selected = selected;
    *most_probes = most;
  }
  return TRUE;
}

/* Batches are about equal, and whole tiles of a filter where they can be. */
static guint32 choose_batch_size(const Worker *worker, guint32 most) {
  guint32 probes = worker->work->probes->count;
  guint32 tile = filters(worker) ? worker->work->program->bulk.tiling.probe_tile : 1;
  if (probes <= most || tile > most)
    tile = 1;
  guint64 tiles = divide_up(probes, tile), batches = divide_up(tiles, MAX(most / tile, 1));
  return (guint32)divide_up(tiles, MAX(batches, 1)) * tile;
}

gboolean worker_run(const Work *work, GError **error) {
  Device *device = scanner_get_device(work->scanner);
  guint64 depth = collector_get_depth(work->collector);
  g_auto(Worker) worker = {.work = work, .trace = device_get_trace(device), .may_seed = work->on_flood && depth > 0};
  guint32 most_probes = scanner_get_most_probes(work->scanner, &work->program->scoring);
  if (!prepare_bulk(&worker, &most_probes, error))
    return FALSE;
  worker.batch_size = choose_batch_size(&worker, most_probes);
  worker.batch_count = (guint32)divide_up(work->probes->count, worker.batch_size);
  worker.paces = g_new(Pace, worker.batch_count);
  for (guint32 i = 0; i < worker.batch_count; i++) {
    worker.paces[i] = pace_start(worker.batch_size, depth, scanner_get_capacity(work->scanner), work->program,
                                 device_get_info(device));
    worker.paces[i].head_start = work->head_start;
  }
  while (placement_get_stream(work->placement) || worker.waiting.length || worker.running.length) {
    if (!step(&worker, error))
      return FALSE;
  }
  return TRUE;
}
