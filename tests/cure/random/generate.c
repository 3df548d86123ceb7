/* Chooses a program's moves, in calm stretches where the cures can act and busy ones where they must take care. */
#include "author.h"

/* The steps beyond this are left for the last move and the ending. */
#define LAST_MOVE_STEP 500
#define NO_FEATURE FEATURE_COUNT

static StepSet held_events(const Author *author) {
  StepSet events = {0};
  FOR_EACH_STEP(id, author) {
    if (author->facts[id].is_event_held)
      set_add(&events, id);
  }
  return events;
}

/* The latest is the likeliest, since it may still be running. */
static int pick_command_event(Author *author) {
  StepSet events = held_events(author);
  int chosen = NONE;
  FOR_EACH_MEMBER(event, &events) {
    if (is_command(&author->steps[event]) && (chosen == NONE || chance(author, 70)))
      chosen = event;
  }
  return chosen;
}

static void move_check(Author *author) {
  int memory = pick_memory(author, (Need){.kinds = HOST_MEMORY});
  if (memory != NONE)
    check_memory(author, memory);
}

static void move_store(Author *author) {
  int memory = pick_memory(author, (Need){.kinds = HOST_MEMORY, .use = USE_WRITE});
  if (memory == NONE)
    return;
  check_memory(author, memory);
  store_memory(author, memory, chance(author, 50));
}

static void move_fence(Author *author) {
  static const StepKind kinds[] = {STEP_MARKER, STEP_BARRIER, STEP_FLUSH, STEP_FINISH};
  Step fence = {.kind = kinds[below(author, G_N_ELEMENTS(kinds))], .queue = pick_queue(author)};
  fence.is_blocking = fence.kind == STEP_FINISH;
  fence.has_event = fence.kind == STEP_MARKER || (fence.kind == STEP_BARRIER && chance(author, 50));
  int event = pick_command_event(author);
  if (is_command(&fence) && event != NONE && chance(author, 40))
    add_wait(author, &fence, event);
  add_step(author, fence);
}

static void move_inspect_event(Author *author) {
  int event = pick_command_event(author);
  int queue = author->steps[event].queue;
  if (event == NONE || !author->facts[queue].is_held)
    return;
  if (chance(author, 70))
    wait_on_host(author, event);
  Step inspection = {.kind = STEP_INSPECT_EVENT, .event = event, .object = queue};
  inspection.variant = knows_complete(author, event) ? CL_COMPLETE : CL_QUEUED;
  add_step(author, inspection);
}

static void move_release_event(Author *author) {
  StepSet events = held_events(author);
  int event = choose(author, &events);
  if (event != NONE)
    release_event(author, event);
}

static void move_user_event(Author *author) {
  add_user_event(author);
}

static void move_set_event(Author *author) {
  int event = choose(author, &author->unset);
  if (event != NONE)
    set_user_event(author, event);
}

/* Nothing waits for it, since OpenCL does not say what becomes of a queue whose command was abandoned. */
static void move_failed_event(Author *author) {
  int event = add_step(author, (Step){.kind = STEP_USER_EVENT, .has_event = TRUE});
  add_step(author, (Step){.kind = STEP_SET_EVENT, .event = event, .variant = -1234});
  move_write(author);
  release_event(author, event);
}

static gboolean is_held_up(const Author *author, int event) {
  FOR_EACH_MEMBER(gate, &author->unset) {
    if (set_has(&author->facts[event].gates, gate))
      return TRUE;
  }
  return FALSE;
}

static void move_callback(Author *author) {
  static void (*const host_moves[])(Author *) = {move_check, move_check, move_store, move_release_memory};
  static void (*const command_moves[])(Author *) = {move_write, move_read, move_read, move_copy, move_fill};
  int event = pick_command_event(author), thread = author->thread;
  if (event == NONE || chance(author, 30))
    event = add_step(author, (Step){.kind = STEP_MARKER, .queue = pick_queue(author), .has_event = TRUE});
  await_threads(author);
  begin_callback(author, event);
  for (size_t moves = below(author, 4); moves > 0; moves--) {
    if (may(author, FEATURE_CALLBACK_COMMANDS) && chance(author, 45))
      command_moves[below(author, G_N_ELEMENTS(command_moves))](author);
    else
      host_moves[below(author, G_N_ELEMENTS(host_moves))](author);
  }
  if (may(author, FEATURE_OVERTAKING) && !is_held_up(author, event) && chance(author, 60))
    move_set_event(author);
  if (chance(author, 40))
    release_event(author, event);
  author->thread = thread;
}

static const struct {
  void (*make)(Author *author);
  int weight;
  Feature feature;
  gboolean is_busy; /* it is left out of calm stretches */
} moves[] = {
    {.make = move_write, .weight = 14, .feature = NO_FEATURE},
    {.make = move_read, .weight = 18, .feature = NO_FEATURE},
    {.make = move_relay, .weight = 5, .feature = FEATURE_RELAYS},
    {.make = move_copy, .weight = 6, .feature = NO_FEATURE},
    {.make = move_fill, .weight = 2, .feature = NO_FEATURE},
    {.make = move_launch, .weight = 7, .feature = FEATURE_KERNELS},
    {.make = move_small_writes, .weight = 12, .feature = NO_FEATURE},
    {.make = move_writes_before_gate, .weight = 3, .feature = FEATURE_USER_EVENTS, .is_busy = TRUE},
    {.make = move_map, .weight = 5, .feature = FEATURE_MAPS},
    {.make = move_unmap, .weight = 4, .feature = FEATURE_MAPS},
    {.make = move_bad_call, .weight = 4, .feature = FEATURE_BAD_CALLS},
    {.make = move_queue, .weight = 2, .feature = NO_FEATURE},
    {.make = move_buffer, .weight = 4, .feature = NO_FEATURE},
    {.make = move_recycle, .weight = 6, .feature = NO_FEATURE},
    {.make = move_sub_buffer, .weight = 3, .feature = FEATURE_SUB_BUFFERS},
    {.make = move_image, .weight = 1, .feature = FEATURE_IMAGES},
    {.make = move_build, .weight = 5, .feature = FEATURE_BUILDS},
    {.make = move_retain, .weight = 2, .feature = NO_FEATURE},
    {.make = move_destructor, .weight = 2, .feature = FEATURE_DESTRUCTORS},
    {.make = move_release_memory, .weight = 4, .feature = NO_FEATURE},
    {.make = move_release_queue, .weight = 1, .feature = NO_FEATURE},
    {.make = move_check, .weight = 4, .feature = NO_FEATURE},
    {.make = move_store, .weight = 3, .feature = NO_FEATURE},
    {.make = move_fence, .weight = 4, .feature = NO_FEATURE},
    {.make = move_inspect_event, .weight = 7, .feature = NO_FEATURE},
    {.make = move_release_event, .weight = 7, .feature = NO_FEATURE},
    {.make = move_user_event, .weight = 9, .feature = FEATURE_USER_EVENTS, .is_busy = TRUE},
    {.make = move_set_event, .weight = 3, .feature = FEATURE_USER_EVENTS, .is_busy = TRUE},
    {.make = move_failed_event, .weight = 1, .feature = FEATURE_FAILED_EVENTS, .is_busy = TRUE},
    {.make = move_callback, .weight = 14, .feature = FEATURE_CALLBACKS, .is_busy = TRUE},
};

static void make_move(Author *author) {
  gsize chosen = 0, total = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(moves); i++) {
    if ((moves[i].is_busy && author->is_calm) || (moves[i].feature != NO_FEATURE && !may(author, moves[i].feature)))
      continue;
    total += moves[i].weight;
    if ((int)below(author, total) < moves[i].weight)
      chosen = i;
  }
  if (chance(author, 35))
    author->thread = (int)below(author, author->script->thread_count);
  moves[chosen].make(author);
}

/* Each program lacks some features, so that those which it has meet more often. */
static void choose_character(Author *author, guint features, gboolean is_large) {
  static const size_t small_sizes[] = {64, 1000, 1024, 3000, 4096, 8192, 9001, 20000, 40960};
  static const size_t large_sizes[] = {65536, 300000, 2 << 20, (2 << 20) + 4097, 4 << 20, (5 << 20) + 3};
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    if (chance(author, feature == FEATURE_BUILDS ? 6 : 70))
      author->features |= features & 1U << feature;
  author->script->thread_count = may(author, FEATURE_THREADS) ? 2 + (int)below(author, MAX_THREADS - 1) : 1;
  for (gsize i = 0; i < G_N_ELEMENTS(author->sizes); i++)
    author->sizes[i] = is_large ? large_sizes[below(author, G_N_ELEMENTS(large_sizes))]
                                : small_sizes[below(author, G_N_ELEMENTS(small_sizes))];
  /* This is more than the whole ring holds. */
  if (is_large && chance(author, 20))
    author->sizes[0] = (17 << 20) + 100;
}

/* Reads every buffer, and lets go of everything in any order, perhaps while those reads are running. */
static void write_ending(Author *author) {
  await_everything(author);
  StepSet mappings = held_objects(author, 1U << STEP_MAP);
  FOR_EACH_MEMBER(mapping, &mappings) {
    unmap(author, mapping);
  }
  StepSet buffers = held_objects(author, BUFFERS | IMAGES);
  FOR_EACH_MEMBER(buffer, &buffers) {
    read_whole(author, buffer);
  }
  if (may(author, FEATURE_EARLY_RELEASES) && chance(author, 50)) {
    await_everything(author);
    add_step(author, (Step){.kind = STEP_RELEASE_CONTEXT});
  }
  StepSet objects = held_objects(author, BUFFERS | IMAGES | HEAP | 1U << STEP_QUEUE | 1U << STEP_BUILD);
  for (int object = choose(author, &objects); object != NONE; object = choose(author, &objects)) {
    release(author, object);
    set_remove(&objects, object);
  }
}

Script *script_generate(guint seed, guint features, gboolean is_large) {
  Script *script = g_new0(Script, 1);
  script->seed = seed;
  script->end = 1;
  g_autofree Author *author = g_new0(Author, 1);
  author->script = script;
  author->steps = script->steps;
  author->random = g_rand_new_with_seed(seed);
  choose_character(author, features, is_large);

  for (size_t queues = 1 + below(author, 3); queues > 0; queues--)
    move_queue(author);
  for (int buffers = 0; buffers < 3; buffers++)
    move_buffer(author);
  for (size_t stretches = is_large ? 2 : 2 + below(author, 4); stretches > 0; stretches--) {
    author->is_calm = chance(author, 50);
    if (author->is_calm)
      await_everything(author);
    for (size_t count = 6 + below(author, 14); count > 0 && script->end < LAST_MOVE_STEP; count--)
      make_move(author);
  }
  write_ending(author);

  FOR_EACH_STEP(id, author) {
    if (is_kind(author, id, 1U << STEP_BUFFER | IMAGES | HEAP))
      g_free(author->facts[id].model);
  }
  g_rand_free(author->random);
  return script;
}
