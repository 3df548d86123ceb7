#include "diagnose/operation.h"

#include "support/error.h"

#include <string.h>

/* CL_MEM_COPY_HOST_PTR */
#define COPIES_HOST_POINTER (1 << 5)

typedef struct {
  Profile *profile;
  GHashTable *open_commands; /* id -> index + 1 */
  GHashTable *kernels;       /* the labels seen */
} Intake;

static Intake intake_start(void) {
  Profile *profile = g_new(Profile, 1);
  *profile = (Profile){.operations = g_array_new(FALSE, FALSE, sizeof(Operation)),
                       .dependencies = g_array_new(FALSE, FALSE, sizeof(Dependency)),
                       .failures = g_array_new(FALSE, FALSE, sizeof(Failure)),
                       .devices = g_array_new(FALSE, FALSE, sizeof(ProfiledDevice)),
                       .core_waits = g_array_new(FALSE, FALSE, sizeof(CoreWaitSample)),
                       .searches = spans_new(),
                       .work = spans_new(),
                       .staging = spans_new()};
  return (Intake){profile, g_hash_table_new(NULL, NULL), g_hash_table_new(g_str_hash, g_str_equal)};
}

void profile_free(Profile *profile) {
  GArray *arrays[] = {profile->operations, profile->dependencies, profile->failures, profile->devices,
                      profile->searches,   profile->work,         profile->staging,  profile->core_waits};
  for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_free(profile);
}

static guint find_device(Profile *profile, const TraceRecord *record) {
  for (guint i = profile->devices->len; i-- > 0;) {
    const ProfiledDevice *device = &g_array_index(profile->devices, ProfiledDevice, i);
    if (device->process == record->process && device->number == record->device)
      return i;
  }
  ProfiledDevice device = {record->process, record->device};
  g_array_append_val(profile->devices, device);
  return profile->devices->len - 1;
}

static void note_failure(Profile *profile, const TraceRecord *call, gint32 status) {
  Failure failure = {call->id, call->name, status};
  if (status < 0)
    g_array_append_val(profile->failures, failure);
}

static Traffic traffic_of(const TraceRecord *call) {
  switch (call->activity) {
  case ACTIVITY_WRITE:
    return TRAFFIC_UPLOAD;
  case ACTIVITY_READ:
    return TRAFFIC_DOWNLOAD;
  case ACTIVITY_KERNEL:
    return TRAFFIC_SCAN;
  default:
    return call->traffic;
  }
}

static Form form_of(const TraceRecord *call) {
  if (call->activity == ACTIVITY_OTHER)
    return strstr(call->name, "Barrier") || strstr(call->name, "Marker") ? FORM_BARRIER : FORM_PLAIN;
  if (strstr(call->name, "Image"))
    return FORM_IMAGE;
  return g_str_has_suffix(call->name, "Rect") ? FORM_RECTANGLE : FORM_PLAIN;
}

/* A small buffer takes longer to make than to fill. So does one that a card pins, and that is filled on the host. */
static gboolean uploads_contents(const TraceRecord *call, const ProfiledDevice *device) {
  gboolean fills = call->activity == ACTIVITY_ALLOCATE && call->status == 0 && call->memory != MEMORY_SVM &&
                   (call->flags & COPIES_HOST_POINTER);
  return fills && call->bytes >= BULK_BYTES && (device->shares_host_memory || !memory_is_pinned(call->memory));
}

static void add_call(Intake *intake, const TraceEvent *event) {
  Profile *profile = intake->profile;
  const TraceRecord *call = event->record;
  Operation operation = {.id = call->id,
                         .buffer = call->buffer,
                         .bytes = call->bytes,
                         .call_begin = event->begin,
                         .call_end = event->end,
                         .processor_time = call->processor_time,
                         .begin = event->end,
                         .end = event->end,
                         .queue = call->queue,
                         .device = find_device(profile, call),
                         .form = form_of(call),
                         .activity = call->activity,
                         .memory = call->memory,
                         .traffic = call->status < 0 ? TRAFFIC_NONE : traffic_of(call),
                         .blocking = call->blocking || call->activity == ACTIVITY_WAIT,
                         .enqueued = call->enqueued,
                         .failed = call->status < 0,
                         .waits_for_more = call->wait_count && call->waits[TRACE_MAX_WAITS - 1],
                         .misaligned = record_get_pointer_class(call) == POINTER_MISALIGNED,
                         .moves_chunk = g_strcmp0(call->label, "chunk") == 0 && call->activity != ACTIVITY_KERNEL};
  operation.map_flags = is_mapping(&operation) ? call->flags : 0;
  if (uploads_contents(call, device_of(profile, &operation))) {
    operation.traffic = TRAFFIC_UPLOAD;
    operation.has_command = TRUE;
    operation.begin = operation.call_begin;
  }
  if (call->activity == ACTIVITY_KERNEL)
    operation.first_launch = g_hash_table_add(intake->kernels, (gpointer)(call->label ? call->label : ""));
  g_array_append_val(profile->operations, operation);
  if (call->enqueued)
    g_hash_table_insert(intake->open_commands, GSIZE_TO_POINTER(call->id), GUINT_TO_POINTER(profile->operations->len));
  for (gsize i = 0; i < TRACE_MAX_WAITS && call->waits[i]; i++)
    g_array_append_vals(profile->dependencies, &(Dependency){call->id, call->waits[i]}, 1);
  note_failure(profile, call, call->status);
}

static void add_command(Intake *intake, const TraceEvent *event) {
  gpointer place = NULL;
  if (!g_hash_table_steal_extended(intake->open_commands, GSIZE_TO_POINTER(event->record->id), NULL, &place))
    return;
  Operation *operation = profile_get_operation(intake->profile, GPOINTER_TO_UINT(place) - 1);
  operation->has_command = event->completion->status >= 0;
  operation->has_stamps = operation->has_command && event->completion->stamps[STAMP_QUEUED];
  operation->failed = !operation->has_command;
  /* A barrier's event may span its wait for other commands. */
  operation->begin = operation->form == FORM_BARRIER ? event->end : event->begin;
  operation->end = event->end;
  note_failure(intake->profile, event->record, event->completion->status);
}

static void on_event(const TraceEvent *event, gpointer data) {
  Intake *intake = data;
  Profile *profile = intake->profile;
  const TraceRecord *record = event->record;
  if (event->completion) {
    add_command(intake, event);
  } else if (record->kind == RECORD_CALL) {
    add_call(intake, event);
  } else if (record->kind == RECORD_DEVICE) {
    guint index = find_device(profile, record);
    ProfiledDevice *device = &g_array_index(profile->devices, ProfiledDevice, index);
    device->name = record->name;
    device->shares_host_memory = record->flags != 0;
  } else if (record->kind == RECORD_CORE_WAIT) {
    CoreWaitSample sample = {record->process, event->begin, record->core_wait};
    g_array_append_val(profile->core_waits, sample);
  } else if (record->kind == RECORD_WORK) {
    spans_add(profile->work, event->begin, event->end);
    if (record->activity == ACTIVITY_STAGE)
      spans_add(profile->staging, event->begin, event->end);
  } else if (record->kind == RECORD_PHASE) {
    profile->is_own = TRUE;
    /* A pass that was broken off is judged only for want of a whole one. */
    if (g_str_equal(record->name, "search") ||
        (g_str_equal(record->name, "unfinished search") && !profile->searches->len))
      spans_add(profile->searches, event->begin, event->end);
  }
}

static int compare_calls(gconstpointer first, gconstpointer second) {
  const Operation *a = first, *b = second;
  return (a->call_begin > b->call_begin) - (a->call_begin < b->call_begin);
}

/* For Dependency and Failure, which start with an id. */
static int compare_ids(gconstpointer first, gconstpointer second) {
  guint64 a = *(const guint64 *)first, b = *(const guint64 *)second;
  return (a > b) - (a < b);
}

static int compare_samples(gconstpointer first, gconstpointer second) {
  const CoreWaitSample *a = first, *b = second;
  if (a->process != b->process)
    return a->process < b->process ? -1 : 1;
  return (a->time > b->time) - (a->time < b->time);
}

static Profile *intake_finish(Intake *intake) {
  Profile *profile = intake->profile;
  g_hash_table_unref(intake->open_commands);
  g_hash_table_unref(intake->kernels);
  g_array_sort(profile->operations, compare_calls);
  g_array_sort(profile->dependencies, compare_ids);
  g_array_sort(profile->failures, compare_ids);
  g_array_sort(profile->core_waits, compare_samples);
  spans_settle(profile->searches);
  /* The same goes for a pass whose start was dropped. */
  if (profile->facts.dropped_records && profile->searches->len > 1 && profile->operations->len > 0 &&
      spans_get(profile->searches, 0)->begin < profile_get_operation(profile, 0)->call_begin)
    g_array_remove_index(profile->searches, 0);
  spans_settle(profile->work);
  spans_settle(profile->staging);
  return profile;
}

Profile *profile_new(Trace *trace) {
  Intake intake = intake_start();
  intake.profile->facts = (TraceFacts){.program = trace_get_program(trace),
                                       .dropped_records = trace_get_dropped(trace),
                                       .lost_records = trace_get_lost(trace),
                                       .end = trace_get_end(trace)};
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  while (trace_reader_step(reader, on_event, &intake))
    continue;
  return intake_finish(&intake);
}

Profile *profile_read(const char *path, Progress *progress, GCancellable *cancellable, GError **error) {
  Intake intake = intake_start();
  gboolean read = trace_import(path, on_event, &intake, &intake.profile->facts, progress, cancellable, error);
  g_autoptr(Profile) profile = intake_finish(&intake);
  if (read && profile->operations->len == 0) {
    g_autofree char *name = g_filename_display_name(path);
    read = fail(error, RIFFLE_ERROR_INPUT,
                "%s holds no OpenCL calls; record some with 'riffle trace', 'riffle match --trace' or "
                "'cliloader -ccl -cdt -dv'",
                name);
  }
  return read ? g_steal_pointer(&profile) : NULL;
}

/* For Dependency and Failure, which start with an id. The first that has `id`, or the length. */
static guint find_first(GArray *array, guint64 id) {
  gsize size = g_array_get_element_size(array);
  guint low = 0, high = array->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (*(const guint64 *)(array->data + middle * size) < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const Dependency *profile_get_dependencies(const Profile *profile, const Operation *waiter, guint *count) {
  GArray *all = profile->dependencies;
  guint first = find_first(all, waiter->id), end = first;
  while (end < MIN(all->len, first + TRACE_MAX_WAITS) && g_array_index(all, Dependency, end).waiter == waiter->id)
    end++;
  *count = end - first;
  return end > first ? &g_array_index(all, Dependency, first) : NULL;
}

const Failure *profile_get_failure(const Profile *profile, const Operation *operation) {
  guint index = find_first(profile->failures, operation->id);
  const Failure *failure = index < profile->failures->len ? &g_array_index(profile->failures, Failure, index) : NULL;
  return failure && failure->id == operation->id ? failure : NULL;
}

guint profile_get_device_count(const Profile *profile) {
  return profile->devices->len;
}

const char *profile_get_device_name(const Profile *profile, guint device) {
  return g_array_index(profile->devices, ProfiledDevice, device).name;
}

void profile_set_link(Profile *profile, guint device, double upload, double download) {
  g_array_index(profile->devices, ProfiledDevice, device).measured = (MeasuredLink){upload, download};
}
