#include "diagnose/profile.h"

#include "diagnose/mappings.h"

#include <math.h>
#include <string.h>

/* An entry while it is being added up. */
typedef struct {
  ProfileEntry entry;
  GArray *durations;                          /* of float, in nanoseconds */
  GHashTable *time_by_stack, *time_by_launch; /* index -> nanoseconds */
} Tally;

typedef struct {
  const OperationTable *table;
  Span range;
  Profile profile;
  GHashTable *kernels, *calls; /* name -> Tally */
  GHashTable *held;            /* id -> BufferProfile */
  guint64 held_bytes;
  GHashTable *held_by_process; /* process -> its part of `held_bytes` */
} Profiler;

static void tally_free(gpointer data) {
  Tally *tally = data;
  g_array_unref(tally->durations);
  g_hash_table_unref(tally->time_by_stack);
  g_hash_table_unref(tally->time_by_launch);
  g_free(tally);
}

static Tally *find_tally(GHashTable *tallies, const char *name) {
  Tally *tally = g_hash_table_lookup(tallies, name);
  if (tally)
    return tally;
  tally = g_new(Tally, 1);
  *tally = (Tally){.entry = {.name = g_intern_string(name)},
                   .durations = g_array_new(FALSE, FALSE, sizeof(float)),
                   .time_by_stack = g_hash_table_new(NULL, NULL),
                   .time_by_launch = g_hash_table_new(NULL, NULL)};
  g_hash_table_insert(tallies, (gpointer)tally->entry.name, tally);
  return tally;
}

static gboolean touches(Span range, Span span) {
  return span.begin < range.end && (span.end > range.begin || span.begin >= range.begin);
}

static gint64 length_within(Span range, Span span) {
  return MAX(MIN(span.end, range.end) - MAX(span.begin, range.begin), 0);
}

static gsize time_of_index(GHashTable *times, guint32 index) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(times, GUINT_TO_POINTER(index)));
}

/* Adds to the time of `index`, and returns whichever of it and `leader` now has more. */
static guint32 add_time(GHashTable *times, guint32 index, gint64 nanoseconds, guint32 leader) {
  if (!index)
    return leader;
  gsize time = time_of_index(times, index) + (gsize)MAX(nanoseconds, 1);
  g_hash_table_insert(times, GUINT_TO_POINTER(index), GSIZE_TO_POINTER(time));
  return index == leader || time > time_of_index(times, leader) ? index : leader;
}

static void tally_count(Tally *tally, const Operation *operation, gint64 nanoseconds) {
  ProfileEntry *entry = &tally->entry;
  entry->count++;
  entry->bytes += operation->failed ? 0 : operation->bytes;
  entry->seconds += to_seconds((double)nanoseconds);
  entry->stack = add_time(tally->time_by_stack, operation->stack, nanoseconds, entry->stack);
}

static void tally_note_duration(Tally *tally, Span span) {
  ProfileEntry *entry = &tally->entry;
  gint64 length = MAX(span_length(span), 0);
  float duration = (float)length;
  g_array_append_val(tally->durations, duration);
  entry->histogram[MIN(g_bit_storage((gulong)length) - 1, PROFILE_BINS - 1)]++;
  if (entry->timed_count++ == 0 || length > span_length(entry->worst))
    entry->worst = span;
}

static void add_call(Profiler *profiler, const Operation *call) {
  Span span = {call->call_begin, call->call_end};
  if (!touches(profiler->range, span))
    return;
  Tally *tally = find_tally(profiler->calls, call->name);
  tally_count(tally, call, length_within(profiler->range, span));
  tally_note_duration(tally, span);
}

/* Riffle's engine tests its kernels and places the gallery before it searches, which is no part of the run. */
static gboolean counts_command(const Profiler *profiler, const Operation *command) {
  if (command->failed || (profiler->table->is_own && !command->in_run))
    return FALSE;
  return touches(profiler->range, transfer_span(command));
}

static void add_kernel(Profiler *profiler, const Operation *launch) {
  Span span = {launch->begin, launch->end};
  gint64 nanoseconds = length_within(profiler->range, span);
  Tally *tally = find_tally(profiler->kernels, launch->label ? launch->label : "unnamed kernel");
  tally_count(tally, launch, nanoseconds);
  tally->entry.launch = add_time(tally->time_by_launch, launch->launch, nanoseconds, tally->entry.launch);
  if (launch->has_stamps)
    tally_note_duration(tally, span);
}

/* The duration that `rank` others come before. Floats of 0 or more are ordered as their bits are, so it is found a byte
 * at a time, in a fraction of the time that a million take to sort. */
static float select_duration(const float *durations, guint count, guint rank) {
  guint32 found = 0, known = 0;
  for (int shift = 24; shift >= 0; shift -= 8) {
    guint counts[256] = {0};
    for (guint i = 0; i < count; i++) {
      guint32 bits = 0;
      memcpy(&bits, &durations[i], sizeof bits);
      if ((bits & known) == found)
        counts[(bits >> shift) & 0xff]++;
    }
    guint32 byte = 0;
    while (byte < 0xff && rank >= counts[byte])
      rank -= counts[byte++];
    found |= byte << shift;
    known |= 0xffU << shift;
  }
  float duration = 0;
  memcpy(&duration, &found, sizeof duration);
  return duration;
}

static ProfileEntry tally_finish(Tally *tally) {
  ProfileEntry entry = tally->entry;
  guint count = tally->durations->len;
  if (count == 0)
    return entry;
  const float *durations = &g_array_index(tally->durations, float, 0);
  double sum = 0, squares = 0;
  for (guint i = 0; i < count; i++)
    sum += durations[i];
  for (guint i = 0; i < count; i++)
    squares += (durations[i] - sum / count) * (durations[i] - sum / count);
  double lower = select_duration(durations, count, (count - 1) / 2),
         upper = select_duration(durations, count, count / 2);
  entry.median_seconds = to_seconds((lower + upper) / 2);
  entry.worst_seconds = to_seconds((double)span_length(entry.worst));
  entry.spread_seconds = count > 1 ? to_seconds(sqrt(squares / (count - 1))) : 0;
  return entry;
}

static int compare_entries(gconstpointer first, gconstpointer second) {
  const ProfileEntry *a = first, *b = second;
  if (a->seconds != b->seconds)
    return a->seconds > b->seconds ? -1 : 1;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  return g_strcmp0(a->name, b->name);
}

static GArray *dup_entries(GHashTable *tallies) {
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(ProfileEntry));
  g_autoptr(GList) all = g_hash_table_get_values(tallies);
  for (GList *link = all; link; link = link->next) {
    ProfileEntry entry = tally_finish(link->data);
    g_array_append_val(entries, entry);
  }
  g_array_sort(entries, compare_entries);
  return entries;
}

static int compare_buffers(gconstpointer first, gconstpointer second) {
  const BufferProfile *a = first, *b = second;
  if (a->seconds != b->seconds)
    return a->seconds > b->seconds ? -1 : 1;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

static void keep_costliest_buffers(GArray *buffers) {
  g_array_sort(buffers, compare_buffers);
  g_array_set_size(buffers, MIN(buffers->len, PROFILE_MAX_BUFFERS));
}

static void list_buffer(Profiler *profiler, const BufferProfile *buffer) {
  Profile *profile = &profiler->profile;
  if (buffer->count == 0 && !touches(profiler->range, buffer->lifetime))
    return;
  profile->buffer_count++;
  profile->unreleased_bytes += buffer->is_released ? 0 : buffer->bytes;
  g_array_append_val(profile->buffers, *buffer);
  if (profile->buffers->len == 2 * PROFILE_MAX_BUFFERS)
    keep_costliest_buffers(profile->buffers);
}

static guint64 held_by_process_of(const Profiler *profiler, const Operation *call) {
  gpointer process = GUINT_TO_POINTER(process_of(profiler->table, call));
  return GPOINTER_TO_SIZE(g_hash_table_lookup(profiler->held_by_process, process));
}

static void set_held_by_process_of(Profiler *profiler, const Operation *call, guint64 bytes) {
  profiler->held_bytes += bytes - held_by_process_of(profiler, call);
  g_hash_table_insert(profiler->held_by_process, GUINT_TO_POINTER(process_of(profiler->table, call)),
                      GSIZE_TO_POINTER(bytes));
}

static void hold_buffer(Profiler *profiler, const Operation *allocation) {
  gboolean is_sub_buffer = allocation->buffer && allocation->buffer != allocation->id;
  if (allocation->bytes == 0 || is_sub_buffer || allocation->memory == MEMORY_HEAP)
    return;
  BufferProfile *buffer = g_new(BufferProfile, 1);
  *buffer = (BufferProfile){.id = allocation->id,
                            .bytes = allocation->bytes,
                            .memory = allocation->memory,
                            .stack = allocation->stack,
                            .lifetime = {.begin = allocation->call_begin}};
  g_snprintf(buffer->name, sizeof buffer->name, "%s %" G_GUINT64_FORMAT,
             allocation->form == FORM_IMAGE ? "image" : "buffer", allocation->id);
  g_hash_table_add(profiler->held, buffer);
  set_held_by_process_of(profiler, allocation, held_by_process_of(profiler, allocation) + buffer->bytes);
}

static void release_buffer(Profiler *profiler, const Operation *release) {
  BufferProfile *buffer = g_hash_table_lookup(profiler->held, &release->buffer);
  if (!buffer)
    return;
  buffer->is_released = TRUE;
  buffer->lifetime.end = release->call_end;
  set_held_by_process_of(profiler, release, held_by_process_of(profiler, release) - buffer->bytes);
  list_buffer(profiler, buffer);
  g_hash_table_remove(profiler->held, &release->buffer);
}

static void use_buffer(Profiler *profiler, guint64 id, const Operation *command) {
  BufferProfile *buffer = id ? g_hash_table_lookup(profiler->held, &id) : NULL;
  if (!buffer)
    return;
  buffer->count++;
  buffer->launches += command->activity == ACTIVITY_KERNEL;
  if (!crosses_link(command) || id == command->operands->other_buffer)
    return;
  buffer->seconds += to_seconds((double)length_within(profiler->range, transfer_span(command)));
  if (command->traffic == TRAFFIC_UPLOAD)
    buffer->uploaded_bytes += command->bytes;
  else
    buffer->downloaded_bytes += command->bytes;
}

static void use_arguments(Profiler *profiler, const KernelLaunch *launch, const Operation *command) {
  for (guint32 i = 0; i < launch->count; i++) {
    guint32 first = 0;
    while (launch->arguments[first].buffer != launch->arguments[i].buffer)
      first++;
    if (first == i)
      use_buffer(profiler, launch->arguments[i].buffer, command);
  }
}

static void add_command(Profiler *profiler, const Operation *command) {
  const KernelLaunch *launch = NULL;
  if (command->activity == ACTIVITY_KERNEL) {
    add_kernel(profiler, command);
    launch = side_tables_get_launch(profiler->table->side_tables, command->launch);
  }
  if (launch) {
    use_arguments(profiler, launch, command);
    return;
  }
  use_buffer(profiler, is_filling_allocation(command) ? command->id : command->buffer, command);
  if (command->operands->other_buffer != command->buffer)
    use_buffer(profiler, command->operands->other_buffer, command);
}

static void add_operation(Profiler *profiler, const Operation *operation) {
  add_call(profiler, operation);
  if (operation->activity == ACTIVITY_ALLOCATE && !operation->failed)
    hold_buffer(profiler, operation);
  if ((is_command(operation) || is_filling_allocation(operation)) && counts_command(profiler, operation))
    add_command(profiler, operation);
  if (operation->activity == ACTIVITY_RELEASE && !operation->failed)
    release_buffer(profiler, operation);
  /* Until the range begins, the peak is only what is held at the moment. */
  guint64 *peak = &profiler->profile.peak_bytes;
  if (operation->call_begin < profiler->range.begin)
    *peak = profiler->held_bytes;
  else if (operation->call_begin < profiler->range.end)
    *peak = MAX(*peak, profiler->held_bytes);
  if (operation->ends_process)
    set_held_by_process_of(profiler, operation, 0);
}

Profile profile_measure(const OperationTable *table, Span range) {
  g_autoptr(GHashTable) kernels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tally_free);
  g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tally_free);
  /* A BufferProfile starts with its id, so it serves as its own key. */
  g_autoptr(GHashTable) held = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr(GHashTable) held_by_process = g_hash_table_new(NULL, NULL);
  Profiler profiler = {.table = table,
                       .range = range,
                       .profile = {.buffers = g_array_new(FALSE, FALSE, sizeof(BufferProfile))},
                       .kernels = kernels,
                       .calls = calls,
                       .held = held,
                       .held_by_process = held_by_process};
  gint64 end = table->facts.end;
  FOR_EACH_OPERATION(operation, table) {
    add_operation(&profiler, operation);
    end = MAX(end, MAX(operation->call_end, operation->end));
  }
  g_autoptr(GList) unreleased = g_hash_table_get_keys(held);
  for (GList *link = unreleased; link; link = link->next) {
    BufferProfile *buffer = link->data;
    buffer->lifetime.end = end;
    list_buffer(&profiler, buffer);
  }
  keep_costliest_buffers(profiler.profile.buffers);
  profiler.profile.trace = (Span){table->operations->len ? table_get_operation(table, 0)->call_begin : end, end};
  profiler.profile.kernels = dup_entries(kernels);
  profiler.profile.calls = dup_entries(calls);
  return profiler.profile;
}

void profile_clear(Profile *profile) {
  g_clear_pointer(&profile->kernels, g_array_unref);
  g_clear_pointer(&profile->calls, g_array_unref);
  g_clear_pointer(&profile->buffers, g_array_unref);
}
