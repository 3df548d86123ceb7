/* The threads and callbacks of a program, and its beginning and end. */
#include "run.h"

#include <stdio.h>

#define LATE_MICROSECONDS 400
/* A call that must be made for the program to end is tried this often. */
#define ATTEMPTS 3

static GMutex lock;
static GCond changed;
static Run *_Atomic current;

void run_note(Run *run, int id, const char *format, ...) {
  GString *log = run->slots[id].log;
  g_string_append_printf(log, NOTE_MARK "%s: step %d, ", step_names[run->script->steps[id].kind], id);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(log, format, arguments);
  va_end(arguments);
  g_string_append_c(log, '\n');
}

static char *describe(const Run *run, int id) {
  return id == NONE ? g_strdup("at the start or the end") : script_describe_step(run->script, id);
}

void run_expect(Run *run, int id, gboolean is_right, const char *fault) {
  if (is_right)
    return;
  g_autofree char *step = describe(run, id);
  g_string_append_printf(run->slots[id].log, FAULT_MARK "%s: %s\n", fault, step);
}

gboolean run_succeeds(Run *run, int id, cl_int status) {
  if (status == CL_SUCCESS)
    return TRUE;
  run->is_abandoned = TRUE;
  g_autofree char *step = describe(run, id);
  g_string_append_printf(run->slots[id].log, ERROR_FAULT " with %d in %s: %s\n", status,
                         id == NONE ? "no step" : step_names[run->script->steps[id].kind], step);
  return FALSE;
}

void run_count(int *due, int change) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  *due += change;
  g_cond_broadcast(&changed);
}

void run_wait_for_none(const int *due) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  while (*due > 0)
    g_cond_wait(&changed, &lock);
}

void run_print_stuck_steps(void) {
  Run *run = current;
  for (int id = 1; run && id < run->script->end; id++) {
    if (run->slots[id].has_started && !run->slots[id].has_returned) {
      g_autofree char *step = describe(run, id);
      printf(" [%s]", step);
    }
  }
}

static void check_bytes(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  guint64 checksum = checksum_of(run->slots[step->from.memory].object, step->size);
  run_note(run, id, "bytes %" G_GINT64_MODIFIER "x", checksum);
  run_expect(run, id, checksum == step->checksum, "wrong bytes");
}

static void make_queue(Run *run, int id) {
  cl_int status = CL_SUCCESS;
  run->slots[id].object = clCreateCommandQueue(run->context, run->device, run->script->steps[id].flags, &status);
  cl_command_queue_properties properties = 0;
  if (run_succeeds(run, id, status) && run_succeeds(run, id,
                                                    clGetCommandQueueInfo(run->slots[id].object, CL_QUEUE_PROPERTIES,
                                                                          sizeof properties, &properties, NULL)))
    run_expect(run, id, properties == run->script->steps[id].flags, "wrong properties of a queue");
}

/* Other threads may be waiting for these, so they are made even once the run is abandoned. */
static void let_commands_start(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_event event = step->kind == STEP_SET_EVENT ? run->slots[step->event].event : NULL;
  cl_command_queue queue = run->slots[step->queue].object;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    cl_int status = CL_SUCCESS;
    if (event)
      status = clSetUserEventStatus(event, step->variant);
    else if (queue)
      status = clFlush(queue);
    if (run_succeeds(run, id, status))
      return;
  }
}

static void make_calls(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_int status = CL_SUCCESS;
  switch (step->kind) {
  case STEP_QUEUE:
    make_queue(run, id);
    break;
  case STEP_BUFFER:
  case STEP_SUB_BUFFER:
  case STEP_IMAGE:
    run_make_memory(run, id);
    break;
  case STEP_ALLOCATE:
    run_allocate(run, id);
    break;
  case STEP_BUILD:
    run_build(run, id);
    break;
  case STEP_USER_EVENT:
    run->slots[id].event = clCreateUserEvent(run->context, &status);
    break;
  case STEP_FINISH:
    status = clFinish(run->slots[step->queue].object);
    break;
  case STEP_WAIT:
  case STEP_POLL:
    run_wait(run, id);
    break;
  case STEP_INSPECT_EVENT:
    run_inspect_event(run, id);
    break;
  case STEP_CALLED_BACK:
    run_note(run, id, "called");
    break;
  case STEP_CHECK:
    check_bytes(run, id);
    break;
  case STEP_STORE:
    store_pattern((guint8 *)run->slots[step->to.memory].object + step->to.offset, step->size, step->salt);
    break;
  case STEP_BAD_CALL:
    run_bad_call(run, id);
    break;
  case STEP_RETAIN:
    run_retain(run, id);
    break;
  case STEP_SET_DESTRUCTOR:
    run_set_destructor(run, id, step->object);
    break;
  case STEP_RELEASE:
    run_release(run, id, step->object);
    break;
  case STEP_RELEASE_EVENT:
    status = clReleaseEvent(g_steal_pointer(&run->slots[step->event].event));
    break;
  case STEP_RELEASE_CONTEXT:
    status = clReleaseContext(g_steal_pointer(&run->context));
    break;
  default:
    run_command(run, id);
  }
  run_succeeds(run, id, status);
}

/* It takes a lock only where the script orders two threads, so as to hide few races from TSan. */
static void await_others(Run *run, const Step *step) {
  FOR_EACH_MEMBER(other, &step->awaits) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (!run->slots[other].has_returned)
      g_cond_wait(&changed, &lock);
  }
}

static void end_step(Run *run, int id) {
  run->slots[id].has_returned = TRUE;
  if (run->script->steps[id].is_awaited) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_cond_broadcast(&changed);
  }
}

static void take_step(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  run->slots[id].has_started = TRUE;
  if (step->kind == STEP_SET_EVENT || step->kind == STEP_FLUSH)
    let_commands_start(run, id);
  else if (!run->is_abandoned)
    make_calls(run, id);
  end_step(run, id);
}

static void take_callback_steps(Run *run, int first) {
  for (int id = first; run->script->steps[id].thread == IN_CALLBACK; id++)
    take_step(run, id);
  run_count(&run->callbacks_due, -1);
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *data) {
  Slot *slot = data;
  /* OpenCL orders a callback after the call that set it, and this load tells TSan so. */
  if (!slot[-1].has_started || slot->has_started)
    g_error("a callback ran twice");
  run_expect(slot->run, slot->id, event == slot->called_event, "a callback was given another event");
  run_succeeds(slot->run, slot->id, status);
  take_callback_steps(slot->run, slot->id);
}

static void set_callback(Run *run, int id) {
  Slot *called = &run->slots[id + 1];
  cl_event event = called->called_event = run->slots[run->script->steps[id].event].event;
  run_count(&run->callbacks_due, 1);
  run->slots[id].has_started = TRUE;
  /* The callback may release the event before this call returns. */
  gboolean is_retained = !run->is_abandoned && run_succeeds(run, id, clRetainEvent(event));
  if (!is_retained || !run_succeeds(run, id, clSetEventCallback(event, CL_COMPLETE, on_complete, called)))
    take_callback_steps(run, id + 1);
  if (is_retained)
    run_succeeds(run, id, clReleaseEvent(event));
  let_commands_start(run, id);
  end_step(run, id);
}

typedef struct {
  Run *run;
  int number;
} Thread;

static void *run_thread(void *data) {
  const Thread *thread = data;
  Run *run = thread->run;
  for (int id = 1; id < run->script->end; id++) {
    const Step *step = &run->script->steps[id];
    if (step->thread != thread->number)
      continue;
    await_others(run, step);
    if (step->is_late)
      g_usleep(LATE_MICROSECONDS);
    if (step->kind == STEP_SET_CALLBACK)
      set_callback(run, id);
    else
      take_step(run, id);
  }
  return NULL;
}

static void begin(Run *run, const SharedContext *shared) {
  cl_int status = CL_SUCCESS;
  if (shared->context) {
    if (run_succeeds(run, NONE, clRetainContext(shared->context)))
      run->context = shared->context;
    run->program = shared->program;
    return;
  }
  run->context = clCreateContext(NULL, 1, &run->device, NULL, NULL, &status);
  for (int id = 1; status == CL_SUCCESS && !run->program && id < run->script->end; id++)
    if (run->script->steps[id].kind == STEP_LAUNCH)
      run->program = build_usual_program(run->context, &status);
  run_succeeds(run, NONE, status);
}

/* An abandoned run still has commands that use its memory, and open mappings. */
static void settle(Run *run) {
  const Step *steps = run->script->steps;
  cl_command_queue queue = NULL;
  for (int id = 1; id < run->script->end; id++) {
    Slot *slot = &run->slots[id];
    if (steps[id].kind == STEP_QUEUE && slot->object)
      queue = slot->object;
    for (int attempt = 0; steps[id].kind == STEP_QUEUE && slot->object && attempt < ATTEMPTS; attempt++)
      clFinish(slot->object);
    for (int attempt = 0; steps[id].queue != NONE && slot->event && attempt < ATTEMPTS; attempt++)
      clWaitForEvents(1, &slot->event);
  }
  for (int id = 1; id < run->script->end; id++) {
    if (steps[id].kind != STEP_MAP || !run->slots[id].object)
      continue;
    cl_command_queue own_queue = queue ? NULL : clCreateCommandQueue(run->context, run->device, 0, NULL);
    void *pointer = g_steal_pointer(&run->slots[id].object);
    clEnqueueUnmapMemObject(queue ? queue : own_queue, run->slots[steps[id].to.memory].object, pointer, 0, NULL, NULL);
    clFinish(queue ? queue : own_queue);
    g_clear_pointer(&own_queue, clReleaseCommandQueue);
  }
}

static void release_the_rest(Run *run, const SharedContext *shared) {
  for (int id = 1; id < run->script->end; id++) {
    if (run->slots[id].event)
      run_succeeds(run, NONE, clReleaseEvent(run->slots[id].event));
    if (run->slots[id].object)
      run_release(run, NONE, id);
  }
  for (int thread = 0; thread < MAX_THREADS; thread++)
    if (run->kernels[thread].kernel)
      run_succeeds(run, NONE, clReleaseKernel(run->kernels[thread].kernel));
  if (run->program && !shared->context)
    run_succeeds(run, NONE, clReleaseProgram(run->program));
  if (run->context)
    run_succeeds(run, NONE, clReleaseContext(run->context));
}

/* A driver that puts destructors off would make every program wait, so after the first they wait only briefly. */
static gboolean wait_for_destructors(Run *run, int patience_seconds) {
  static gboolean were_late;
  gint64 deadline = g_get_monotonic_time() + (were_late ? 20000 : patience_seconds * G_TIME_SPAN_SECOND / 4);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  while (run->destructors_due > 0 && g_cond_wait_until(&changed, &lock, deadline))
    continue;
  were_late |= run->destructors_due > 0;
  run_expect(run, NONE, run->destructors_due == 0, "a destructor was not called");
  return run->destructors_due == 0;
}

char *run_script(const Script *script, const SharedContext *shared, int patience_seconds) {
  Run *run = g_new0(Run, 1);
  run->script = script;
  run->device = shared->device;
  for (int id = 0; id < script->end; id++) {
    run->slots[id].run = run;
    run->slots[id].id = id;
    run->slots[id].log = g_string_new(NULL);
  }
  current = run;
  begin(run, shared);
  Thread threads[MAX_THREADS];
  GThread *others[MAX_THREADS] = {0};
  for (int i = 1; i < script->thread_count; i++) {
    threads[i] = (Thread){.run = run, .number = i};
    others[i] = g_thread_new("program", run_thread, &threads[i]);
  }
  run_thread(&(Thread){.run = run});
  for (int i = 1; i < script->thread_count; i++)
    g_thread_join(others[i]);
  run_wait_for_none(&run->callbacks_due);
  if (run->is_abandoned)
    settle(run);
  release_the_rest(run, shared);
  gboolean is_over = wait_for_destructors(run, patience_seconds);
  current = NULL;

  GString *log = g_string_new(NULL);
  for (int id = 0; id < script->end; id++) {
    g_string_append(log, run->slots[id].log->str);
    g_string_free(run->slots[id].log, TRUE);
    if (is_over)
      free(run->slots[id].storage);
  }
  /* A destructor that is still due will need the run. */
  if (is_over)
    g_free(run);
  return g_string_free(log, FALSE);
}
