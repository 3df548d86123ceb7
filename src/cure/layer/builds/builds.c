/* The entries for programs. */
#include "cure/layer/builds/source.h"
#include "cure/layer/builds/store.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *ProgramCallback)(cl_program program, void *data);

/* A callback, with what the driver is to pass to it. */
typedef struct {
  ProgramCallback function;
  void *data;
} Notice;

/* Gives a callback the owner's handle, where the driver knows another. The driver gets only its number, since it may or
 * may not call back after an error. */
typedef struct {
  HandleKey key;
  Notice notice;
  cl_program handle;
  ProgramUse use; /* keeps the handle valid until a build has ended; empty for a release callback */
} Relay;

/* A call that may change a program, between `begin_change` and `end_change`. */
typedef struct {
  ProgramUse use;
  cl_program target; /* this and the notice are for the driver */
  Notice notice;
  gboolean is_first;
  cl_kernel placeholder;
} Change;

/* The store's lock guards these. */
static HandleTable relays;
static guintptr relay_count;

static size_t part_length(const char **parts, const size_t *lengths, cl_uint i) {
  return lengths && lengths[i] > 0 ? lengths[i] : strlen(parts[i]);
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **parts, const size_t *lengths,
                                     cl_int *status) {
  cl_program handle = next.clCreateProgramWithSource(context, count, parts, lengths, status);
  if (!handle)
    return NULL;
  size_t length = 0;
  for (cl_uint i = 0; i < count; i++)
    length += part_length(parts, lengths, i);
  char *source = length <= MAX_SOURCE_BYTES ? calloc(length + 1, 1) : NULL;
  if (!source) {
    tally_aside(CURE_BUILDS, ASIDE_BUDGET);
    return handle;
  }
  char *end = source;
  for (cl_uint i = 0; i < count; i++)
    end = mempcpy(end, parts[i], part_length(parts, lengths, i));
  gboolean is_safe = source_is_self_contained(source, length);
  if (!is_safe || !program_follow(handle, context, source, length)) {
    tally_aside(CURE_BUILDS, is_safe ? ASIDE_BUDGET : ASIDE_INCLUDES);
    free(source);
  }
  return handle;
}

static cl_int retain_program(cl_program handle) {
  g_auto(ProgramUse) use = program_use(handle);
  if (!use.program)
    return next.clRetainProgram(handle);
  store_lock();
  use.program->references++;
  use.program->users++;
  store_unlock();
  return CL_SUCCESS;
}

static cl_int release_program(cl_program handle) {
  g_auto(ProgramUse) use = program_use(handle);
  if (!use.program)
    return next.clReleaseProgram(handle);
  store_lock();
  gboolean is_held = use.program->references > 0;
  if (is_held) {
    use.program->references--;
    use.program->users--;
  }
  store_unlock();
  return is_held ? CL_SUCCESS : CL_INVALID_PROGRAM;
}

static void end_relay(void *number, gboolean calls) {
  store_lock();
  Relay *relay = table_find(&relays, number);
  if (relay)
    table_remove(&relays, &relay->key);
  store_unlock();
  if (!relay)
    return;
  if (calls)
    relay->notice.function(relay->handle, relay->notice.data);
  program_use_end(&relay->use);
  free(relay);
}

static void CL_CALLBACK call_relay(cl_program object, void *number) {
  end_relay(number, TRUE);
}

static cl_int start_relay(Change *change, gboolean is_build) {
  Relay *relay = malloc(sizeof *relay);
  if (!relay)
    return CL_OUT_OF_HOST_MEMORY;
  *relay = (Relay){.notice = change->notice, .handle = change->use.program->own->handle};
  store_lock();
  void *number = (void *)++relay_count;
  relay->key = key_of(number, 1);
  gboolean is_added = table_add(&relays, &relay->key);
  store_unlock();
  if (!is_added) {
    free(relay);
    return CL_OUT_OF_HOST_MEMORY;
  }
  if (is_build)
    relay->use = program_use_again(&change->use);
  change->notice = (Notice){.function = call_relay, .data = number};
  return CL_SUCCESS;
}

static cl_kernel create_any_kernel(cl_program object) {
  size_t bytes = 0;
  if (next.clGetProgramInfo(object, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes) != CL_SUCCESS)
    return NULL;
  char *names = calloc(bytes + 1, 1);
  cl_kernel kernel = NULL;
  if (names && next.clGetProgramInfo(object, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL) == CL_SUCCESS) {
    names[strcspn(names, ";")] = '\0';
    kernel = next.clCreateKernel(object, names, NULL);
  }
  free(names);
  return kernel;
}

static guint count_kernels(const Program *program) {
  store_lock();
  guint count = program->kernels;
  store_unlock();
  return count;
}

static cl_int begin_change(Change *change, cl_program handle, Notice notice, gboolean is_build) {
  *change = (Change){.use = program_use(handle), .target = handle, .notice = notice};
  if (!change->use.program)
    return CL_SUCCESS;
  cl_int status = program_begin_change(&change->use, &change->is_first);
  change->target = change->use.object->handle;
  if (status != CL_SUCCESS || change->target == handle)
    return status;
  /* The program's kernels may be in the object that it shared. With one here, the driver refuses in its own way. */
  if (is_build && count_kernels(change->use.program) > 0) {
    change->placeholder = create_any_kernel(change->target);
    if (!change->placeholder)
      return CL_INVALID_OPERATION;
  }
  return notice.function ? start_relay(change, is_build) : CL_SUCCESS;
}

static cl_int end_change(Change *change, cl_int status) {
  if (change->placeholder)
    next.clReleaseKernel(change->placeholder);
  if (status != CL_SUCCESS && change->notice.function == call_relay)
    end_relay(change->notice.data, FALSE);
  program_use_end(&change->use);
  return status;
}

static gboolean skip_build(cl_program handle, const BuildRequest *request, Notice notice) {
  g_auto(ProgramUse) use = program_use(handle);
  if (!use.program || !program_borrow(&use, request))
    return FALSE;
  tally_count(CURE_BUILDS, use.program->own->length);
  if (notice.function)
    notice.function(handle, notice.data);
  return TRUE;
}

static cl_int build_program(cl_program handle, cl_uint count, const cl_device_id *devices, const char *options,
                            ProgramCallback callback, void *data) {
  BuildRequest request = {.device_count = count, .devices = devices, .options = options};
  Notice notice = {.function = callback, .data = data};
  AsideReason reason = ASIDE_INCLUDES;
  gboolean is_valid = (count == 0) == (devices == NULL) && (callback || !data);
  gboolean can_share = is_valid && options_allow_sharing(options, &reason);
  if (can_share && skip_build(handle, &request, notice))
    return CL_SUCCESS;

  Change change;
  cl_int status = begin_change(&change, handle, notice, TRUE);
  if (status == CL_SUCCESS)
    status = next.clBuildProgram(change.target, count, devices, options, change.notice.function, change.notice.data);
  if (status == CL_SUCCESS && change.use.program) {
    if (can_share && change.is_first)
      program_offer(&change.use, &request);
    else
      tally_aside(CURE_BUILDS, can_share ? ASIDE_PROGRAM_STATE : reason);
  }
  return end_change(&change, status);
}

static cl_int compile_program(cl_program handle, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **header_names,
                              ProgramCallback callback, void *data) {
  Change change;
  cl_int status = begin_change(&change, handle, (Notice){.function = callback, .data = data}, TRUE);
  if (status == CL_SUCCESS)
    status = next.clCompileProgram(change.target, count, devices, options, header_count, headers, header_names,
                                   change.notice.function, change.notice.data);
  return end_change(&change, status);
}

static cl_int set_release_callback(cl_program handle, ProgramCallback callback, void *data) {
  Change change;
  cl_int status = begin_change(&change, handle, (Notice){.function = callback, .data = data}, FALSE);
  if (status == CL_SUCCESS)
    status = next.clSetProgramReleaseCallback(change.target, change.notice.function, change.notice.data);
  return end_change(&change, status);
}

static cl_int set_constant(cl_program handle, cl_uint id, size_t bytes, const void *value) {
  Change change;
  cl_int status = begin_change(&change, handle, (Notice){0}, FALSE);
  if (status == CL_SUCCESS)
    status = next.clSetProgramSpecializationConstant(change.target, id, bytes, value);
  return end_change(&change, status);
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint input_count, const cl_program *inputs, ProgramCallback callback, void *data,
                               cl_int *status) {
  if (input_count == 0 || !inputs)
    return next.clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, status);
  cl_program *objects = calloc(input_count, sizeof *objects);
  if (!objects)
    return created(NULL, CL_OUT_OF_HOST_MEMORY, status);
  for (cl_uint i = 0; i < input_count; i++) {
    g_auto(ProgramUse) use = program_use(inputs[i]);
    objects[i] = use.object ? use.object->handle : inputs[i];
  }
  cl_program linked =
      next.clLinkProgram(context, count, devices, options, input_count, objects, callback, data, status);
  free(objects);
  return linked;
}

/* The layer holds one reference to the object. If the driver shows more, it is one of those that count kernels too. */
static cl_int get_reference_count(const ProgramUse *use, size_t room, void *value, size_t *bytes) {
  store_lock();
  guint references = use->program->references;
  guint kernels = use->program->kernels;
  gboolean is_copy = use->object != use->program->own && !use->object->was_lent;
  store_unlock();
  cl_kernel placeholder = is_copy && kernels > 0 ? create_any_kernel(use->object->handle) : NULL;
  cl_uint count = 0;
  cl_int status = next.clGetProgramInfo(use->object->handle, CL_PROGRAM_REFERENCE_COUNT, sizeof count, &count, NULL);
  if (placeholder)
    next.clReleaseKernel(placeholder);
  count = count > 1 ? references + kernels : references;
  return status == CL_SUCCESS ? reply(&count, sizeof count, room, value, bytes) : status;
}

static cl_int get_program_info(cl_program handle, cl_program_info name, size_t room, void *value, size_t *bytes) {
  g_auto(ProgramUse) use = program_use(handle);
  if (use.program && name == CL_PROGRAM_REFERENCE_COUNT)
    return get_reference_count(&use, room, value, bytes);
  return next.clGetProgramInfo(use.object ? use.object->handle : handle, name, room, value, bytes);
}

static cl_int get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                             void *value, size_t *bytes) {
  g_auto(ProgramUse) use = program_use(handle);
  return next.clGetProgramBuildInfo(use.object ? use.object->handle : handle, device, name, room, value, bytes);
}

static void install(cl_icd_dispatch *table) {
  store_start();
  kernels_install(table);
  table->clCreateProgramWithSource = create_with_source;
  table->clRetainProgram = retain_program;
  table->clReleaseProgram = release_program;
  table->clBuildProgram = build_program;
  table->clCompileProgram = compile_program;
  table->clLinkProgram = link_program;
  table->clSetProgramReleaseCallback = set_release_callback;
  table->clSetProgramSpecializationConstant = set_constant;
  table->clGetProgramInfo = get_program_info;
  table->clGetProgramBuildInfo = get_build_info;
}

const Cure builds_cure = {.install = install, .shed = store_shed};
