/* The moves that enqueue commands. */
#include "author.h"

#define MAX_HEAP_BLOCKS 5
#define MAX_LAUNCH_BYTES 65536

static size_t size_of(const Author *author, int memory) {
  return author->steps[memory].size;
}

Step new_command(Author *author, StepKind kind) {
  Step command = {.kind = kind, .queue = pick_queue(author), .salt = g_rand_int(author->random)};
  command.has_event = chance(author, 40);
  if (author->thread == IN_CALLBACK)
    return command;
  if (kind == STEP_WRITE || kind == STEP_READ || kind == STEP_MAP)
    command.is_blocking = chance(author, 40);
  int gate = choose(author, &author->unset);
  if (gate != NONE && chance(author, 45))
    add_wait(author, &command, gate);
  return command;
}

int heap_of(Author *author, size_t min_size) {
  int heap = pick_memory(author, (Need){.kinds = HEAP, .use = USE_WRITE, .min_size = min_size});
  if (author->thread == IN_CALLBACK || (heap != NONE && chance(author, 60)))
    return heap;
  if (count_held(author, HEAP) >= MAX_HEAP_BLOCKS) {
    if (heap != NONE)
      return heap;
    release(author, pick_memory(author, (Need){.kinds = HEAP}));
  }
  return add_memory(author, (Step){.kind = STEP_ALLOCATE, .size = min_size, .salt = g_rand_int(author->random)});
}

static int host_memory_of(Author *author, size_t min_size, guint use) {
  int mapping = pick_memory(author, (Need){.kinds = 1U << STEP_MAP, .use = use});
  return mapping != NONE && chance(author, 40) ? mapping : heap_of(author, min_size);
}

static size_t choose_size(Author *author, size_t limit) {
  if (chance(author, 45))
    return limit;
  return 1 + below(author, chance(author, 25) ? MIN(limit, 64) : limit);
}

static void place_range(Author *author, Place *place, size_t size) {
  place->offset = below(author, size_of(author, place->memory) - size + 1);
}

static void shape_range(Author *author, Step *command, size_t limit) {
  limit = MIN(limit, MIN(size_of(author, command->from.memory), size_of(author, command->to.memory)));
  command->size = choose_size(author, limit);
  place_range(author, &command->from, command->size);
  place_range(author, &command->to, command->size);
}

/* It needs room for twice the width, one more row and one more slice. */
static void place_rectangle(Author *author, Place *place, const Step *command) {
  size_t x = below(author, command->size), y = below(author, 2), z = below(author, 2);
  place->row_pitch = command->size + x;
  place->slice_pitch = place->row_pitch * (command->rows + y);
  place->offset = z * place->slice_pitch + y * place->row_pitch + x;
}

static void shape_rectangle(Author *author, Step *command, size_t room) {
  command->rows = 1 + below(author, 6);
  command->slices = 1 + below(author, 2);
  command->size = choose_size(author, room / (2 * (command->rows + 1) * (command->slices + 1)));
  place_rectangle(author, &command->from, command);
  place_rectangle(author, &command->to, command);
}

/* The other side holds the rows tightly packed, and is at least as large as the image. */
static void shape_image(Author *author, Step *command, Place *image, Place *other, gboolean is_whole) {
  size_t height = author->steps[image->memory].rows, pitch = size_of(author, image->memory) / height;
  size_t width = pitch / PIXEL_BYTES, columns = is_whole ? width : choose_size(author, width);
  command->rows = is_whole ? height : choose_size(author, height);
  command->slices = 1;
  command->size = other->row_pitch = columns * PIXEL_BYTES;
  image->row_pitch = pitch;
  image->offset = below(author, height - command->rows + 1) * pitch;
  image->offset += below(author, width - columns + 1) * PIXEL_BYTES;
}

/* PoCL 3.1 crashes when it copies a sub-buffer as a rectangle, or to or from an image. */
static gboolean has_sub_buffer(const Author *author, int from, int to) {
  return is_kind(author, from, 1U << STEP_SUB_BUFFER) || is_kind(author, to, 1U << STEP_SUB_BUFFER);
}

static int add_transfer(Author *author, Step command, int from, int to, gboolean is_whole) {
  command.from.memory = from;
  command.to.memory = to;
  size_t room = MIN(size_of(author, from), size_of(author, to));
  if (is_kind(author, from, IMAGES))
    shape_image(author, &command, &command.from, &command.to, is_whole);
  else if (is_kind(author, to, IMAGES))
    shape_image(author, &command, &command.to, &command.from, is_whole);
  else if (is_whole)
    command.size = room;
  else if (may(author, FEATURE_RECTANGLES) && !(command.kind == STEP_COPY && has_sub_buffer(author, from, to)) &&
           room >= 64 && chance(author, 15))
    shape_rectangle(author, &command, room);
  else
    shape_range(author, &command, room);
  return add_command(author, command);
}

static int partner_of(Author *author, int memory, guint use) {
  size_t size = size_of(author, memory);
  return is_kind(author, memory, IMAGES) ? heap_of(author, size) : host_memory_of(author, size, use);
}

void move_write(Author *author) {
  int to = pick_memory(author, (Need){.kinds = BUFFERS | IMAGES, .use = USE_WRITE | USE_BY_HOST});
  int from = to == NONE ? NONE : partner_of(author, to, USE_READ);
  if (from == NONE)
    return;
  int write = add_transfer(author, new_command(author, STEP_WRITE), from, to, FALSE);
  if (author->thread != IN_CALLBACK && is_kind(author, from, HEAP) &&
      chance(author, knows_complete(author, write) ? 70 : 15))
    store_memory(author, from, TRUE);
}

void move_read(Author *author) {
  int from = pick_memory(author, (Need){.kinds = BUFFERS | IMAGES, .use = USE_BY_HOST});
  int to = from == NONE ? NONE : partner_of(author, from, USE_WRITE);
  if (to == NONE)
    return;
  int read = add_transfer(author, new_command(author, STEP_READ), from, to, chance(author, 40));
  if (author->thread != IN_CALLBACK && chance(author, knows_complete(author, read) ? 90 : 40))
    check_memory(author, to);
}

/* Reads into host memory without blocking, and sends that on with a write. */
void move_relay(Author *author) {
  int from = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_BY_HOST});
  int to = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_WRITE | USE_BY_HOST, .apart_from = from});
  if (from == NONE || to == NONE)
    return;
  int heap = heap_of(author, size_of(author, from));
  Step read = new_command(author, STEP_READ);
  read.is_blocking = FALSE;
  add_transfer(author, read, from, heap, TRUE);
  add_transfer(author, new_command(author, STEP_WRITE), heap, to, TRUE);
}

void move_copy(Author *author) {
  int from = pick_memory(author, (Need){.kinds = BUFFERS | IMAGES});
  if (from == NONE)
    return;
  gboolean is_image = is_kind(author, from, IMAGES);
  Need need = {.kinds = is_image ? BUFFERS : BUFFERS | IMAGES, .use = USE_WRITE, .apart_from = from};
  need.min_size = is_image ? size_of(author, from) : 0;
  int to = pick_memory(author, need);
  if (to == NONE || (is_kind(author, to, IMAGES) && size_of(author, to) > size_of(author, from)))
    return;
  if (!(is_image || is_kind(author, to, IMAGES)) || !has_sub_buffer(author, from, to))
    add_transfer(author, new_command(author, STEP_COPY), from, to, FALSE);
}

static void add_fill(Author *author, int buffer, gboolean is_whole) {
  Step fill = new_command(author, STEP_FILL);
  size_t size = size_of(author, buffer), unit = (size_t)1 << below(author, 5);
  if (size < unit || (is_whole && size % unit != 0))
    unit = 1;
  size_t units = is_whole ? size / unit : choose_size(author, size / unit);
  fill.variant = (int)unit;
  fill.size = units * unit;
  fill.to = (Place){.memory = buffer, .offset = below(author, size / unit - units + 1) * unit};
  add_command(author, fill);
}

void move_fill(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_WRITE});
  if (buffer != NONE)
    add_fill(author, buffer, FALSE);
}

void initialise(Author *author, int memory) {
  gboolean is_writable = suits(author, memory, (Need){.kinds = BUFFERS | IMAGES, .use = USE_WRITE | USE_BY_HOST});
  if (is_kind(author, memory, IMAGES) || (is_writable && chance(author, 70))) {
    int heap = heap_of(author, size_of(author, memory));
    add_transfer(author, new_command(author, STEP_WRITE), heap, memory, TRUE);
  } else {
    add_fill(author, memory, TRUE);
  }
}

int read_whole(Author *author, int memory) {
  size_t size = size_of(author, memory);
  if (!suits(author, memory, (Need){.kinds = BUFFERS | IMAGES, .use = USE_BY_HOST})) {
    int readable = add_buffer(author, CL_MEM_READ_WRITE, size);
    add_transfer(author, new_command(author, STEP_COPY), memory, readable, TRUE);
    memory = readable;
  }
  int heap = add_memory(author, (Step){.kind = STEP_ALLOCATE, .size = size});
  add_transfer(author, new_command(author, STEP_READ), memory, heap, TRUE);
  return heap;
}

void launch_program(Author *author, int program) {
  int from = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_BY_KERNEL});
  int to = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_WRITE | USE_BY_KERNEL, .apart_from = from});
  if (from == NONE || to == NONE)
    return;
  Step launch = new_command(author, STEP_LAUNCH);
  launch.object = program;
  launch.from.memory = from;
  launch.to.memory = to;
  shape_range(author, &launch, MAX_LAUNCH_BYTES);
  add_command(author, launch);
}

void move_launch(Author *author) {
  launch_program(author, NONE);
}

static Step new_small_writes(Author *author, int queue, int buffer, int source) {
  static const size_t sizes[] = {1, 4, 13, 16, 16, 48, 64, 64, 256, MAX_SMALL_WRITE};
  Step writes = {.kind = STEP_SMALL_WRITES, .queue = queue, .from = {source}, .targets = {buffer}, .target_count = 1};
  writes.salt = g_rand_int(author->random);
  writes.size = sizes[below(author, G_N_ELEMENTS(sizes))];
  writes.variant = (int)below(author, SPREAD_COUNT);
  writes.count = 2 + (int)below(author, chance(author, 25) ? 90 : 24);
  writes.blocking_percent = 100;
  writes.is_blocking = TRUE;
  return writes;
}

void move_small_writes(Author *author) {
  Need need = {.kinds = BUFFERS, .use = USE_WRITE | USE_BY_HOST};
  int buffer = pick_memory(author, need);
  if (buffer == NONE)
    return;
  int source = heap_of(author, MAX_SMALL_WRITE);
  Step writes = new_small_writes(author, pick_queue(author), buffer, source);
  while (writes.target_count < MAX_TARGETS && chance(author, 35))
    writes.targets[writes.target_count++] = pick_memory(author, need);
  if (!is_in_order(author, writes.queue)) {
    /* Only blocking keeps them in order there, and each driver is slow at that. */
    writes.count = MIN(writes.count, 6);
  } else if (chance(author, 55)) {
    writes.blocking_percent = chance(author, 70) ? 0 : 30;
    writes.is_blocking = chance(author, 25);
  }
  writes.has_event = chance(author, 10);
  /* A blocking write is sent from a copy, which the host makes and then spoils. */
  if (writes.is_blocking || writes.blocking_percent > 0)
    claim(author, source, USE_READ);
  if (chance(author, 40))
    add_step(author, (Step){.kind = STEP_FINISH, .queue = writes.queue, .is_blocking = TRUE});
  add_command(author, writes);
}

/* Enqueues a read behind a user event, makes blocking writes on another queue, and only then lets the read see them. */
void move_writes_before_gate(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_WRITE | USE_BY_HOST});
  int queue = pick_queue(author);
  StepSet others = held_objects(author, 1U << STEP_QUEUE);
  set_remove(&others, queue);
  int other_queue = choose(author, &others);
  if (!may(author, FEATURE_OVERTAKING) || other_queue == NONE ||
      !suits(author, buffer, (Need){.kinds = BUFFERS, .use = USE_BY_HOST}))
    return;
  int source = heap_of(author, MAX_SMALL_WRITE);
  claim(author, source, USE_READ);
  claim(author, buffer, USE_WRITE);
  set_user_events(author);
  size_t size = size_of(author, buffer);
  int heap = add_memory(author, (Step){.kind = STEP_ALLOCATE, .size = size});
  int gate = add_user_event(author);
  Step read = {.kind = STEP_READ, .queue = other_queue, .from = {buffer}, .to = {heap}, .size = size};
  add_wait(author, &read, gate);
  int reader = add_step(author, read);
  if (chance(author, 70))
    add_step(author, (Step){.kind = STEP_FLUSH, .queue = other_queue});
  int writes = add_command(author, new_small_writes(author, queue, buffer, source));
  set_user_event(author, gate);
  set_unite(&author->facts[reader].implies, &author->facts[writes].implies);
  apply_step(author, reader);
  release(author, heap);
}

static cl_map_flags choose_map_flags(Author *author, int buffer) {
  gboolean can_read = suits(author, buffer, (Need){.kinds = BUFFERS, .use = USE_BY_HOST});
  gboolean can_write = suits(author, buffer, (Need){.kinds = BUFFERS, .use = USE_WRITE | USE_BY_HOST});
  if (can_read && (!can_write || chance(author, 40)))
    return CL_MAP_READ;
  if (can_read && chance(author, 65))
    return chance(author, 50) ? CL_MAP_WRITE : CL_MAP_READ | CL_MAP_WRITE;
  return can_write ? CL_MAP_WRITE_INVALIDATE_REGION : 0;
}

void move_map(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = BUFFERS, .use = USE_WRITE});
  cl_map_flags flags = buffer == NONE ? 0 : choose_map_flags(author, buffer);
  if (flags == 0 || count_held(author, 1U << STEP_MAP) >= 2)
    return;
  Step map = new_command(author, STEP_MAP);
  map.flags = flags;
  map.to.memory = buffer;
  map.size = choose_size(author, size_of(author, buffer));
  place_range(author, &map.to, map.size);
  int mapping = add_command(author, map);
  Facts *facts = &author->facts[mapping];
  facts->is_held = TRUE;
  facts->root = facts->writer = mapping;
  facts->model = author->facts[buffer].model + map.to.offset;
  author->facts[author->facts[buffer].root].mapping = mapping;
  if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
    store_memory(author, mapping, TRUE);
  if (chance(author, 50))
    unmap(author, mapping);
}

void unmap(Author *author, int mapping) {
  check_memory(author, mapping);
  if (author->steps[mapping].flags != CL_MAP_READ && chance(author, 70))
    store_memory(author, mapping, FALSE);
  claim(author, mapping, USE_WRITE);
  Step command = new_command(author, STEP_UNMAP);
  command.object = mapping;
  command.to.memory = author->steps[mapping].to.memory;
  add_command(author, command);
  author->facts[mapping].is_held = FALSE;
  author->facts[author->facts[command.to.memory].root].mapping = NONE;
}

void move_unmap(Author *author) {
  int mapping = pick_memory(author, (Need){.kinds = 1U << STEP_MAP});
  if (mapping != NONE)
    unmap(author, mapping);
}

void move_bad_call(Author *author) {
  int buffer = pick_memory(author, (Need){.kinds = 1U << STEP_BUFFER, .use = USE_WRITE});
  if (buffer == NONE)
    return;
  Step call = {.kind = STEP_BAD_CALL, .queue = pick_queue(author), .object = buffer, .size = size_of(author, buffer)};
  call.flags = author->steps[buffer].flags;
  call.is_blocking = chance(author, 50);
  call.variant = (int)below(author, BAD_COUNT);
  if (call.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY))
    call.variant = BAD_HOST_ACCESS;
  else if (call.variant == BAD_HOST_ACCESS)
    call.variant = BAD_SMALL_WRITE_PAST_END;
  call.salt = g_rand_int(author->random);
  /* Were the buffer mapped meanwhile, the call would have two faults, and a driver may name either. */
  Facts *facts = &author->facts[buffer];
  await_step(author, facts->writer);
  set_add(&facts->readers, add_step(author, call));
}
