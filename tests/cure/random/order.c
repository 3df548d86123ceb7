/* Which steps are known to come before which, and the ways to make one do so. */
#include "author.h"

size_t below(Author *author, size_t limit) {
  return g_rand_int(author->random) % limit;
}

gboolean chance(Author *author, int percent) {
  return (int)below(author, 100) < percent;
}

gboolean may(const Author *author, Feature feature) {
  return (author->features >> feature & 1) != 0;
}

int choose(Author *author, const StepSet *set) {
  int chosen = NONE, seen = 0;
  FOR_EACH_MEMBER(id, set) {
    if (below(author, ++seen) == 0)
      chosen = id;
  }
  return chosen;
}

gboolean is_in_order(const Author *author, int queue) {
  return !(author->steps[queue].flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

gboolean is_command(const Step *step) {
  return step->kind >= STEP_WRITE && step->kind <= STEP_BARRIER;
}

gboolean knows_complete(const Author *author, int id) {
  return set_has(&author->knowledge[author->thread].complete, id);
}

gboolean knows_returned(const Author *author, int id) {
  return set_has(&author->knowledge[author->thread].returned, id);
}

// NOLINTBEGIN(misc-no-recursion): a step may first need user events set, and each is set only once
void await_step(Author *author, int id) {
  if (id == NONE || knows_returned(author, id))
    return;
  g_assert(author->thread != IN_CALLBACK);
  if (author->steps[id].thread == IN_CALLBACK)
    set_user_events(author);
  author->steps[id].is_awaited = TRUE;
  set_add(&author->awaits[author->thread], id);
  Knowledge *knowledge = &author->knowledge[author->thread];
  set_unite(&knowledge->returned, &author->facts[id].knowledge.returned);
  set_unite(&knowledge->complete, &author->facts[id].knowledge.complete);
}

/* The latest comes first, since it often implies the others. */
void await_steps(Author *author, const StepSet *steps) {
  for (int id = author->script->end - 1; id > NONE; id--)
    if (set_has(steps, id))
      await_step(author, id);
}

void await_threads(Author *author) {
  for (int id = author->script->end - 1; id > NONE; id--)
    if (author->steps[id].thread != IN_CALLBACK)
      await_step(author, id);
}

void await_everything(Author *author) {
  set_user_events(author);
  for (int id = author->script->end - 1; id > NONE; id--)
    await_step(author, id);
}

/* Another thread may set it late, so that the current one really blocks on it. */
void set_user_event(Author *author, int event) {
  int thread = author->thread;
  if (thread != IN_CALLBACK)
    author->thread = (int)below(author, author->script->thread_count);
  set_remove(&author->unset, event);
  add_step(author, (Step){.kind = STEP_SET_EVENT, .event = event, .is_late = author->thread != thread});
  author->thread = thread;
}

void set_user_events(Author *author) {
  FOR_EACH_MEMBER(event, &author->unset) {
    set_user_event(author, event);
  }
}

/* A driver may run an out-of-order queue in order, so a user event may hold up every later command there too. */
static StepSet gates_of(const Author *author, const Step *step) {
  StepSet gates = author->facts[step->queue].gates;
  for (int i = 0; i < step->wait_count; i++)
    set_unite(&gates, &author->facts[step->waits[i]].gates);
  return gates;
}

static void prepare_to_block(Author *author, const Step *step) {
  StepSet gates = may(author, FEATURE_OVERTAKING) ? gates_of(author, step) : author->unset;
  FOR_EACH_MEMBER(event, &gates) {
    if (set_has(&author->unset, event))
      set_user_event(author, event);
  }
}

/* What will be complete by the time that the step starts. */
static StepSet predecessors_of(const Author *author, const Step *step) {
  StepSet before = author->knowledge[author->thread].complete;
  for (int i = 0; i < step->wait_count; i++)
    set_unite(&before, &author->facts[step->waits[i]].implies);
  if (!is_command(step) && step->kind != STEP_FINISH)
    return before;
  gboolean is_fence = step->kind == STEP_MARKER || step->kind == STEP_BARRIER || step->kind == STEP_FINISH;
  gboolean follows_all = is_in_order(author, step->queue) || (is_fence && step->wait_count == 0);
  FOR_EACH_STEP(id, author) {
    const Step *earlier = &author->steps[id];
    if (is_command(earlier) && earlier->queue == step->queue && knows_returned(author, id) &&
        (follows_all || earlier->kind == STEP_BARRIER))
      set_unite(&before, &author->facts[id].implies);
  }
  return before;
}

/* Awaits the makers of the step's objects and events or, given its number, lists it among their users. */
static void visit_handles(Author *author, const Step *step, int id) {
  const int objects[] = {step->queue,      step->object,     step->from.memory, step->to.memory,
                         step->targets[0], step->targets[1], step->targets[2]};
  for (gsize i = 0; i < G_N_ELEMENTS(objects); i++) {
    await_step(author, objects[i]);
    set_add(&author->facts[objects[i]].users, id);
  }
  for (int i = 0; i <= step->wait_count; i++) {
    int event = i < step->wait_count ? step->waits[i] : step->event;
    await_step(author, event);
    set_add(&author->facts[event].event_users, id);
  }
}

static void learn(Author *author, int id) {
  const Step *step = &author->steps[id];
  Facts *facts = &author->facts[id];
  Knowledge *knowledge = &author->knowledge[author->thread];
  set_add(&knowledge->returned, id);
  if (!is_command(step) || step->is_blocking)
    set_unite(&knowledge->complete, &facts->implies);
  facts->knowledge = *knowledge;
  FOR_EACH_MEMBER(other, &knowledge->complete) {
    if (author->facts[other].known_at == NONE)
      author->facts[other].known_at = id;
  }
}

int add_step(Author *author, Step step) {
  visit_handles(author, &step, NONE);
  if (step.is_blocking || step.blocking_percent > 0)
    prepare_to_block(author, &step);
  if (author->thread != IN_CALLBACK)
    await_step(author, author->turn);

  StepSet before = predecessors_of(author, &step);
  int id = author->script->end++;
  g_assert(id < MAX_STEPS);
  step.thread = author->thread;
  step.awaits = author->awaits[author->thread];
  author->awaits[author->thread] = (StepSet){0};
  author->steps[id] = step;
  visit_handles(author, &step, id);

  Facts *facts = &author->facts[id];
  facts->implies = before;
  set_add(&facts->implies, id);
  facts->is_event_held = step.has_event;
  if (is_command(&step)) {
    facts->gates = gates_of(author, &step);
    author->facts[step.queue].gates = facts->gates;
  }
  learn(author, id);
  if (set_next(&author->unset, NONE) != NONE && author->thread != IN_CALLBACK && step.kind != STEP_SET_EVENT)
    author->turn = id;
  return id;
}
// NOLINTEND(misc-no-recursion)

/* Makes sure that the event's command will start. Releasing a queue flushes it. */
static void flush_event(Author *author, int event) {
  int queue = author->steps[event].queue;
  await_step(author, event);
  if (queue == NONE || knows_complete(author, event))
    return;
  if (author->facts[queue].is_held)
    add_step(author, (Step){.kind = STEP_FLUSH, .queue = queue});
  else
    await_step(author, author->facts[queue].released_at);
}

int begin_callback(Author *author, int event) {
  gboolean flushes_first = chance(author, 50);
  if (flushes_first)
    flush_event(author, event);
  /* The callback's steps must come straight after the step that sets it, so that step makes a later flush itself. */
  int queue = author->steps[event].queue;
  gboolean flushes_after = !flushes_first && author->facts[queue].is_held;
  if (!flushes_first && !flushes_after)
    flush_event(author, event);
  add_step(author, (Step){.kind = STEP_SET_CALLBACK, .event = event, .queue = flushes_after ? queue : NONE});

  Knowledge *knowledge = &author->knowledge[IN_CALLBACK];
  *knowledge = author->knowledge[author->thread];
  set_remove(&knowledge->returned, author->script->end - 1);
  set_unite(&knowledge->complete, &author->facts[event].implies);
  author->thread = IN_CALLBACK;
  return add_step(author, (Step){.kind = STEP_CALLED_BACK, .event = event});
}

/* The earliest event that the program still holds, and whose end implies the step's. */
static int find_event(const Author *author, int id) {
  FOR_EACH_STEP(event, author) {
    const Facts *facts = &author->facts[event];
    if (facts->is_event_held && is_command(&author->steps[event]) && set_has(&facts->implies, id))
      return event;
  }
  return NONE;
}

static void wait_for_event(Author *author, int event) {
  if (may(author, FEATURE_CALLBACKS) && !author->is_calm && chance(author, 20)) {
    int thread = author->thread;
    int called = begin_callback(author, event);
    author->thread = thread;
    await_step(author, called);
    return;
  }
  StepKind kind = chance(author, 20) ? STEP_POLL : STEP_WAIT;
  if (kind == STEP_POLL)
    flush_event(author, event);
  add_step(author, (Step){.kind = kind, .waits = {event}, .wait_count = 1, .is_blocking = TRUE});
}

void wait_on_host(Author *author, int id) {
  if (id == NONE || knows_complete(author, id))
    return;
  int queue = author->steps[id].queue, known_at = author->facts[id].known_at;
  gboolean has_queue = is_command(&author->steps[id]) && author->facts[queue].is_held;
  int event = find_event(author, id);
  if (known_at != NONE && (!has_queue || chance(author, 85))) {
    await_step(author, known_at);
  } else if (event != NONE && (!has_queue || chance(author, 75))) {
    wait_for_event(author, event);
  } else {
    await_step(author, id);
    add_step(author, (Step){.kind = STEP_FINISH, .queue = queue, .is_blocking = TRUE});
  }
  g_assert(knows_complete(author, id));
}

void add_wait(Author *author, Step *command, int event) {
  if (author->steps[event].queue != command->queue)
    flush_event(author, event);
  command->waits[command->wait_count++] = event;
}

void order_after(Author *author, Step *command, int id) {
  if (id == NONE || knows_complete(author, id))
    return;
  int queue = author->steps[id].queue;
  if (queue == command->queue)
    await_step(author, id);
  StepSet before = predecessors_of(author, command);
  if (set_has(&before, id))
    return;
  if (author->facts[id].known_at != NONE || command->wait_count == MAX_WAITS || chance(author, 20)) {
    wait_on_host(author, id);
    return;
  }
  int event = find_event(author, id);
  if (event != NONE) {
    add_wait(author, command, event);
    return;
  }
  await_step(author, id);
  if (queue == command->queue)
    add_step(author, (Step){.kind = STEP_BARRIER, .queue = queue});
  else
    add_wait(author, command, add_step(author, (Step){.kind = STEP_MARKER, .queue = queue, .has_event = TRUE}));
}
