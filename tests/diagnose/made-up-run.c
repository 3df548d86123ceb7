#include "made-up-run.h"

#include "trace/chrome.h"

static gint64 time_of(const MadeUpRun *made_up, gint64 microseconds) {
  return trace_get_origin(made_up->trace) + microseconds * 1000;
}

MadeUpRun made_up_start(gboolean shares_host_memory) {
  MadeUpRun made_up = {trace_new(TRACE_DEFAULT_CAPACITY), .ends = g_array_new(FALSE, TRUE, sizeof(gint64))};
  g_array_set_size(made_up.ends, 1);
  trace_append(made_up.trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "Made-up", .flags = shares_host_memory});
  for (guint32 queue = 1; queue <= MADE_UP_QUEUES; queue++)
    trace_append(made_up.trace, &(TraceRecord){.kind = RECORD_QUEUE, .queue = queue, .name = "Queue"});
  return made_up;
}

void made_up_clear(MadeUpRun *made_up) {
  trace_unref(made_up->trace);
  g_array_unref(made_up->ends);
}

void made_up_set_details(MadeUpRun *made_up, TraceFacts facts) {
  facts.program = "made-up";
  facts.has_details = TRUE;
  trace_set_facts(made_up->trace, &facts);
}

guint32 made_up_add_launch(MadeUpRun *made_up, const BufferArgument *arguments) {
  guint32 count = 0;
  while (arguments[count].buffer)
    count++;
  g_autofree KernelLaunch *launch = g_malloc0(kernel_launch_size(count));
  launch->count = count;
  for (guint32 i = 0; i < count; i++)
    launch->arguments[i] = arguments[i];
  return side_tables_add_launch(trace_get_side_tables(made_up->trace), launch);
}

static guint64 add_call(MadeUpRun *made_up, const Step *step, gboolean enqueued, gint64 returned) {
  guint64 id = made_up->ends->len;
  gboolean makes_buffer = step->activity == ACTIVITY_ALLOCATE && !step->buffer;
  g_array_append_val(made_up->ends, made_up->queue_ends[step->queue]);
  trace_append(made_up->trace, &(TraceRecord){.kind = RECORD_CALL,
                                              .activity = step->activity,
                                              .memory = step->memory,
                                              .blocking = step->blocking,
                                              .enqueued = enqueued,
                                              .status = step->status,
                                              .queue = step->queue + 1,
                                              .id = id,
                                              .name = step->name ? step->name : activity_name(step->activity),
                                              .process = step->process,
                                              .device = step->device,
                                              .processor_time = step->on_core * 1000,
                                              .pause_processor_time = made_up->pause_on_core * 1000,
                                              .label = step->label,
                                              .stack = step->stack,
                                              .launch = step->launch,
                                              .flags = step->flags,
                                              .buffer = makes_buffer ? id : step->buffer,
                                              .traffic = step->traffic,
                                              .other_buffer = step->other_buffer,
                                              .offset = step->offset,
                                              .content = step->content,
                                              .thread = step->thread,
                                              .unreturned = step->unreturned,
                                              .bytes = step->bytes,
                                              .host_address = step->address,
                                              .begin = time_of(made_up, made_up->now),
                                              .end = time_of(made_up, returned),
                                              .waits = {step->after, step->also_after}});
  made_up->now = returned;
  made_up->pause_on_core = 0;
  return id;
}

guint64 made_up_enqueue(MadeUpRun *made_up, Step step) {
  if (step.never_runs)
    return add_call(made_up, &step, TRUE, made_up->now + step.call);
  gint64 queued = made_up->now, *queue_end = &made_up->queue_ends[step.queue];
  gint64 ready = MAX(*queue_end, g_array_index(made_up->ends, gint64, step.after));
  gint64 start = MAX(queued + step.call, ready) + step.delay;
  *queue_end = start + step.run + step.hidden;
  guint64 id = add_call(made_up, &step, TRUE, step.blocking ? *queue_end : queued + step.call);
  trace_append(made_up->trace, &(TraceRecord){.kind = RECORD_COMPLETION,
                                              .id = id,
                                              .stamps = {time_of(made_up, queued), time_of(made_up, queued),
                                                         time_of(made_up, start), time_of(made_up, start + step.run)}});
  return id;
}

guint64 made_up_call(MadeUpRun *made_up, Step step) {
  return add_call(made_up, &step, FALSE, made_up->now + step.call);
}

void made_up_finish(MadeUpRun *made_up, guint32 queue, gint64 wake) {
  Step step = {ACTIVITY_WAIT, .queue = queue, .blocking = TRUE};
  add_call(made_up, &step, FALSE, MAX(made_up->now, made_up->queue_ends[queue]) + wake);
}

static void add_span(MadeUpRun *made_up, RecordKind kind, Activity activity, const char *name, gint64 begin) {
  trace_append(made_up->trace, &(TraceRecord){.kind = kind,
                                              .activity = activity,
                                              .name = name,
                                              .begin = time_of(made_up, begin),
                                              .end = time_of(made_up, made_up->now)});
}

void made_up_pause(MadeUpRun *made_up, gint64 time, gint64 on_core) {
  made_up->now += time;
  made_up->pause_on_core = MAX(on_core, 1);
}

void made_up_work(MadeUpRun *made_up, Activity activity, const char *name, gint64 time) {
  made_up->now += time;
  add_span(made_up, RECORD_WORK, activity, name, made_up->now - time);
}

void made_up_stage(MadeUpRun *made_up, gint64 time) {
  made_up_work(made_up, ACTIVITY_STAGE, "stage", time);
}

void made_up_sample_core_wait(MadeUpRun *made_up, gint64 more) {
  made_up->core_wait += more * 1000;
  gint64 now = time_of(made_up, made_up->now);
  trace_append(
      made_up->trace,
      &(TraceRecord){
          .kind = RECORD_CORE_WAIT, .name = CORE_WAIT_NAME, .begin = now, .end = now, .core_wait = made_up->core_wait});
}

void made_up_phase(MadeUpRun *made_up, const char *name, gint64 begin) {
  add_span(made_up, RECORD_PHASE, ACTIVITY_PHASE, name, begin);
}

void made_up_save(const MadeUpRun *made_up, const char *path) {
  FILE *file = fopen(path, "w");
  g_assert_nonnull(file);
  trace_write_chrome(made_up->trace, file);
  g_assert_cmpint(fclose(file), ==, 0);
}

Diagnosis *made_up_diagnose(const MadeUpRun *made_up, double link) {
  g_autoptr(OperationTable) table = operation_table_new(made_up->trace);
  table_set_link(table, 0, link, link);
  Diagnosis *diagnosis = diagnosis_new(table, NULL);
  double lost = 0;
  for (guint i = 0; i < diagnosis->findings->len; i++)
    lost += diagnosis_get_finding(diagnosis, i)->seconds_lost;
  g_assert_cmpfloat(lost, <=, diagnosis->seconds + 1e-9);
  return diagnosis;
}

void assert_findings(const Diagnosis *diagnosis, const char *rules) {
  g_autoptr(GString) found = g_string_new(NULL);
  for (guint i = 0; i < diagnosis->findings->len; i++)
    g_string_append_printf(found, "%s%s", i > 0 ? " " : "", diagnosis_get_finding(diagnosis, i)->rule);
  g_assert_cmpstr(found->str, ==, rules);
}

const char *find_unchecked(const Diagnosis *diagnosis, const char *rule) {
  for (guint i = 0; i < diagnosis->unchecked->len; i++) {
    const Unchecked *unchecked = &g_array_index(diagnosis->unchecked, Unchecked, i);
    if (g_str_equal(unchecked->rule, rule))
      return unchecked->reason;
  }
  return NULL;
}
