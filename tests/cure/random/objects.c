/* The moves that make and release objects. */
#include "author.h"

#define MAX_QUEUES 3
#define MAX_BUFFERS 7

void move_queue(Author *author) {
  if (count_held(author, 1U << STEP_QUEUE) >= MAX_QUEUES)
    return;
  Step queue = {.kind = STEP_QUEUE};
  if (may(author, FEATURE_PROFILING) && chance(author, 50))
    queue.flags |= CL_QUEUE_PROFILING_ENABLE;
  if (may(author, FEATURE_OUT_OF_ORDER) && chance(author, 30))
    queue.flags |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  author->facts[add_step(author, queue)].is_held = TRUE;
}

int add_buffer(Author *author, cl_mem_flags flags, size_t size) {
  Step buffer = {.kind = STEP_BUFFER, .flags = flags, .size = size, .salt = g_rand_int(author->random)};
  return add_memory(author, buffer);
}

static void add_defined_buffer(Author *author, cl_mem_flags flags, size_t size) {
  int buffer = add_buffer(author, flags, size);
  if (!(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)))
    initialise(author, buffer);
}

static cl_mem_flags choose_buffer_flags(Author *author) {
  static const cl_mem_flags kernel_access[] = {0, CL_MEM_READ_ONLY, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
  static const cl_mem_flags host_access[] = {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY};
  cl_mem_flags flags = chance(author, 65) ? CL_MEM_READ_WRITE : kernel_access[below(author, 4)];
  if (chance(author, 12))
    flags |= host_access[below(author, 3)];
  if (may(author, FEATURE_HOST_POINTERS) && chance(author, 25)) {
    /* Only a destructor callback says when the memory of such a buffer may be freed. */
    if (may(author, FEATURE_DESTRUCTORS) && chance(author, 50))
      return flags | CL_MEM_USE_HOST_PTR;
    flags |= CL_MEM_ALLOC_HOST_PTR;
  }
  return chance(author, 30) ? flags | CL_MEM_COPY_HOST_PTR : flags;
}

void move_buffer(Author *author) {
  if (count_held(author, BUFFERS | IMAGES) >= MAX_BUFFERS)
    return;
  size_t size = author->sizes[below(author, G_N_ELEMENTS(author->sizes))];
  add_defined_buffer(author, choose_buffer_flags(author), size);
}

/* Releases a buffer and makes one like it, a few times over, as a library does with its temporaries. */
void move_recycle(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = 1U << STEP_BUFFER, .use = USE_WRITE});
  for (size_t rounds = 1 + below(author, 3); buffer != NONE && rounds > 0; rounds--) {
    cl_mem_flags flags = author->steps[buffer].flags;
    size_t size = author->steps[buffer].size;
    author->last_buffer = buffer;
    if (chance(author, 50))
      move_read(author);
    else if (may(author, FEATURE_KERNELS) && chance(author, 50))
      move_launch(author);
    else
      move_copy(author);
    release(author, buffer);
    buffer = add_buffer(author, flags, size);
    if (!(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)))
      initialise(author, buffer);
  }
}

void move_sub_buffer(Author *author) {
  int parent = pick_memory(author, (Need){.kinds = 1U << STEP_BUFFER});
  if (parent == NONE || count_held(author, BUFFERS | IMAGES) >= MAX_BUFFERS)
    return;
  size_t size = author->steps[parent].size;
  size_t offset = below(author, size) / SUB_BUFFER_ALIGNMENT * SUB_BUFFER_ALIGNMENT;
  Step part = {.kind = STEP_SUB_BUFFER, .from = {.memory = parent, .offset = offset}};
  part.size = chance(author, 50) ? size - offset : 1 + below(author, size - offset);
  add_memory(author, part);
}

void move_image(Author *author) {
  if (count_held(author, IMAGES) > 0)
    return;
  Step image = {.kind = STEP_IMAGE, .flags = CL_MEM_READ_WRITE, .rows = 1 + below(author, 24)};
  image.size = image.rows * (1 + below(author, 40)) * PIXEL_BYTES;
  initialise(author, add_memory(author, image));
}

/* Few sources and options occur, since each costs a cold build. */
void move_build(Author *author) {
  Step build = {.kind = STEP_BUILD, .salt = below(author, 2)};
  build.variant = (int)below(author, BUILD_TWICE);
  if (chance(author, 15))
    build.variant |= BUILD_TWICE;
  if (may(author, FEATURE_BAD_CALLS) && chance(author, 5))
    build.variant = BUILD_BROKEN;
  int program = add_step(author, build);
  author->facts[program].is_held = TRUE;
  if (build.variant != BUILD_BROKEN)
    launch_program(author, program);
  if (chance(author, 70))
    release(author, program);
}

int add_user_event(Author *author) {
  if (set_next(&author->unset, NONE) == NONE)
    await_everything(author);
  int event = add_step(author, (Step){.kind = STEP_USER_EVENT, .has_event = TRUE});
  set_add(&author->unset, event);
  set_add(&author->facts[event].gates, event);
  author->turn = event;
  return event;
}

void move_retain(Author *author) {
  StepSet objects = held_objects(author, BUFFERS | 1U << STEP_QUEUE);
  int object = choose(author, &objects);
  /* Any release of a queue flushes it, and a driver may then wait for its commands. */
  gboolean is_queue = author->steps[object].kind == STEP_QUEUE;
  add_step(author,
           (Step){.kind = STEP_RETAIN, .object = object, .queue = is_queue ? object : NONE, .is_blocking = is_queue});
}

void move_destructor(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = BUFFERS});
  if (buffer != NONE)
    add_step(author, (Step){.kind = STEP_SET_DESTRUCTOR, .object = buffer});
}

/* Leaves a way to wait for the commands of a queue that is about to go. */
static void keep_last_event(Author *author, int queue) {
  StepSet pending = {0};
  int last = NONE;
  FOR_EACH_STEP(id, author) {
    if (is_command(&author->steps[id]) && author->steps[id].queue == queue && author->facts[id].known_at == NONE) {
      set_add(&pending, id);
      last = id;
    }
  }
  if (last == NONE)
    return;
  if (!author->facts[last].is_event_held || !set_includes(&author->facts[last].implies, &pending))
    last = add_step(author, (Step){.kind = STEP_MARKER, .queue = queue, .has_event = TRUE});
  author->facts[last].is_event_needed = TRUE;
}

void release(Author *author, int object) {
  Facts *facts = &author->facts[object];
  Step step = {.kind = STEP_RELEASE, .object = object};
  gboolean is_early = may(author, FEATURE_EARLY_RELEASES);
  if (is_kind(author, object, HEAP))
    check_memory(author, object);
  if (is_kind(author, object, is_early ? HEAP : HEAP | BUFFERS | IMAGES))
    claim(author, object, USE_WRITE);
  await_steps(author, &facts->users);
  if (author->steps[object].kind == STEP_QUEUE) {
    if (!is_early)
      add_step(author, (Step){.kind = STEP_FINISH, .queue = object, .is_blocking = TRUE});
    keep_last_event(author, object);
    step.queue = object;
    step.is_blocking = TRUE;
  }
  facts->released_at = add_step(author, step);
  facts->is_held = FALSE;
}

void release_event(Author *author, int event) {
  Facts *facts = &author->facts[event];
  if (set_has(&author->unset, event) || (facts->is_event_needed && facts->known_at == NONE))
    return;
  if (author->thread == IN_CALLBACK) {
    /* The step that set this callback holds a reference of its own. */
    StepSet others = facts->event_users;
    int first = author->script->end - 1;
    while (author->steps[first].thread == IN_CALLBACK)
      first--;
    set_remove(&others, first);
    set_remove(&others, NONE);
    if (!set_includes(&author->knowledge[IN_CALLBACK].returned, &others))
      return;
  } else {
    await_steps(author, &facts->event_users);
  }
  add_step(author, (Step){.kind = STEP_RELEASE_EVENT, .event = event});
  facts->is_event_held = FALSE;
}

void move_release_memory(Author *author) {
  guint kinds = count_held(author, BUFFERS) > 2 ? BUFFERS | IMAGES | HEAP : HEAP;
  int memory = pick_memory(author, (Need){.kinds = kinds, .use = USE_WRITE});
  if (memory == NONE)
    return;
  StepSet users = author->facts[memory].users;
  set_remove(&users, NONE);
  if (author->thread != IN_CALLBACK || set_includes(&author->knowledge[IN_CALLBACK].returned, &users))
    release(author, memory);
}

void move_release_queue(Author *author) {
  release(author, pick_queue(author));
  if (count_held(author, 1U << STEP_QUEUE) == 0 || chance(author, 50))
    move_queue(author);
}
