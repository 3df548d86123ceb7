/* A random OpenCL program, as a list of steps. The generator writes it, and the runner makes its calls.
 *
 * An object or event is named by the number of the step that made it. The steps of different threads run side by side,
 * but every two that touch the same memory are ordered, so the outcome is that of running the list from top to bottom.
 */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <glib.h>

#define MAX_STEPS 1024
#define MAX_THREADS 3
#define MAX_WAITS 4
#define MAX_TARGETS 3
#define MAX_SMALL_WRITE 300
/* Steps count from 1, so that a member which is left out names nothing. */
#define NONE 0
/* The thread of a step that a callback performs. */
#define IN_CALLBACK MAX_THREADS
#define PIXEL_BYTES 4
#define SUB_BUFFER_ALIGNMENT 512

/* What a program may do, beyond plain transfers, fills and copies. */
typedef enum {
  FEATURE_THREADS,
  FEATURE_OUT_OF_ORDER,
  FEATURE_PROFILING,
  FEATURE_USER_EVENTS,
  FEATURE_FAILED_EVENTS,
  FEATURE_OVERTAKING, /* waits for one queue while a user event holds up another */
  FEATURE_CALLBACKS,
  FEATURE_CALLBACK_COMMANDS,
  FEATURE_DESTRUCTORS,
  FEATURE_HOST_POINTERS,
  FEATURE_SUB_BUFFERS,
  FEATURE_MAPS,
  FEATURE_RECTANGLES,
  FEATURE_IMAGES,
  FEATURE_KERNELS,
  FEATURE_BUILDS,
  FEATURE_RELAYS, /* enqueues a transfer of host memory that an unfinished command uses */
  FEATURE_EARLY_RELEASES,
  FEATURE_BAD_CALLS,
  FEATURE_COUNT
} Feature;

extern const char *const feature_names[FEATURE_COUNT];

typedef enum {
  STEP_QUEUE,
  STEP_BUFFER,
  STEP_SUB_BUFFER,
  STEP_IMAGE,
  STEP_ALLOCATE,
  STEP_BUILD,
  STEP_USER_EVENT,
  STEP_WRITE,
  STEP_READ,
  STEP_COPY,
  STEP_FILL,
  STEP_LAUNCH,
  STEP_SMALL_WRITES,
  STEP_MAP,
  STEP_UNMAP,
  STEP_MARKER,
  STEP_BARRIER,
  STEP_FLUSH,
  STEP_FINISH,
  STEP_WAIT,
  STEP_POLL,
  STEP_SET_EVENT,
  STEP_INSPECT_EVENT,
  STEP_SET_CALLBACK,
  STEP_CALLED_BACK,
  STEP_CHECK,
  STEP_STORE,
  STEP_BAD_CALL,
  STEP_RETAIN,
  STEP_SET_DESTRUCTOR,
  STEP_RELEASE,
  STEP_RELEASE_EVENT,
  STEP_RELEASE_CONTEXT,
  STEP_KINDS
} StepKind;

extern const char *const step_names[STEP_KINDS];

typedef enum {
  SPREAD_SCATTERED,
  SPREAD_ADJACENT,
  SPREAD_OVERLAPPING,
  SPREAD_STRIDED,
  SPREAD_COUNT
} Spread;

typedef enum {
  BAD_WRITE_PAST_END,
  BAD_SMALL_WRITE_PAST_END,
  BAD_READ_PAST_END,
  BAD_NULL_SOURCE,
  BAD_WAIT_LIST,
  BAD_NULL_BUFFER,
  BAD_HOST_ACCESS,
  BAD_MISSING_POINTER,
  BAD_UNWANTED_POINTER,
  BAD_FLAGS,
  BAD_COUNT
} BadCall;

/* The `variant` of a build is a set of these. */
enum {
  BUILD_SPLIT_SOURCE = 1,
  BUILD_CALLBACK = 2,
  BUILD_ARGUMENT_INFO = 4,
  BUILD_TWICE = 8, /* first with the other twist */
  BUILD_BROKEN = 16,
};

typedef struct {
  guint64 words[MAX_STEPS / 64];
} StepSet;

/* Where bytes lie in a buffer, an image or host memory. The pitches are 0 for a plain range. */
typedef struct {
  int memory;
  size_t offset, row_pitch, slice_pitch;
} Place;

typedef struct {
  StepKind kind;
  int thread;
  StepSet awaits; /* steps of other threads and of callbacks, which must have returned first */
  gboolean is_awaited;
  gboolean is_late; /* the thread pauses first, so that others get ahead */

  int queue;
  int waits[MAX_WAITS], wait_count;
  gboolean is_blocking, has_event;
  Place from, to;
  size_t size; /* of a new object, a range, or one row of a rectangle */
  size_t rows, slices;

  int object; /* what it acts on; for a launch, the program, if not the usual one */
  int event;
  cl_bitfield flags;
  int variant;  /* a Spread, a BadCall, the size of a fill's pattern, or an event's status */
  guint64 salt; /* decides the bytes that it stores; for a build, the twist that its kernel adds */
  guint64 checksum;

  /* For small writes, which are at most `size` bytes each. */
  int count, blocking_percent;
  int targets[MAX_TARGETS], target_count;
} Step;

typedef struct {
  guint seed;
  int thread_count;
  int end; /* one past the last step */
  Step steps[MAX_STEPS];
} Script;

/* `features` has a bit for each Feature that is allowed. With `is_large`, sizes suit the cures' default settings. */
Script *script_generate(guint seed, guint features, gboolean is_large);
char *script_describe_step(const Script *script, int id);

typedef struct {
  int target;
  size_t from, to, size;
  gboolean is_blocking;
} SmallWrite;

SmallWrite script_small_write(const Script *script, const Step *step, int index);
void store_pattern(guint8 *bytes, size_t size, guint64 salt);
guint64 checksum_of(const guint8 *bytes, size_t size);

static inline gboolean set_has(const StepSet *set, int id) {
  return (set->words[id / 64] >> (id % 64) & 1) != 0;
}

static inline void set_add(StepSet *set, int id) {
  set->words[id / 64] |= G_GUINT64_CONSTANT(1) << (id % 64);
}

static inline void set_remove(StepSet *set, int id) {
  set->words[id / 64] &= ~(G_GUINT64_CONSTANT(1) << (id % 64));
}

void set_unite(StepSet *set, const StepSet *other);
gboolean set_includes(const StepSet *set, const StepSet *part);
/* The least member above `id`, or NONE. */
int set_next(const StepSet *set, int id);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define FOR_EACH_MEMBER(id, set) for (int id = set_next(set, NONE); (id) != NONE; (id) = set_next(set, id))
