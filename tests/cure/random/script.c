#include "script.h"

#include <string.h>

#define ODD_MULTIPLIER G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

const char *const feature_names[FEATURE_COUNT] = {
    [FEATURE_THREADS] = "threads",
    [FEATURE_OUT_OF_ORDER] = "out-of-order",
    [FEATURE_PROFILING] = "profiling",
    [FEATURE_USER_EVENTS] = "user-events",
    [FEATURE_FAILED_EVENTS] = "failed-events",
    [FEATURE_OVERTAKING] = "overtaking",
    [FEATURE_CALLBACKS] = "callbacks",
    [FEATURE_CALLBACK_COMMANDS] = "callback-commands",
    [FEATURE_DESTRUCTORS] = "destructors",
    [FEATURE_HOST_POINTERS] = "host-pointers",
    [FEATURE_SUB_BUFFERS] = "sub-buffers",
    [FEATURE_MAPS] = "maps",
    [FEATURE_RECTANGLES] = "rectangles",
    [FEATURE_IMAGES] = "images",
    [FEATURE_KERNELS] = "kernels",
    [FEATURE_BUILDS] = "builds",
    [FEATURE_RELAYS] = "relays",
    [FEATURE_EARLY_RELEASES] = "early-releases",
    [FEATURE_BAD_CALLS] = "bad-calls",
};

const char *const step_names[STEP_KINDS] = {
    [STEP_QUEUE] = "queue",
    [STEP_BUFFER] = "buffer",
    [STEP_SUB_BUFFER] = "sub-buffer",
    [STEP_IMAGE] = "image",
    [STEP_ALLOCATE] = "allocate",
    [STEP_BUILD] = "build",
    [STEP_USER_EVENT] = "user-event",
    [STEP_WRITE] = "write",
    [STEP_READ] = "read",
    [STEP_COPY] = "copy",
    [STEP_FILL] = "fill",
    [STEP_LAUNCH] = "launch",
    [STEP_SMALL_WRITES] = "small-writes",
    [STEP_MAP] = "map",
    [STEP_UNMAP] = "unmap",
    [STEP_MARKER] = "marker",
    [STEP_BARRIER] = "barrier",
    [STEP_FLUSH] = "flush",
    [STEP_FINISH] = "finish",
    [STEP_WAIT] = "wait",
    [STEP_POLL] = "poll",
    [STEP_SET_EVENT] = "set-event",
    [STEP_INSPECT_EVENT] = "inspect-event",
    [STEP_SET_CALLBACK] = "set-callback",
    [STEP_CALLED_BACK] = "called-back",
    [STEP_CHECK] = "check",
    [STEP_STORE] = "store",
    [STEP_BAD_CALL] = "bad-call",
    [STEP_RETAIN] = "retain",
    [STEP_SET_DESTRUCTOR] = "set-destructor",
    [STEP_RELEASE] = "release",
    [STEP_RELEASE_EVENT] = "release-event",
    [STEP_RELEASE_CONTEXT] = "release-context",
};

void set_unite(StepSet *set, const StepSet *other) {
  for (gsize i = 0; i < G_N_ELEMENTS(set->words); i++)
    set->words[i] |= other->words[i];
}

gboolean set_includes(const StepSet *set, const StepSet *part) {
  for (gsize i = 0; i < G_N_ELEMENTS(set->words); i++)
    if (part->words[i] & ~set->words[i])
      return FALSE;
  return TRUE;
}

int set_next(const StepSet *set, int id) {
  for (int next = id + 1; next < MAX_STEPS; next = (next / 64 + 1) * 64) {
    guint64 rest = set->words[next / 64] >> (next % 64);
    if (rest)
      return next + __builtin_ctzll(rest);
  }
  return NONE;
}

static guint64 scramble(guint64 value) {
  value = (value ^ value >> 31) * ODD_MULTIPLIER;
  return value ^ value >> 29;
}

void store_pattern(guint8 *bytes, size_t size, guint64 salt) {
  guint64 word = scramble(salt + 1);
  size_t at = 0;
  for (; at + sizeof word <= size; at += sizeof word, word += ODD_MULTIPLIER)
    memcpy(bytes + at, &word, sizeof word);
  memcpy(bytes + at, &word, size - at);
}

guint64 checksum_of(const guint8 *bytes, size_t size) {
  guint64 sum = size, word = 0;
  size_t at = 0;
  for (; at + sizeof word <= size; at += sizeof word) {
    memcpy(&word, bytes + at, sizeof word);
    sum += scramble(word + at);
  }
  for (; at < size; at++)
    sum = scramble(sum + bytes[at]);
  return sum;
}

static size_t draw(guint64 *state, size_t limit) {
  *state = scramble(*state + ODD_MULTIPLIER);
  return (*state >> 16) % limit;
}

SmallWrite script_small_write(const Script *script, const Step *step, int index) {
  guint64 state = scramble(step->salt) + (guint64)index;
  SmallWrite write = {.target = step->targets[draw(&state, step->target_count)], .size = step->size};
  size_t source_size = script->steps[step->from.memory].size, target_size = script->steps[write.target].size;
  if (step->variant == SPREAD_SCATTERED || step->variant == SPREAD_OVERLAPPING)
    write.size = 1 + draw(&state, step->size);
  write.size = MIN(write.size, MIN(source_size, target_size));
  write.from = draw(&state, source_size - write.size + 1);
  size_t start = step->salt % target_size;
  if (step->variant == SPREAD_SCATTERED)
    start = draw(&state, target_size);
  else if (step->variant == SPREAD_OVERLAPPING)
    start += draw(&state, 4 * step->size);
  else
    start += index * step->size * (step->variant == SPREAD_STRIDED ? 2 : 1);
  write.to = start % (target_size - write.size + 1);
  write.is_blocking = index == step->count - 1 ? step->is_blocking : (int)draw(&state, 100) < step->blocking_percent;
  return write;
}

static void describe_number(GString *text, const char *name, gint64 number) {
  if (number != 0)
    g_string_append_printf(text, " %s=%" G_GINT64_FORMAT, name, number);
}

static void describe_place(GString *text, const char *name, const Place *place) {
  if (place->memory != NONE)
    g_string_append_printf(text, " %s=%d+%zu", name, place->memory, place->offset);
  describe_number(text, "pitch", (gint64)place->row_pitch);
}

char *script_describe_step(const Script *script, int id) {
  const Step *step = &script->steps[id];
  GString *text = g_string_new(NULL);
  if (step->thread == IN_CALLBACK)
    g_string_printf(text, "%d callback: %s", id, step_names[step->kind]);
  else
    g_string_printf(text, "%d thread %d: %s", id, step->thread, step_names[step->kind]);
  describe_number(text, "object", step->object);
  describe_number(text, "event", step->event);
  describe_number(text, "queue", step->queue);
  describe_place(text, "from", &step->from);
  describe_place(text, "to", &step->to);
  for (int i = 0; i < step->target_count; i++)
    describe_number(text, "to", step->targets[i]);
  describe_number(text, "size", (gint64)step->size);
  describe_number(text, "rows", (gint64)step->rows);
  describe_number(text, "slices", (gint64)step->slices);
  describe_number(text, "count", step->count);
  describe_number(text, "blocking-percent", step->blocking_percent);
  describe_number(text, "variant", step->variant);
  if (step->flags)
    g_string_append_printf(text, " flags=%#x", (guint)step->flags);
  for (int i = 0; i < step->wait_count; i++)
    describe_number(text, "waits", step->waits[i]);
  FOR_EACH_MEMBER(other, &step->awaits) {
    describe_number(text, "after", other);
  }
  g_string_append_printf(text, "%s%s%s", step->is_blocking ? " blocking" : "", step->has_event ? " with-event" : "",
                         step->is_late ? " late" : "");
  return g_string_free(text, FALSE);
}
