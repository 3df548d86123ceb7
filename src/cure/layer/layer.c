/* Sets the layer up, and calls the rows of the cures. */
#include "cure/layer/layer.h"

#include "cure/layer/batch/batch.h"
#include "cure/layer/builds/builds.h"
#include "cure/layer/objects/event.h"
#include "cure/layer/objects/memory.h"
#include "cure/layer/objects/queue.h"
#include "cure/layer/stage/background.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

#define MAX_CONTEXTS 64
#define MAX_SHED_WAIT (NS_PER_SECOND / 2)

static const Cure *const cures[CURE_COUNT] = {
    [CURE_STAGE] = &stage_cure,
    [CURE_POOL] = &pool_cure,
    [CURE_BATCH] = &batch_cure,
    [CURE_BUILDS] = &builds_cure,
};
static atomic_bool is_using_extension, has_shed_any;
static atomic_uint shedding_threads;

static const Cure *cure_if_on(CureId id) {
  static const Cure nothing;
  return settings.is_on[id] ? cures[id] : &nothing;
}

gboolean has_unseen_commands(void) {
  return is_using_extension;
}

void cures_shed(cl_context context) {
  shedding_threads++;
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (cure_if_on(id)->shed && cure_if_on(id)->shed(context))
      has_shed_any = TRUE;
  }
  shedding_threads--;
}

void cures_shed_everywhere(void) {
  cl_context contexts[MAX_CONTEXTS];
  guint count = queues_list_contexts(contexts, MAX_CONTEXTS);
  for (guint i = 0; i < count; i++)
    cures_shed(contexts[i]);
}

static void await_shedding_threads(void) {
  for (gint64 deadline = layer_now() + MAX_SHED_WAIT;
       shedding_threads > 0 && !is_in_callback() && layer_now() < deadline;)
    sched_yield();
}

gboolean cures_make_room(cl_int status) {
  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY &&
      status != CL_MAP_FAILURE)
    return FALSE;
  memory_note_shortage();
  /* A transfer in the background keeps its ring until it ends. That ring may have been shed already. */
  background_await_threads();
  cures_shed_everywhere();
  await_shedding_threads();
  /* Another thread may have given the memory back since the call failed, so what is held now does not decide. */
  return has_shed_any;
}

gboolean thread_start(pthread_t *thread, void *(*run)(void *), void *data) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  /* A fault belongs to the thread that made it, and some programs handle those to track their pages. */
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  gboolean has_started = pthread_create(thread, NULL, run, data) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_started;
}

/* These ask questions, or make objects that the layer then treats as unknown. */
static gboolean is_harmless_extension(const char *name) {
  static const char *const prefixes[] = {"clGet", "clIcd", "clCreateBufferNV", "clCreateCommandQueue",
                                         "clCreateProgram"};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return TRUE;
  }
  return FALSE;
}

static void stand_aside(void) {
  is_using_extension = TRUE;
  batch_send_before_query();
  cures_shed_everywhere();
}

static void *note_extension(const char *name, void *function) {
  if (function && !is_harmless_extension(name))
    stand_aside();
  return function;
}

static void *get_extension(const char *name) {
  return note_extension(name, next.clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(cl_platform_id platform, const char *name) {
  return note_extension(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* This call of OpenCL 1.0 can put a queue out of order. */
static cl_int set_queue_property(cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *before) {
  stand_aside();
  return next.clSetCommandQueueProperty(queue, properties, enable, before);
}

/* It makes a program, and sees whether the count of references rises. */
static gboolean counts_programs(cl_context context, cl_uint references) {
  const char *source = " ";
  cl_program program = next.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (!program)
    return FALSE;
  cl_uint after = 0;
  next.clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof after, &after, NULL);
  next.clReleaseProgram(program);
  return after > references;
}

/* Some drivers count a context's objects among its references, and the cures' own must not show. */
static cl_int get_context_info(cl_context context, cl_context_info name, size_t room, void *value, size_t *bytes_out) {
  if (name != CL_CONTEXT_REFERENCE_COUNT || !value)
    return next.clGetContextInfo(context, name, room, value, bytes_out);
  cures_shed(context);
  cl_uint references = 0;
  cl_int status = next.clGetContextInfo(context, name, sizeof references, &references, NULL);
  if (status != CL_SUCCESS)
    return status;
  guint extra = builds_count_extra_programs(context);
  if (extra > 0 && references > extra && counts_programs(context, references))
    references -= extra;
  return reply(&references, sizeof references, room, value, bytes_out);
}

static void start_afresh_in_child(void) {
  queues_forget();
  memory_forget();
  events_forget();
  shedding_threads = 0;
  layer_unlock();
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (cure_if_on(id)->forget)
      cure_if_on(id)->forget();
  }
}

static gboolean is_wanted(void) {
  return TRUE;
}

static void install(cl_icd_dispatch *table) {
  settings_read();
  tally_start();
  table->clGetExtensionFunctionAddress = get_extension;
  table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
  table->clSetCommandQueueProperty = set_queue_property;
  table->clGetContextInfo = get_context_info;
  queues_install(table);
  events_install(table);
  commands_install(table);
  transfers_install(table);
  allocation_install(table);
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (cure_if_on(id)->install)
      cure_if_on(id)->install(table);
  }
  pthread_atfork(layer_lock, layer_unlock, start_afresh_in_child);
}

const LayerKind this_layer = {.name = "riffle-cure", .is_wanted = is_wanted, .install = install};
