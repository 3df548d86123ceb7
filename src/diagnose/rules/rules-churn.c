/* The rule buffer-churn. */
#include "diagnose/dataflow.h"
#include "diagnose/rules/rules.h"

#include <math.h>

#define FEW_REMAKES 3
/* So many are churn wherever they are made. */
#define MANY_REMAKES 16
/* The C library takes a block of this size from the system every time, so each of its pages faults when first used. */
#define ALWAYS_FRESH_BYTES (32 * MIB)
/* No processor writes this slowly to pages that it has already, in nanoseconds a byte. */
#define FAULTING_PACE 0.4
/* A write that is less slow than this, against the fastest of its size, has only had less of the memory's bandwidth. */
#define FAULTING_SLOWDOWN 1.75
/* A page fault takes about three times as long as writing the page. */
#define SHARE_OF_FAULTS 0.75
/* What faults add at the least to a kernel that first touches a buffer, in nanoseconds a byte. */
#define LEAST_FAULT_COST 0.15
/* What a card's driver may take to allocate at a buffer's first use, apart from pinning its bytes. */
#define LONGEST_LAZY_ALLOCATION (500 * NS_PER_MICROSECOND)
/* No card takes pageable memory faster, in nanoseconds a byte. */
#define FASTEST_PAGEABLE_PACE 0.04

/* Buffers of nearly one size, for which one buffer of the largest would do. */
typedef struct {
  guint64 spare; /* released, and not yet made again */
  guint64 remade;
  double best_pace;    /* the fewest nanoseconds a byte in which one was written */
  gboolean is_in_loop; /* one call stack made them again and again, or the trace has no stacks */
  gboolean was_seen;
} SizeClass;

typedef struct {
  Operation *allocation;
  gint64 loss;
  gboolean is_untouched; /* no command has used it */
  gboolean is_first;     /* of its class, so that the remedy keeps it */
} Remade;

typedef struct {
  RuleContext *context;
  GHashTable *classes; /* key_of_size -> SizeClass */
  GHashTable *live;    /* buffer -> Remade */
  guint64 newest;      /* the buffer that was made last */
  Sum made;
  guint64 smallest, largest;
  gboolean copies, wraps;
} Churn;

/* The three highest bits of the size. A class is centred on a round size, so that sizes near one stay together. */
static gpointer key_of_size(guint64 bytes) {
  guint shift = MAX(g_bit_storage(bytes), 4) - 4;
  return GSIZE_TO_POINTER(((bytes >> shift) + 1) / 2 << shift);
}

static SizeClass *class_of(const Churn *churn, guint64 bytes) {
  SizeClass *class = g_hash_table_lookup(churn->classes, key_of_size(bytes));
  if (!class) {
    class = g_new(SizeClass, 1);
    *class = (SizeClass){.best_pace = INFINITY};
    g_hash_table_insert(churn->classes, key_of_size(bytes), class);
  }
  return class;
}

static gboolean writes_bulk(const Operation *operation) {
  gboolean fills = operation->activity == ACTIVITY_OTHER && operation->buffer && g_strrstr(operation->name, "Fill");
  gboolean writes = operation->activity == ACTIVITY_WRITE || operation->activity == ACTIVITY_COPY;
  return (fills || writes || is_filling_allocation(operation)) && operation->has_command &&
         operation->bytes >= BULK_BYTES;
}

/* Where the trace has the call's processor time, that leaves out any wait for a core. */
static double time_to_write(const Operation *operation) {
  gboolean is_measured = is_filling_allocation(operation) && operation->processor_time > 0;
  return (double)(is_measured ? operation->processor_time : command_time(operation));
}

static void count_remakes(const Churn *churn) {
  g_autoptr(GHashTable) remakes_by_stack = g_hash_table_new(NULL, NULL);
  FOR_EACH_OPERATION(operation, churn->context->table) {
    gboolean allocates = operation->activity == ACTIVITY_ALLOCATE, releases = operation->activity == ACTIVITY_RELEASE;
    if (!operation->in_run || operation->failed || !(allocates || releases || writes_bulk(operation)))
      continue;
    SizeClass *class = class_of(churn, operation->bytes);
    if (writes_bulk(operation))
      class->best_pace = MIN(class->best_pace, time_to_write(operation) / (double)operation->bytes);
    if (releases) {
      class->spare++;
    } else if (allocates && class->spare > 0) {
      class->spare--;
      class->remade++;
      gpointer stack = GUINT_TO_POINTER(operation->stack);
      guint remakes = GPOINTER_TO_UINT(g_hash_table_lookup(remakes_by_stack, stack)) + 1;
      g_hash_table_insert(remakes_by_stack, stack, GUINT_TO_POINTER(remakes));
      class->is_in_loop |= remakes >= FEW_REMAKES;
    }
  }
}

static gboolean is_shared(const Churn *churn, const Operation *operation) {
  return device_of(churn->context->table, operation)->shares_host_memory;
}

/* A buffer that is kept must be written too, so only the page faults within the first write are lost. A card's driver
 * makes a copy on the host of the contents that an allocation is given, and faults there. */
static gint64 time_of_faults_in_write(const Churn *churn, const Operation *write) {
  if (!writes_bulk(write) || !(is_shared(churn, write) || is_filling_allocation(write)))
    return 0;
  double time = time_to_write(write), bytes = (double)write->bytes;
  double best_pace = class_of(churn, write->bytes)->best_pace;
  if (write->bytes >= ALWAYS_FRESH_BYTES || best_pace >= FAULTING_PACE)
    return (gint64)CLAMP(time - bytes / ASSUMED_MEMCPY_RATE * NS_PER_SECOND, 0, SHARE_OF_FAULTS * time);
  /* The C library reuses some blocks, and the fastest write shows what those take. */
  gboolean is_exact = is_filling_allocation(write) && write->processor_time > 0;
  gboolean has_faulted = time > FAULTING_SLOWDOWN * best_pace * bytes;
  return is_exact && has_faulted ? (gint64)(time - best_pace * bytes) : 0;
}

/* The trace does not show how much a kernel touches, so each work item is taken to write one word. */
static gint64 time_of_faults_in_kernel(const Churn *churn, const Accesses *accesses, const Operation *allocation) {
  if (!accesses->launch || !is_shared(churn, allocation) || allocation->bytes < ALWAYS_FRESH_BYTES)
    return 0;
  double touched = sizeof(guint32);
  for (gsize i = 0; i < G_N_ELEMENTS(accesses->launch->global_size); i++)
    touched *= (double)MAX(accesses->launch->global_size[i], 1);
  return (gint64)MIN(LEAST_FAULT_COST * MIN(touched, (double)allocation->bytes),
                     SHARE_OF_FAULTS * (double)command_time(accesses->operation));
}

/* Takes from the time in which the command ran, and leaves its overhead. */
static gint64 take_running_time(Operation *operation, gint64 wanted) {
  gint64 taken = CLAMP(wanted, 0, operation->exposed);
  operation->exposed -= taken;
  operation->cured += taken;
  return taken;
}

/* NVIDIA's driver copies an allocation's contents on the host, and uploads them within the call that first needs them.
 */
static gboolean uploads_at_first_use(const Churn *churn, const Operation *allocation, const Operation *command) {
  if (!is_filling_allocation(allocation) || is_shared(churn, allocation) || command->blocking)
    return FALSE;
  double least = LONGEST_LAZY_ALLOCATION + FASTEST_PAGEABLE_PACE * (double)allocation->bytes;
  return (double)(command->call_end - command->call_begin) > least && churn->context->ledger->calm_share > 0.5;
}

/* Drivers allocate and pin lazily, so a buffer's first command pays for part of making it. */
static void charge_first_use(Churn *churn, Operation *command, const Accesses *accesses, guint64 buffer) {
  Remade *remade = g_hash_table_lookup(churn->live, GSIZE_TO_POINTER(buffer));
  if (!remade || !remade->is_untouched)
    return;
  remade->is_untouched = FALSE;
  Operation *allocation = remade->allocation;
  /* A write to a buffer that is kept takes as long as that upload, so what is lost is the copy before it. */
  if (uploads_at_first_use(churn, allocation, command)) {
    remade->loss += operation_take_exposed(allocation);
    return;
  }
  /* Pinning takes about a nanosecond a byte. A longer stall is a wait for a core, or the compiler. */
  gint64 longest = (is_shared(churn, allocation) ? BRIEF_PAUSE : LONGEST_LAZY_ALLOCATION) +
                   (gint64)MIN(allocation->bytes, G_MAXINT64 / 2);
  gint64 stall = command->is_setup ? operation_time(command) : MIN(command->overhead, longest);
  if (!command->is_setup)
    stall = (gint64)((double)stall * churn->context->ledger->calm_share);
  remade->loss += operation_take(command, stall - ENQUEUE_TIME);
  if (remade->is_first || allocation_copies(allocation) || allocation->memory == MEMORY_USE_HOST)
    return;
  remade->loss += take_running_time(command, time_of_faults_in_write(churn, command) +
                                                 time_of_faults_in_kernel(churn, accesses, allocation));
}

static void follow_command(Churn *churn, Operation *command) {
  Accesses accesses = dataflow_get_accesses(churn->context->table, command);
  for (guint i = 0; i < accesses.count; i++)
    charge_first_use(churn, command, &accesses, accesses_get(&accesses, i).buffer);
  if (accesses.reaches_more)
    charge_first_use(churn, command, &accesses, churn->newest);
}

static void follow_allocation(Churn *churn, Operation *allocation) {
  SizeClass *class = class_of(churn, allocation->bytes);
  if (allocation->bytes == 0 || class->remade < (class->is_in_loop ? FEW_REMAKES : MANY_REMAKES))
    return;
  sum_add(&churn->made, allocation);
  churn->smallest = MIN(churn->smallest, allocation->bytes);
  churn->largest = MAX(churn->largest, allocation->bytes);
  churn->copies |= allocation_copies(allocation);
  churn->wraps |= allocation->memory == MEMORY_USE_HOST;
  churn->newest = allocation->buffer;

  Remade *remade = g_new(Remade, 1);
  *remade = (Remade){.allocation = allocation, .is_untouched = TRUE, .is_first = !class->was_seen};
  class->was_seen = TRUE;
  remade->loss = operation_take(allocation, allocation->overhead);
  if (!remade->is_first)
    remade->loss += take_running_time(allocation, time_of_faults_in_write(churn, allocation));
  g_hash_table_insert(churn->live, GSIZE_TO_POINTER(allocation->buffer), remade);
}

/* The whole loss goes to the allocation, because that is the line to change. */
static void end_life(Churn *churn, guint64 buffer, Operation *release) {
  const Remade *remade = g_hash_table_lookup(churn->live, GSIZE_TO_POINTER(buffer));
  if (!remade)
    return;
  gint64 releasing = release ? operation_take(release, release->overhead) : 0;
  rule_note(churn->context, remade->allocation, remade->loss + releasing);
  g_hash_table_remove(churn->live, GSIZE_TO_POINTER(buffer));
}

static void describe_churn(const Churn *churn) {
  RuleContext *context = churn->context;
  gboolean has_images = sum_has_call(&churn->made, "Image");
  gboolean varies = churn->smallest != churn->largest;
  g_autofree char *sizes =
      varies ? g_strdup_printf("up to %s", size_text(churn->largest).text) : g_strdup(size_text(churn->largest).text);
  rule_set_evidence(context,
                    "%s %s of %s were made, while others of about that size were released. Making, first using and "
                    "releasing one held the device up for %s%s.",
                    count_text(churn->made.count).text, has_images ? "images or buffers" : "buffers", sizes,
                    duration_text(context->finding.seconds_lost / (double)churn->made.count).text,
                    churn->copies ? ", not counting one copy of its contents" : "");

  g_autofree char *calls = sum_dup_calls(&churn->made);
  g_autoptr(GString) remedy = g_string_new(NULL);
  g_string_printf(remedy, "Call %s once, before the loop%s. Reuse what it makes, and release that after the loop.",
                  calls, varies ? ", for the largest size of each use" : "");
  if (churn->copies)
    g_string_append_printf(remedy, " Send new contents with %s.",
                           rule_get_form(context) == FORM_IMAGE ? "clEnqueueWriteImage" : "clEnqueueWriteBuffer");
  if (churn->wraps)
    g_string_append(remedy, " Keep the host memory that it wraps as well, and map it to put new data there.");
  rule_set_remedy(context, remedy->str);
}

void inquire_churn(RuleContext *context) {
  g_autoptr(GHashTable) classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) live = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Churn churn = {.context = context, .classes = classes, .live = live, .smallest = G_MAXUINT64};
  count_remakes(&churn);
  FOR_EACH_OPERATION(operation, context->table) {
    if (operation->activity == ACTIVITY_RELEASE)
      end_life(&churn, operation->buffer, operation);
    else if (operation->activity == ACTIVITY_ALLOCATE && operation->in_run && !operation->failed)
      follow_allocation(&churn, operation);
    else if (is_command(operation) && operation->in_run && g_hash_table_size(live) > 0)
      follow_command(&churn, operation);
  }
  FOR_EACH_OPERATION(operation, context->table) {
    if (operation->activity == ACTIVITY_ALLOCATE)
      end_life(&churn, operation->buffer, NULL);
  }
  if (churn.made.count > 0)
    describe_churn(&churn);
}
