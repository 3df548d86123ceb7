#include "cure/layer/builds/store.h"

#include "cure/layer/builds/variables.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 64

/* It is never held across a call to the driver, or to the rest of the layer. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HandleTable programs;
/* Idle objects are in the order in which they became so. */
static TAILQ_HEAD(, ProgramObject) objects = TAILQ_HEAD_INITIALIZER(objects);
static guint idle_count;

void store_lock(void) {
  pthread_mutex_lock(&lock);
}

void store_unlock(void) {
  pthread_mutex_unlock(&lock);
}

/* A forked child keeps the records, since only they know how many references its programs have. */
void store_start(void) {
  pthread_atfork(store_lock, store_unlock, store_unlock);
}

/* Hold the lock. */
static void add_object(ProgramObject *object, guint users) {
  object->users = users;
  TAILQ_INSERT_TAIL(&objects, object, link);
}

static void free_object(ProgramObject *object) {
  next.clReleaseProgram(object->handle);
  free((void *)object->request.devices);
  free((void *)object->request.options);
  free(object->source);
  free(object);
}

/* Releases the oldest idle object of the context. With NULL, it does so for any context, if the budget is exceeded. */
static gboolean release_idle_object(cl_context context) {
  ProgramObject *object = NULL;
  store_lock();
  if (idle_count > (context ? 0 : MAX_IDLE_OBJECTS))
    object = TAILQ_FIRST(&objects);
  while (object && (object->users > 0 || (context && object->context != context)))
    object = TAILQ_NEXT(object, link);
  if (object) {
    TAILQ_REMOVE(&objects, object, link);
    idle_count--;
  }
  store_unlock();
  if (object)
    free_object(object);
  return object != NULL;
}

gboolean store_shed(cl_context context) {
  gboolean had_any = FALSE;
  while (release_idle_object(context))
    had_any = TRUE;
  return had_any;
}

static void drop_object(ProgramObject *object) {
  cl_context context = object->context;
  store_lock();
  gboolean is_unused = --object->users == 0;
  gboolean is_kept = is_unused && object->is_offered;
  if (is_unused)
    TAILQ_REMOVE(&objects, object, link);
  if (is_kept) {
    add_object(object, 0);
    idle_count++;
  }
  store_unlock();
  if (!is_unused)
    return;
  /* The queue is asked for last, so that the object cannot slip in after the layer has shed the context. */
  if (!is_kept)
    free_object(object);
  else if (context_has_queue(context))
    release_idle_object(NULL);
  else
    store_shed(context);
}

guint builds_count_extra_programs(cl_context context) {
  guint count = 0;
  store_lock();
  for (ProgramObject *object = TAILQ_FIRST(&objects); object; object = TAILQ_NEXT(object, link))
    count += object->context == context && object->is_extra;
  store_unlock();
  return count;
}

gboolean program_follow(cl_program handle, cl_context context, char *source, size_t length) {
  Program *program = malloc(sizeof *program);
  ProgramObject *object = malloc(sizeof *object);
  gboolean is_added = FALSE;
  if (program && object) {
    *object = (ProgramObject){.handle = handle, .context = context, .source = source, .length = length};
    *program = (Program){.key = key_of(handle, 1), .own = object, .current = object, .references = 1, .users = 1};
    store_lock();
    is_added = table_add(&programs, &program->key);
    if (is_added)
      add_object(object, 2);
    store_unlock();
  }
  if (!is_added) {
    free(program);
    free(object);
  }
  return is_added;
}

ProgramUse program_use(cl_program handle) {
  store_lock();
  ProgramUse use = {.program = table_find(&programs, handle)};
  if (use.program) {
    use.object = use.program->current;
    use.program->users++;
    use.object->users++;
  }
  store_unlock();
  return use;
}

ProgramUse program_use_again(const ProgramUse *use) {
  store_lock();
  use->program->users++;
  use->object->users++;
  store_unlock();
  return *use;
}

void program_use_end(ProgramUse *use) {
  Program *program = use->program;
  if (!program)
    return;
  drop_object(use->object);
  store_lock();
  gboolean is_unused = --program->users == 0;
  if (is_unused) {
    table_remove(&programs, &program->key);
    program->own->is_extra = TRUE;
  }
  store_unlock();
  if (is_unused) {
    drop_object(program->current);
    drop_object(program->own);
    free(program);
  }
}

static gboolean is_same_request(const BuildRequest *one, const BuildRequest *other) {
  if (one->device_count != other->device_count || !one->options != !other->options)
    return FALSE;
  if (one->device_count > 0 && memcmp(one->devices, other->devices, one->device_count * sizeof(cl_device_id)) != 0)
    return FALSE;
  return !one->options || strcmp(one->options, other->options) == 0;
}

/* Hold the lock. */
static ProgramObject *find_offer(const ProgramObject *like, const BuildRequest *request) {
  for (ProgramObject *object = TAILQ_FIRST(&objects); object; object = TAILQ_NEXT(object, link)) {
    if (object->is_offered && object->context == like->context && object->length == like->length &&
        is_same_request(&object->request, request) && memcmp(object->source, like->source, like->length) == 0)
      return object;
  }
  return NULL;
}

/* A build with a callback may still be running, or may have failed since. */
static gboolean is_fit_to_lend(const ProgramObject *object) {
  cl_device_id all[MAX_DEVICES];
  const cl_device_id *devices = object->request.devices;
  size_t bytes = object->request.device_count * sizeof *all;
  cl_int status = CL_SUCCESS;
  if (!devices) {
    devices = all;
    status = next.clGetProgramInfo(object->handle, CL_PROGRAM_DEVICES, sizeof all, all, &bytes);
  }
  for (size_t i = 0; status == CL_SUCCESS && i < bytes / sizeof *all; i++) {
    cl_build_status state = CL_BUILD_NONE;
    gboolean has_variables = FALSE;
    status =
        next.clGetProgramBuildInfo(object->handle, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
    if (status == CL_SUCCESS && state == CL_BUILD_SUCCESS)
      status = find_variables(object->handle, devices[i], &has_variables);
    if (status == CL_SUCCESS && (state != CL_BUILD_SUCCESS || has_variables)) {
      tally_aside(CURE_BUILDS, ASIDE_PROGRAM_STATE);
      return FALSE;
    }
  }
  if (status != CL_SUCCESS)
    tally_aside(CURE_BUILDS, ASIDE_FAILED_CALL);
  return status == CL_SUCCESS;
}

/* Hold the lock. A second build can leave traces of the first, unless it is the very same. */
static gboolean can_take(const Program *program, const ProgramObject *object) {
  return object->is_offered && program->kernels == 0 && (program->changes == 0 || program->current == object);
}

gboolean program_borrow(ProgramUse *use, const BuildRequest *request) {
  Program *program = use->program;
  store_lock();
  ProgramObject *object = find_offer(program->own, request);
  gboolean is_found = object && can_take(program, object);
  if (is_found && object->users++ == 0)
    idle_count--;
  gboolean is_proven = is_found && object->was_lent;
  store_unlock();
  if (!is_found)
    return FALSE;

  gboolean is_fit = is_proven || is_fit_to_lend(object);
  ProgramObject *spare = object;
  store_lock();
  if (!is_fit)
    object->is_offered = FALSE;
  gboolean is_taken = can_take(program, object);
  if (is_taken) {
    object->was_lent |= object != program->own;
    spare = program->current;
    program->current = object;
    program->changes++;
  }
  store_unlock();
  drop_object(spare);
  return is_taken;
}

/* Builds the source once more in the same way. The copy has one user. */
static ProgramObject *copy_object(const ProgramObject *object, cl_int *status) {
  const char *source = object->source;
  const BuildRequest *request = &object->request;
  cl_program handle = next.clCreateProgramWithSource(object->context, 1, &source, &object->length, status);
  if (!handle)
    return NULL;
  *status = next.clBuildProgram(handle, request->device_count, request->devices, request->options, NULL, NULL);
  ProgramObject *copy = *status == CL_SUCCESS ? malloc(sizeof *copy) : NULL;
  if (!copy) {
    next.clReleaseProgram(handle);
    *status = *status == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : *status;
    return NULL;
  }
  *copy = (ProgramObject){.handle = handle, .context = object->context, .is_extra = TRUE};
  store_lock();
  add_object(copy, 1);
  store_unlock();
  return copy;
}

/* Moves the use to the program's current object, which another thread may have replaced. */
static void renew_use(ProgramUse *use) {
  ProgramObject *old = use->object;
  store_lock();
  use->object = use->program->current;
  use->object->users++;
  store_unlock();
  drop_object(old);
}

cl_int program_begin_change(ProgramUse *use, gboolean *is_first) {
  Program *program = use->program;
  store_lock();
  *is_first = program->changes++ == 0;
  if (!program->current->was_lent)
    program->current->is_offered = FALSE;
  store_unlock();
  renew_use(use);
  store_lock();
  gboolean is_shared = use->object->was_lent;
  store_unlock();
  if (!is_shared)
    return CL_SUCCESS;

  cl_int status = CL_SUCCESS;
  ProgramObject *spare = copy_object(use->object, &status);
  if (!spare)
    return status;
  store_lock();
  if (program->current == use->object) {
    program->current = spare;
    spare = use->object;
  }
  store_unlock();
  drop_object(spare);
  renew_use(use);
  return CL_SUCCESS;
}

void program_offer(const ProgramUse *use, const BuildRequest *request) {
  size_t bytes = request->device_count * sizeof(cl_device_id);
  cl_device_id *devices = bytes > 0 ? malloc(bytes) : NULL;
  char *options = request->options ? strdup(request->options) : NULL;
  if (devices)
    memcpy(devices, request->devices, bytes);
  gboolean is_copied = (devices || bytes == 0) && (options || !request->options);
  store_lock();
  /* The callback, or another thread, may have changed the program again, or offered the same build. */
  gboolean is_offered = is_copied && use->program->changes == 1 && !find_offer(use->object, request);
  if (is_offered) {
    use->object->request =
        (BuildRequest){.device_count = request->device_count, .devices = devices, .options = options};
    use->object->is_offered = TRUE;
  }
  store_unlock();
  if (!is_offered) {
    free(devices);
    free(options);
  }
}
