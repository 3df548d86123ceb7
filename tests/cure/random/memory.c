/* Which memory a step may use, which steps it conflicts with, and what it does to the model of the bytes. */
#include "author.h"

#include <string.h>

gboolean is_kind(const Author *author, int id, guint kinds) {
  StepKind kind = author->steps[id].kind;
  return kind <= STEP_MAP && (kinds >> kind & 1);
}

StepSet held_objects(const Author *author, guint kinds) {
  StepSet held = {0};
  FOR_EACH_STEP(id, author) {
    if (author->facts[id].is_held && is_kind(author, id, kinds))
      set_add(&held, id);
  }
  return held;
}

int count_held(const Author *author, guint kinds) {
  StepSet held = held_objects(author, kinds);
  int count = 0;
  FOR_EACH_MEMBER(id, &held) {
    count++;
  }
  return count;
}

/* OpenCL leaves it undefined what two queues do to one buffer at once, so even separate ranges of it conflict. */
static StepSet conflicts_of(const Author *author, int memory, guint use) {
  const Facts *root = &author->facts[author->facts[memory].root];
  StepSet conflicts = use & USE_WRITE ? root->readers : (StepSet){0};
  if (root->writer != NONE)
    set_add(&conflicts, root->writer);
  return conflicts;
}

static cl_mem_flags flags_that_forbid(guint use) {
  if (use & USE_BY_HOST)
    return CL_MEM_HOST_NO_ACCESS | (use & USE_WRITE ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY);
  if (use & USE_BY_KERNEL)
    return use & USE_WRITE ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
  return 0;
}

gboolean suits(const Author *author, int memory, Need need) {
  const Step *step = &author->steps[memory];
  int root = author->facts[memory].root, mapping = author->facts[root].mapping;
  if (!author->facts[memory].is_held || !is_kind(author, memory, need.kinds) || step->size < need.min_size ||
      root == author->facts[need.apart_from].root)
    return FALSE;
  /* A driver cannot tell whether a kernel will write to its argument. */
  if (mapping != NONE && (need.use & (USE_WRITE | USE_BY_KERNEL) || author->steps[mapping].flags != CL_MAP_READ))
    return FALSE;
  if (author->thread == IN_CALLBACK) {
    StepSet conflicts = conflicts_of(author, memory, need.use);
    if (!knows_returned(author, memory) || !set_includes(&author->knowledge[IN_CALLBACK].complete, &conflicts))
      return FALSE;
  }
  if (step->kind == STEP_MAP)
    return !(need.use & USE_WRITE) || step->flags != CL_MAP_READ;
  return !(author->steps[root].flags & flags_that_forbid(need.use));
}

/* The buffer that was last written is the likeliest, since a fault shows only when its bytes are looked at. */
int pick_memory(Author *author, Need need) {
  StepSet suitable = {0}, recent = {0};
  FOR_EACH_STEP(id, author) {
    if (!suits(author, id, need))
      continue;
    set_add(&suitable, id);
    if (author->facts[id].root == author->facts[author->last_buffer].root)
      set_add(&recent, id);
  }
  int chosen = chance(author, 55) ? choose(author, &recent) : NONE;
  return chosen != NONE ? chosen : choose(author, &suitable);
}

int pick_queue(Author *author) {
  StepSet queues = held_objects(author, 1U << STEP_QUEUE);
  if (!set_has(&queues, author->last_queue) || chance(author, 35))
    author->last_queue = choose(author, &queues);
  if (author->is_calm && !is_in_order(author, author->last_queue))
    author->last_queue = choose(author, &queues);
  return author->last_queue;
}

static guint8 *model_at(const Author *author, Place place) {
  return author->facts[place.memory].model + place.offset;
}

int add_memory(Author *author, Step step) {
  int id = add_step(author, step);
  Facts *facts = &author->facts[id];
  facts->is_held = TRUE;
  if (step.kind == STEP_SUB_BUFFER) {
    facts->root = step.from.memory;
    facts->model = model_at(author, step.from);
  } else {
    facts->root = id;
    facts->model = g_malloc(step.size);
    store_pattern(facts->model, step.size, step.salt);
  }
  return id;
}

void claim(Author *author, int memory, guint use) {
  StepSet conflicts = conflicts_of(author, memory, use);
  for (int id = author->script->end - 1; id > NONE; id--)
    if (set_has(&conflicts, id))
      wait_on_host(author, id);
}

static void order_use(Author *author, Step *command, int memory, guint use) {
  if (memory == NONE)
    return;
  if (author->steps[memory].kind == STEP_MAP)
    wait_on_host(author, memory);
  if (is_kind(author, memory, HOST_MEMORY) && !may(author, FEATURE_RELAYS))
    claim(author, memory, use);
  StepSet conflicts = conflicts_of(author, memory, use);
  for (int id = author->script->end - 1; id > NONE; id--)
    if (set_has(&conflicts, id))
      order_after(author, command, id);
}

/* A map and an unmap name their buffer as `to`, since a driver may move its bytes for either. */
void order_command(Author *author, Step *command) {
  order_use(author, command, command->from.memory, USE_READ);
  order_use(author, command, command->to.memory, USE_WRITE);
  for (int i = 0; i < command->target_count; i++)
    order_use(author, command, command->targets[i], USE_WRITE);
}

static void note_write(Author *author, int memory, int id) {
  Facts *root = &author->facts[author->facts[memory].root];
  root->writer = id;
  root->readers = (StepSet){0};
  if (is_kind(author, memory, BUFFERS | IMAGES))
    author->last_buffer = memory;
}

static void model_transfer(const Author *author, const Step *step) {
  for (size_t slice = 0; slice < MAX(step->slices, 1); slice++)
    for (size_t row = 0; row < MAX(step->rows, 1); row++)
      memcpy(model_at(author, step->to) + slice * step->to.slice_pitch + row * step->to.row_pitch,
             model_at(author, step->from) + slice * step->from.slice_pitch + row * step->from.row_pitch, step->size);
}

static void model_fill(const Author *author, const Step *step) {
  guint8 *bytes = model_at(author, step->to);
  store_pattern(bytes, step->variant, step->salt);
  for (size_t filled = step->variant; filled < step->size; filled *= 2)
    memcpy(bytes + filled, bytes, MIN(filled, step->size - filled));
}

static void model_launch(const Author *author, const Step *step) {
  guint8 *to = model_at(author, step->to);
  const guint8 *from = model_at(author, step->from);
  guint64 twist = author->steps[step->object].salt;
  for (size_t i = 0; i < step->size; i++)
    to[i] = (guint8)(from[i] * 3ULL + step->salt + twist);
}

static void model_small_writes(const Author *author, const Step *step) {
  for (int i = 0; i < step->count; i++) {
    SmallWrite write = script_small_write(author->script, step, i);
    memcpy(author->facts[write.target].model + write.to, model_at(author, step->from) + write.from, write.size);
  }
}

void apply_step(Author *author, int id) {
  const Step *step = &author->steps[id];
  if (step->from.memory != NONE)
    set_add(&author->facts[author->facts[step->from.memory].root].readers, id);
  if (step->to.memory != NONE)
    note_write(author, step->to.memory, id);
  for (int i = 0; i < step->target_count; i++)
    note_write(author, step->targets[i], id);

  if (step->kind == STEP_WRITE || step->kind == STEP_READ || step->kind == STEP_COPY)
    model_transfer(author, step);
  else if (step->kind == STEP_FILL)
    model_fill(author, step);
  else if (step->kind == STEP_LAUNCH)
    model_launch(author, step);
  else if (step->kind == STEP_SMALL_WRITES)
    model_small_writes(author, step);
  else if (step->kind == STEP_STORE)
    store_pattern(model_at(author, step->to), step->size, step->salt);
}

int add_command(Author *author, Step command) {
  order_command(author, &command);
  int id = add_step(author, command);
  apply_step(author, id);
  if (author->thread == IN_CALLBACK)
    add_step(author, (Step){.kind = STEP_FLUSH, .queue = command.queue});
  return id;
}

void check_memory(Author *author, int memory) {
  claim(author, memory, USE_READ);
  size_t size = author->steps[memory].size;
  Step check = {.kind = STEP_CHECK, .from = {memory}, .size = size};
  check.checksum = checksum_of(author->facts[memory].model, size);
  apply_step(author, add_step(author, check));
}

void store_memory(Author *author, int memory, gboolean is_whole) {
  claim(author, memory, USE_WRITE);
  size_t size = author->steps[memory].size;
  Step store = {.kind = STEP_STORE, .to = {memory}, .size = is_whole ? size : 1 + below(author, size)};
  store.to.offset = below(author, size - store.size + 1);
  store.salt = g_rand_int(author->random);
  apply_step(author, add_step(author, store));
}
