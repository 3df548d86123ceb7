#include "diagnose/report.h"

#include "diagnose/operation.h"
#include "support/json.h"

#include <math.h>

#define DIAGNOSIS_FORMAT 1
/* These keep the report of any trace small. A count beside each list gives its full length. */
#define MOST_EVENTS 100
#define MOST_SITES 100
#define MOST_PROFILE_ENTRIES 1000

static void set_count_or_null(json_object *object, const char *key, guint64 count) {
  json_set(object, key, count ? json_object_new_uint64(count) : NULL);
}

static void describe_frame(const StackFrame *frame, json_object *object) {
  json_set_text_or_null(object, "function", frame->function);
  json_set_text_or_null(object, "file", frame->file);
  set_count_or_null(object, "line", frame->line);
  json_set_text_or_null(object, "module", frame->module);
  set_count_or_null(object, "offset", frame->offset);
}

static void describe_site(const Stack *stack, const FindingSite *site, json_object *object) {
  const StackFrame *frame = stack_get_site(stack);
  describe_frame(frame ? frame : &(StackFrame){0}, object);
  json_set_count(object, "count", site->count);
  json_set_count(object, "bytes", site->bytes);
  json_set_number(object, "seconds_lost", site->seconds_lost);
  json_object *frames = json_add_array(object, "stack");
  for (guint32 i = 0; stack && i < stack->count; i++)
    describe_frame(&stack->frames[i], json_append_object(frames));
}

static void describe_sites(const Diagnosis *diagnosis, const Finding *finding, json_object *object) {
  json_set_count(object, "site_count", finding->sites->len);
  json_object *sites = json_add_array(object, "sites");
  for (guint i = 0; i < MIN(finding->sites->len, MOST_SITES); i++) {
    const FindingSite *site = &g_array_index(finding->sites, FindingSite, i);
    describe_site(side_tables_get_stack(diagnosis->side_tables, site->stack), site, json_append_object(sites));
  }
}

static void describe_finding(const Diagnosis *diagnosis, const Finding *finding, json_object *object) {
  json_set_text(object, "rule", finding->rule);
  json_set_number(object, "seconds_lost", finding->seconds_lost);
  json_set_count(object, "bytes_wasted", finding->bytes_wasted);
  json_set_boolean(object, "is_incorrect", finding->is_incorrect);
  json_set_text(object, "evidence", finding->evidence);
  json_set_text(object, "remedy", finding->remedy);
  json_object *options = json_add_object(object, "options");
  for (guint i = 0; i < finding->option_count; i++)
    json_set_text(options, finding->options[i].name, finding->options[i].value);
  json_set_text_or_null(object, "cure", finding->cure ? finding->cure->name : NULL);
  json_set_number(object, "seconds_covered", finding->seconds_covered);
  describe_sites(diagnosis, finding, object);
  json_set_number(object, "begin_seconds", to_seconds((double)finding->begin));
  json_set_number(object, "end_seconds", to_seconds((double)finding->end));
  json_set_count(object, "event_count", finding->events->len);
  json_object *events = json_add_array(object, "events");
  for (guint i = 0; i < MIN(finding->events->len, MOST_EVENTS); i++)
    json_object_array_add(events, json_object_new_uint64(g_array_index(finding->events, guint64, i)));
}

static void add_cure(const Diagnosis *diagnosis, json_object *document) {
  double covered = diagnosis_covered_seconds(diagnosis);
  if (covered <= 0) {
    json_set(document, "cure", NULL);
    return;
  }
  json_object *object = json_add_object(document, "cure");
  g_autofree char *command = diagnosis_dup_cure_command(diagnosis);
  json_set_text(object, "command", command);
  json_set_number(object, "seconds_covered", covered);
  json_set_number(object, "predicted_seconds", diagnosis->seconds - covered);
}

static void describe_transfers(const Diagnosis *diagnosis, json_object *rows) {
  for (guint i = 0; i < TRAFFIC_COUNT * MEMORY_COUNT; i++) {
    const TransferTotal *total = &diagnosis->transfers[i / MEMORY_COUNT][i % MEMORY_COUNT];
    if (total->count == 0)
      continue;
    json_object *row = json_append_object(rows);
    json_set_text(row, "direction", traffic_name(i / MEMORY_COUNT));
    json_set_text(row, "memory", memory_name(i % MEMORY_COUNT));
    json_set_count(row, "count", total->count);
    json_set_count(row, "bytes", total->bytes);
    json_set_number(row, "seconds", total->seconds);
    json_set_number(row, "bytes_per_second", transfer_total_rate(total));
  }
}

static void add_site(const Diagnosis *diagnosis, guint32 stack, json_object *object) {
  const StackFrame *frame = stack_get_site(side_tables_get_stack(diagnosis->side_tables, stack));
  if (frame)
    describe_frame(frame, json_add_object(object, "site"));
  else
    json_set(object, "site", NULL);
}

static void add_work_size(json_object *object, const char *key, const guint64 *sizes) {
  json_object *array = sizes[0] ? json_object_new_array() : NULL;
  for (gsize i = 0; i < 3 && sizes[i]; i++)
    json_object_array_add(array, json_object_new_uint64(sizes[i]));
  json_set(object, key, array);
}

static void describe_entry(const Diagnosis *diagnosis, const ProfileEntry *entry, json_object *object) {
  json_set_text(object, "name", entry->name);
  json_set_count(object, "count", entry->count);
  json_set_number(object, "seconds", entry->timed_count ? entry->seconds : NAN);
  json_set_number(object, "median_seconds", entry->timed_count ? entry->median_seconds : NAN);
  json_set_number(object, "worst_seconds", entry->timed_count ? entry->worst_seconds : NAN);
  json_set_count(object, "bytes", entry->bytes);
  const KernelLaunch *launch = side_tables_get_launch(diagnosis->side_tables, entry->launch);
  if (launch) {
    add_work_size(object, "global_size", launch->global_size);
    add_work_size(object, "local_size", launch->local_size);
  }
  add_site(diagnosis, entry->stack, object);
}

static void describe_entries(const Diagnosis *diagnosis, const GArray *entries, json_object *list) {
  for (guint i = 0; i < MIN(entries->len, MOST_PROFILE_ENTRIES); i++)
    describe_entry(diagnosis, &g_array_index(entries, ProfileEntry, i), json_append_object(list));
}

static void describe_buffer(const Diagnosis *diagnosis, const BufferProfile *buffer, json_object *object) {
  json_set_text(object, "name", buffer->name);
  json_set_count(object, "count", buffer->count);
  json_set_number(object, "seconds", buffer->seconds);
  json_set_count(object, "bytes", buffer->bytes);
  json_set_text(object, "memory", memory_name(buffer->memory));
  json_set_count(object, "launches", buffer->launches);
  json_set_count(object, "uploaded_bytes", buffer->uploaded_bytes);
  json_set_count(object, "downloaded_bytes", buffer->downloaded_bytes);
  json_set_number(object, "begin_seconds", to_seconds((double)buffer->lifetime.begin));
  json_set_number(object, "end_seconds", to_seconds((double)buffer->lifetime.end));
  json_set_boolean(object, "is_released", buffer->is_released);
  add_site(diagnosis, buffer->stack, object);
}

static void describe_profile(const Diagnosis *diagnosis, json_object *object) {
  const Profile *profile = &diagnosis->profile;
  describe_entries(diagnosis, profile->kernels, json_add_array(object, "kernels"));
  describe_entries(diagnosis, profile->calls, json_add_array(object, "calls"));
  json_object *buffers = json_add_array(object, "buffers");
  for (guint i = 0; i < MIN(profile->buffers->len, MOST_PROFILE_ENTRIES); i++)
    describe_buffer(diagnosis, &g_array_index(profile->buffers, BufferProfile, i), json_append_object(buffers));
  json_set_count(object, "kernel_count", profile->kernels->len);
  json_set_count(object, "call_count", profile->calls->len);
  json_set_count(object, "buffer_count", profile->buffer_count);
  json_set_count(object, "peak_bytes", profile->peak_bytes);
  json_set_count(object, "unreleased_bytes", profile->unreleased_bytes);
}

static void describe_wall_time(const Diagnosis *diagnosis, json_object *object) {
  static const char *const keys[WALL_PART_COUNT] = {[WALL_RUN] = "run",
                                                    [WALL_FIRST_BUILDS] = "first_builds",
                                                    [WALL_SETUP] = "setup",
                                                    [WALL_BEFORE_WORK] = "before_work",
                                                    [WALL_AFTER_WORK] = "after_work",
                                                    [WALL_HASHING] = "hashing"};
  json_set_number(object, "total", diagnosis_wall_seconds(diagnosis));
  for (WallPart part = 0; part < WALL_PART_COUNT; part++)
    json_set_number(object, keys[part], diagnosis->wall_seconds[part]);
}

static void describe_call(const Diagnosis *diagnosis, const char *name, guint32 stack, json_object *object) {
  json_set_text(object, "name", name);
  add_site(diagnosis, stack, object);
}

static void describe_gaps(const Diagnosis *diagnosis, json_object *list) {
  for (guint i = 0; i < MIN(diagnosis->gaps->len, MOST_SITES); i++) {
    const GapTotal *gap = &g_array_index(diagnosis->gaps, GapTotal, i);
    json_object *object = json_append_object(list);
    describe_call(diagnosis, gap->after, gap->after_stack, json_add_object(object, "after"));
    describe_call(diagnosis, gap->before, gap->before_stack, json_add_object(object, "before"));
    json_set_count(object, "count", gap->count);
    json_set_number(object, "seconds", gap->seconds);
    json_set_number(object, "processor_seconds", gap->processor_seconds);
  }
}

void diagnosis_print_json(const Diagnosis *diagnosis, FILE *stream) {
  static const char *const busy_keys[VERDICT_COUNT] = {"link", "kernel", "host", "latency"};
  g_autoptr(json_object) document = json_new_document(DIAGNOSIS_FORMAT);
  json_set(document, "verdict", diagnosis->no_verdict ? NULL : json_new_text(verdict_name(diagnosis->verdict)));
  json_set_text_or_null(document, "no_verdict", diagnosis->no_verdict);
  json_object *findings = json_add_array(document, "findings");
  for (guint i = 0; i < diagnosis->findings->len; i++)
    describe_finding(diagnosis, diagnosis_get_finding(diagnosis, i), json_append_object(findings));
  add_cure(diagnosis, document);
  json_set_boolean(document, "losses_are_least", diagnosis->losses_are_least);
  json_object *all_unchecked = json_add_array(document, "unchecked");
  for (guint i = 0; i < diagnosis->unchecked->len; i++) {
    json_object *unchecked = json_append_object(all_unchecked);
    json_set_text(unchecked, "rule", g_array_index(diagnosis->unchecked, Unchecked, i).rule);
    json_set_text(unchecked, "reason", g_array_index(diagnosis->unchecked, Unchecked, i).reason);
  }
  json_set_number(document, "seconds", diagnosis->seconds);
  json_set_count(document, "commands", diagnosis->commands);
  describe_wall_time(diagnosis, json_add_object(document, "wall_seconds"));
  describe_gaps(diagnosis, json_add_array(document, "gaps"));
  json_object *busy = json_add_object(document, "busy_seconds");
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    json_set_number(busy, busy_keys[verdict], diagnosis->busy_seconds[verdict]);
  json_object *stages = json_add_object(document, "stage_seconds");
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++)
    json_set_number(stages, host_stages[stage].name, diagnosis->is_own ? diagnosis->stage_seconds[stage] : NAN);
  json_set_number(document, "transfer_seconds", diagnosis->figures.of[FIGURE_TRANSFER_TIME]);
  json_set_number(document, "idle_seconds", diagnosis->figures.of[FIGURE_IDLE_TIME]);
  json_set_number(document, "overlap", diagnosis->figures.of[FIGURE_OVERLAP]);
  describe_transfers(diagnosis, json_add_array(document, "transfers"));
  describe_profile(diagnosis, json_add_object(document, "profile"));
  json_set_count(document, "dropped_records", diagnosis->facts.dropped_records);
  json_set_text_or_null(document, "unrecorded", diagnosis->unrecorded);
  json_print(document, stream);
}
