#include "story.h"

static gint64 time_of(const Story *story, gint64 microseconds) {
  return trace_get_origin(story->trace) + microseconds * 1000;
}

Story story_start(gboolean shares_host_memory) {
  Story story = {trace_new(TRACE_DEFAULT_CAPACITY), .ends = g_array_new(FALSE, TRUE, sizeof(gint64))};
  g_array_set_size(story.ends, 1);
  trace_append(story.trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "Made-up", .flags = shares_host_memory});
  for (guint32 queue = 1; queue <= STORY_QUEUES; queue++)
    trace_append(story.trace, &(TraceRecord){.kind = RECORD_QUEUE, .queue = queue, .name = "Queue"});
  return story;
}

void story_clear(Story *story) {
  trace_unref(story->trace);
  g_array_unref(story->ends);
}

static guint64 add_call(Story *story, const Step *step, gboolean enqueued, gint64 returned) {
  guint64 id = story->ends->len;
  g_array_append_val(story->ends, story->queue_ends[step->queue]);
  trace_append(story->trace, &(TraceRecord){.kind = RECORD_CALL,
                                            .activity = step->activity,
                                            .memory = step->memory,
                                            .blocking = step->blocking,
                                            .enqueued = enqueued,
                                            .status = step->status,
                                            .queue = step->queue + 1,
                                            .id = id,
                                            .name = step->name ? step->name : activity_name(step->activity),
                                            .device = step->device,
                                            .processor_time = step->on_core * 1000,
                                            .label = step->label,
                                            .flags = step->flags,
                                            .buffer = step->buffer,
                                            .bytes = step->bytes,
                                            .host_address = step->address,
                                            .begin = time_of(story, story->now),
                                            .end = time_of(story, returned),
                                            .waits = {step->after}});
  story->now = returned;
  return id;
}

guint64 story_enqueue(Story *story, Step step) {
  gint64 queued = story->now, *queue_end = &story->queue_ends[step.queue];
  gint64 ready = MAX(*queue_end, g_array_index(story->ends, gint64, step.after));
  gint64 start = MAX(queued + step.call, ready) + step.delay;
  *queue_end = start + step.run + step.hidden;
  guint64 id = add_call(story, &step, TRUE, step.blocking ? *queue_end : queued + step.call);
  trace_append(story->trace, &(TraceRecord){.kind = RECORD_COMPLETION,
                                            .id = id,
                                            .stamps = {time_of(story, queued), time_of(story, queued),
                                                       time_of(story, start), time_of(story, start + step.run)}});
  return id;
}

guint64 story_call(Story *story, Step step) {
  return add_call(story, &step, FALSE, story->now + step.call);
}

void story_finish(Story *story, guint32 queue, gint64 wake) {
  Step step = {ACTIVITY_WAIT, .queue = queue, .blocking = TRUE};
  add_call(story, &step, FALSE, MAX(story->now, story->queue_ends[queue]) + wake);
}

static void add_span(Story *story, RecordKind kind, Activity activity, const char *name, gint64 begin) {
  trace_append(story->trace, &(TraceRecord){.kind = kind,
                                            .activity = activity,
                                            .name = name,
                                            .begin = time_of(story, begin),
                                            .end = time_of(story, story->now)});
}

void story_stage(Story *story, gint64 time) {
  story->now += time;
  add_span(story, RECORD_WORK, ACTIVITY_STAGE, "stage", story->now - time);
}

void story_sample_core_wait(Story *story, gint64 more) {
  story->core_wait += more * 1000;
  gint64 now = time_of(story, story->now);
  trace_append(
      story->trace,
      &(TraceRecord){
          .kind = RECORD_CORE_WAIT, .name = CORE_WAIT_NAME, .begin = now, .end = now, .core_wait = story->core_wait});
}

void story_phase(Story *story, const char *name, gint64 begin) {
  add_span(story, RECORD_PHASE, ACTIVITY_PHASE, name, begin);
}

Diagnosis *story_diagnose(const Story *story, double link) {
  g_autoptr(Profile) profile = profile_new(story->trace);
  profile_set_link(profile, 0, link, link);
  Diagnosis *diagnosis = diagnosis_new(profile);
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
