/* The state of a script that is being written, and the steps that keep it free of races and deadlocks.
 *
 * For each thread, the author tracks which calls it knows to have returned and which steps it knows to be complete.
 * Before a step touches memory, it is ordered after those that it conflicts with, in one of the ways that OpenCL
 * offers.
 *
 * No step ever waits for one further down the list. A user event could break that rule, so while one is unset the
 * threads take turns, and a step that would block on it is preceded by the step that sets it. */
#pragma once

#include "script.h"

typedef struct {
  StepSet returned, complete;
} Knowledge;

/* What the author knows of a step, and of the object and event that it made. */
typedef struct {
  Knowledge knowledge; /* of its thread, once it has returned */
  StepSet implies;     /* what is complete once it is */
  StepSet gates;       /* the user events that may hold it up; for a queue, those that may hold up its next command */
  int known_at;        /* the first step after which some thread knows it to be complete */

  gboolean is_held, is_event_held;
  gboolean is_event_needed; /* it is the only way left to wait for a released queue */
  StepSet users, event_users;
  int released_at;

  guint8 *model; /* the bytes that the memory holds once every step so far is complete */
  int root;      /* the parent of a sub-buffer, or else the memory itself. The members below are kept there */
  int writer;
  StepSet readers;
  int mapping;
} Facts;

typedef struct {
  Script *script;
  Step *steps;
  Facts facts[MAX_STEPS];
  GRand *random;
  guint features;
  size_t sizes[3];  /* few, so that they recur */
  gboolean is_calm; /* for now, it avoids what makes the cures stand aside */
  int thread;
  int last_queue, last_buffer;

  Knowledge knowledge[MAX_THREADS + 1];
  StepSet awaits[MAX_THREADS + 1]; /* for each thread's next step */
  StepSet unset;                   /* user events */
  int turn;                        /* the last step that was taken in turn, which every later one follows */
} Author;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define FOR_EACH_STEP(id, author) for (int id = 1; (id) < (author)->script->end; (id)++)

/* order.c */

size_t below(Author *author, size_t limit);
gboolean chance(Author *author, int percent);
gboolean may(const Author *author, Feature feature);
/* A random member, or NONE. */
int choose(Author *author, const StepSet *set);

gboolean is_in_order(const Author *author, int queue);
gboolean is_command(const Step *step);
gboolean knows_complete(const Author *author, int id);
gboolean knows_returned(const Author *author, int id);
/* Adds the step to the current thread, after the steps that made its objects, and returns its number. */
int add_step(Author *author, Step step);
/* The current thread's next step will wait until that one has returned. */
void await_step(Author *author, int id);
void await_steps(Author *author, const StepSet *steps);
void await_threads(Author *author);
void await_everything(Author *author);
void set_user_event(Author *author, int event);
void set_user_events(Author *author);
/* Makes the steps that follow those of a callback, until the caller changes `thread` back. Returns the first. */
int begin_callback(Author *author, int event);
/* Makes the current thread know that the step is complete. */
void wait_on_host(Author *author, int id);
/* Puts the event in the command's wait list. */
void add_wait(Author *author, Step *command, int event);
/* Makes sure that the command, which is yet to be added, starts only once that step is complete. */
void order_after(Author *author, Step *command, int id);

/* memory.c */

typedef enum {
  USE_READ = 0,
  USE_WRITE = 1,
  USE_BY_HOST = 2,
  USE_BY_KERNEL = 4,
} Use;

typedef struct {
  guint kinds; /* a bit for each StepKind that may have made it */
  guint use;
  int apart_from;
  size_t min_size;
} Need;

#define BUFFERS (1U << STEP_BUFFER | 1U << STEP_SUB_BUFFER)
#define IMAGES (1U << STEP_IMAGE)
#define HEAP (1U << STEP_ALLOCATE)
#define HOST_MEMORY (HEAP | 1U << STEP_MAP)

gboolean is_kind(const Author *author, int id, guint kinds);
StepSet held_objects(const Author *author, guint kinds);
int count_held(const Author *author, guint kinds);
gboolean suits(const Author *author, int memory, Need need);
/* These return NONE if there is none. In a callback they offer only what needs no waiting. */
int pick_memory(Author *author, Need need);
int pick_queue(Author *author);
/* Adds a step that makes memory, and gives it a model. */
int add_memory(Author *author, Step step);
/* Waits until the host may use the memory. */
void claim(Author *author, int memory, guint use);
void order_command(Author *author, Step *command);
/* Notes what the step reads and writes, and does the same to the model. */
void apply_step(Author *author, int id);
/* Does both of those, and adds the command between them. */
int add_command(Author *author, Step command);
void check_memory(Author *author, int memory);
void store_memory(Author *author, int memory, gboolean is_whole);

/* commands.c and objects.c: each move adds a few steps, or none if the objects that it needs are lacking. */

Step new_command(Author *author, StepKind kind);
int heap_of(Author *author, size_t min_size);
void initialise(Author *author, int memory);
/* Reads all of it, and returns the heap memory that it goes to. */
int read_whole(Author *author, int memory);
void launch_program(Author *author, int program);
void unmap(Author *author, int mapping);
void move_write(Author *author);
void move_read(Author *author);
void move_relay(Author *author);
void move_copy(Author *author);
void move_fill(Author *author);
void move_launch(Author *author);
void move_small_writes(Author *author);
void move_writes_before_gate(Author *author);
void move_map(Author *author);
void move_unmap(Author *author);
void move_bad_call(Author *author);

int add_buffer(Author *author, cl_mem_flags flags, size_t size);
int add_user_event(Author *author);
void release(Author *author, int object);
void release_event(Author *author, int event);
void move_queue(Author *author);
void move_buffer(Author *author);
void move_recycle(Author *author);
void move_sub_buffer(Author *author);
void move_image(Author *author);
void move_build(Author *author);
void move_retain(Author *author);
void move_destructor(Author *author);
void move_release_memory(Author *author);
void move_release_queue(Author *author);
