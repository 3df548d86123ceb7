/* The rule unused-buffer, which is priced in bytes. It looks at the whole trace, set-up included. */
#include "diagnose/dataflow.h"
#include "diagnose/rules/rules.h"

#define LEAST_WASTE (64 * MIB)
/* Fewer buffers from one place are no pile, but a program that leaves its memory for the exit to free. */
#define SMALLEST_PILE 8
#define NEVER G_MAXUINT32

/* Times are indices of operations. */
typedef struct {
  guint32 made, last_use, released;
  guint32 freed;     /* by its release, or by the end of its process while others go on */
  guint32 succeeded; /* when the next buffer was made at the same place */
  guint is_used : 1;
  guint may_hold_results : 1; /* its last use may have written it */
  guint is_wasted : 1;
} Life;

/* The buffers that one stack made in one process or, where stacks are unknown, those of one size. */
typedef struct {
  guint newest; /* an index of the lives */
  guint abandoned;
} Origin;

typedef struct {
  const OperationTable *table;
  GArray *lives;
  GHashTable *held;    /* id -> the index of its life, plus 1 */
  GHashTable *origins; /* by `origin_key` */
  guint64 unreleased_bytes;
  guint32 unknown_at; /* the last operation that may have used any buffer */
} Census;

static Life *get_life(const Census *census, guint index) {
  return &g_array_index(census->lives, Life, index);
}

static Life *find_held(const Census *census, guint64 buffer) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(census->held, GSIZE_TO_POINTER(buffer)));
  return number ? get_life(census, number - 1) : NULL;
}

static const Operation *allocation_of(const Census *census, const Life *life) {
  return table_get_operation(census->table, life->made);
}

static gpointer origin_key(const Operation *allocation) {
  guint64 place = allocation->stack ? (guint64)allocation->stack << 1 : allocation->bytes << 1 | 1;
  /* Each process has devices of its own. */
  return GSIZE_TO_POINTER(place ^ (guint64)allocation->device << 45);
}

static void note_allocation(Census *census, guint32 index) {
  const Operation *allocation = table_get_operation(census->table, index);
  Origin *origin = g_hash_table_lookup(census->origins, origin_key(allocation));
  if (origin) {
    get_life(census, origin->newest)->succeeded = index;
  } else {
    origin = g_new0(Origin, 1);
    g_hash_table_insert(census->origins, origin_key(allocation), origin);
  }
  origin->newest = census->lives->len;
  Life life = {.made = index, .last_use = index, .released = NEVER, .freed = NEVER, .succeeded = NEVER};
  g_array_append_val(census->lives, life);
  g_hash_table_insert(census->held, GSIZE_TO_POINTER(allocation->id), GUINT_TO_POINTER(census->lives->len));
  census->unreleased_bytes += allocation->bytes;
}

static void note_use(Life *life, guint32 index, gboolean may_write) {
  life->may_hold_results = may_write || (life->last_use == index && life->may_hold_results);
  life->last_use = index;
  life->is_used = TRUE;
}

static void allow_for_unknown_use(const Census *census, Life *life) {
  if (census->unknown_at > life->last_use)
    note_use(life, census->unknown_at, TRUE);
}

static void note_release(Census *census, guint32 index) {
  guint64 buffer = table_get_operation(census->table, index)->buffer;
  Life *life = find_held(census, buffer);
  if (!life)
    return;
  allow_for_unknown_use(census, life);
  life->released = life->freed = index;
  census->unreleased_bytes -= allocation_of(census, life)->bytes;
  g_hash_table_remove(census->held, GSIZE_TO_POINTER(buffer));
}

static void note_end_of_process(const Census *census, guint32 index) {
  guint32 process = process_of(census->table, table_get_operation(census->table, index));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, census->held);
  for (gpointer number = NULL; g_hash_table_iter_next(&iterator, NULL, &number);) {
    Life *life = get_life(census, GPOINTER_TO_UINT(number) - 1);
    if (process_of(census->table, allocation_of(census, life)) == process) {
      life->freed = index;
      g_hash_table_iter_remove(&iterator);
    }
  }
}

static void note_operation(Census *census, guint32 index) {
  const Operation *operation = table_get_operation(census->table, index);
  if (operation->activity == ACTIVITY_ALLOCATE) {
    if (!operation->failed && operation->bytes > 0)
      note_allocation(census, index);
    return;
  }
  if (operation->activity == ACTIVITY_RELEASE)
    note_release(census, index);
  Accesses accesses = dataflow_get_accesses(census->table, operation);
  if (accesses.reaches_more)
    census->unknown_at = index;
  for (guint i = 0; i < accesses.count; i++) {
    Access access = accesses_get(&accesses, i);
    Life *life = find_held(census, access.buffer);
    /* The host may use a mapping for as long as it is open. */
    if (life)
      note_use(life, operation->activity == ACTIVITY_MAP ? NEVER : index, access.may_write);
  }
}

/* Otherwise it may have been about to use its buffers, or to release them. */
static gboolean ran_to_its_end(const TraceFacts *facts) {
  return facts->end > 0 && !facts->signal && !facts->was_stopped && facts->exit_code == 0;
}

/* The host, or another API, may use these without a command. */
static gboolean may_be_used_unseen(const Operation *allocation) {
  return allocation->memory == MEMORY_SVM || allocation->memory == MEMORY_USE_HOST ||
         g_str_has_suffix(allocation->name, "WithProperties");
}

static gboolean is_never_used(const Census *census, const Life *life) {
  const TraceFacts *facts = &census->table->facts;
  /* A program that gives up may release what it was about to use. */
  return !life->is_used && !may_be_used_unseen(allocation_of(census, life)) &&
         (life->released != NEVER ? facts->exit_code == 0 : ran_to_its_end(facts));
}

/* It was never released, although the program went on to the next buffer and did not come back to this one. */
static gboolean is_abandoned(const Census *census, const Life *life) {
  if (life->released != NEVER || life->succeeded == NEVER || life->last_use > life->succeeded ||
      may_be_used_unseen(allocation_of(census, life)))
    return FALSE;
  return ran_to_its_end(&census->table->facts) || (life->is_used && !life->may_hold_results);
}

static Origin *origin_of(const Census *census, const Life *life) {
  return g_hash_table_lookup(census->origins, origin_key(allocation_of(census, life)));
}

static gboolean is_in_pile(const Census *census, const Life *life) {
  const Origin *origin = origin_of(census, life);
  return is_abandoned(census, life) && origin->abandoned >= SMALLEST_PILE;
}

static void take_census(Census *census) {
  for (guint32 i = 0; i < census->table->operations->len; i++) {
    note_operation(census, i);
    if (table_get_operation(census->table, i)->ends_process)
      note_end_of_process(census, i);
  }
  for (guint i = 0; i < census->lives->len; i++) {
    Life *life = get_life(census, i);
    if (life->released == NEVER)
      allow_for_unknown_use(census, life);
    origin_of(census, life)->abandoned += is_abandoned(census, life);
  }
}

/* The most bytes that all buffers, or only the wasted ones, held at one time. */
static guint64 find_peak(const Census *census, gboolean only_wasted) {
  guint count = census->table->operations->len;
  g_autofree guint64 *freed_bytes = g_new0(guint64, count); /* by operation */
  guint64 bytes = 0, peak = 0;
  for (guint i = 0, next = 0; next < census->lives->len; i++) {
    const Life *life = get_life(census, next);
    next += life->made == i;
    if (life->made == i && (life->is_wasted || !only_wasted)) {
      bytes += allocation_of(census, life)->bytes;
      peak = MAX(peak, bytes);
      if (life->freed != NEVER)
        freed_bytes[life->freed] += allocation_of(census, life)->bytes;
    }
    bytes -= freed_bytes[i];
  }
  return peak;
}

static void append_buffers(GString *text, const Sum *buffers, const char *predicate) {
  if (buffers->count > 0)
    g_string_append_printf(text, "%s buffer%s of %s%s %s. ", count_text(buffers->count).text,
                           buffers->count == 1 ? "" : "s", size_text(buffers->bytes).text,
                           buffers->count == 1 ? " was" : " in all were", predicate);
}

static void describe_waste(RuleContext *context, const Census *census, const Sum *unused, const Sum *piled) {
  g_autoptr(GString) evidence = g_string_new(NULL);
  append_buffers(evidence, unused, "never used by any command");
  append_buffers(evidence, piled, "not released after their last use, while more were made at the same place");
  g_string_append_printf(evidence, "The program held %s at its peak", size_text(find_peak(census, FALSE)).text);
  if (census->unreleased_bytes > 0)
    g_string_append_printf(evidence, ", and %s were %s", size_text(census->unreleased_bytes).text,
                           ran_to_its_end(&census->table->facts) ? "leaked: never released"
                                                                 : "not released when the trace ended");
  rule_set_evidence(context, "%s.", evidence->str);
  rule_set_remedy(context, unused->bytes > piled->bytes
                               ? "Create a buffer only once a command needs it, and call clReleaseMemObject after its "
                                 "last use."
                               : "Call clReleaseMemObject after a buffer's last use, or create one before the loop and "
                                 "reuse it.");
}

void inquire_unused_buffer(RuleContext *context) {
  if (dataflow_why_unknown(context->table))
    return;
  g_autoptr(GArray) lives = g_array_new(FALSE, FALSE, sizeof(Life));
  g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Census census = {.table = context->table, .lives = lives, .held = held, .origins = origins};
  take_census(&census);
  Sum unused = {0}, piled = {0};
  for (guint i = 0; i < lives->len; i++) {
    Life *life = get_life(&census, i);
    life->is_wasted = is_never_used(&census, life) || is_in_pile(&census, life);
    if (!life->is_wasted)
      continue;
    sum_add(life->is_used ? &piled : &unused, allocation_of(&census, life));
    rule_note(context, allocation_of(&census, life), 0);
  }
  guint64 wasted = unused.bytes + piled.bytes >= LEAST_WASTE ? find_peak(&census, TRUE) : 0;
  if (wasted < LEAST_WASTE)
    return;
  context->finding.bytes_wasted = wasted;
  describe_waste(context, &census, &unused, &piled);
}
