/* Making programs, and building them. */
#include "capture/layer/build-log.h"
#include "capture/layer/calls/failure.h"
#include "capture/layer/hash.h"
#include "capture/layer/intern.h"
#include "capture/layer/log.h"
#include "capture/layer/objects/device.h"
#include "capture/layer/objects/program.h"

#include <stdlib.h>
#include <string.h>

typedef void (*BuiltFunc)(cl_program program, void *data);

static guint64 hash_text(guint64 before, const char *text) {
  return hash_more(before, text ? text : "", text ? strlen(text) : 0);
}

/* Nothing can be said of a whole that has an unknown part. */
static guint64 hash_part(guint64 before, guint64 part) {
  return before && part ? hash_more(before, &part, sizeof part) : 0;
}

static cl_program creation_end(TraceRecord *call, cl_program program, guint64 origin, cl_int *status_out) {
  if (program)
    program_add(program, (ProgramFacts){.origin = origin, .object = origin});
  call_log(call);
  return created(program, call->status, status_out);
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateProgramWithSource", ACTIVITY_SETUP);
  cl_program program = next.clCreateProgramWithSource(context, count, texts, lengths, &status);
  call_returned(&call, status);
  guint64 origin = 0;
  for (cl_uint i = 0; program && i < count; i++)
    origin = lengths && lengths[i] ? hash_more(origin, texts[i], lengths[i]) : hash_text(origin, texts[i]);
  return creation_end(&call, program, origin, status_out);
}

static cl_program create_from_binaries(cl_context context, cl_uint count, const cl_device_id *devices,
                                       const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                       cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateProgramWithBinary", ACTIVITY_SETUP);
  cl_program program = next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, &status);
  call_returned(&call, status);
  guint64 origin = 0;
  for (cl_uint i = 0; program && i < count; i++)
    origin = hash_more(origin, binaries[i], lengths[i]);
  return creation_end(&call, program, origin, status_out);
}

static cl_program create_from_il(cl_context context, const void *code, size_t bytes, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateProgramWithIL", ACTIVITY_SETUP);
  cl_program program = next.clCreateProgramWithIL(context, code, bytes, &status);
  call_returned(&call, status);
  return creation_end(&call, program, program ? hash_more(0, code, bytes) : 0, status_out);
}

static cl_program create_from_names(cl_context context, cl_uint count, const cl_device_id *devices, const char *names,
                                    cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateProgramWithBuiltInKernels", ACTIVITY_SETUP);
  cl_program program = next.clCreateProgramWithBuiltInKernels(context, count, devices, names, &status);
  call_returned(&call, status);
  return creation_end(&call, program, program ? hash_text(0, names) : 0, status_out);
}

static cl_int specialize(cl_program program, cl_uint constant, size_t bytes, const void *value) {
  cl_int status = next.clSetProgramSpecializationConstant(program, constant, bytes, value);
  if (status == CL_SUCCESS) {
    ProgramFacts facts = program_get_facts(program);
    facts.origin = hash_part(facts.origin, hash_more(constant, value, bytes));
    program_set_facts(program, facts);
  }
  return note_failure("clSetProgramSpecializationConstant", status);
}

/* The devices that a build was for. */
typedef struct {
  cl_device_id handles[MAX_CONTEXT_DEVICES];
  gsize count;
} Targets;

/* Whether the driver accepted the call's arguments, which are then safe to follow. */
static gboolean reached_compiler(cl_int status) {
  return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
         status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
         status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS;
}

static void find_targets(Targets *targets, cl_program program, cl_uint count, const cl_device_id *devices) {
  size_t bytes = MIN(count, MAX_CONTEXT_DEVICES) * sizeof(cl_device_id);
  if (devices)
    memcpy(targets->handles, devices, bytes);
  else if (next.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof targets->handles, targets->handles, &bytes))
    bytes = 0;
  targets->count = bytes / sizeof(cl_device_id);
}

static guint32 intern_messages(cl_program program, cl_device_id device) {
  size_t bytes = 0;
  next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char *log = calloc(bytes + 1, 1);
  if (!log)
    return 0;
  next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  build_log_keep_messages(log);
  layer_lock();
  guint32 number = *log ? intern_build_log(log) : 0;
  layer_unlock();
  free(log);
  return number;
}

/* `input` is the hash of what was built. Returns the program's facts after the build. */
static ProgramFacts describe_build(TraceRecord *call, cl_program program, guint64 input, const char *options,
                                   cl_uint count, const cl_device_id *devices) {
  Targets targets;
  find_targets(&targets, program, count, devices);
  ProgramFacts facts = program_get_facts(program);
  facts.object = hash_part(input, hash_text(hash_text(0, call->name), options));
  facts.device = targets.count ? targets.handles[0] : NULL;
  call->device = facts.device ? device_get_facts(facts.device).number : 0;
  call->content = facts.object;
  for (gsize i = 0; i < targets.count; i++) {
    call->content = hash_part(call->content, device_get_facts(targets.handles[i]).number + 1);
    if (call->status != CL_SUCCESS && !call->log)
      call->log = intern_messages(program, targets.handles[i]);
  }
  return facts;
}

/* A callback may release the program, of which the layer still has questions. Returns whether it now holds one. */
static gboolean hold_program(cl_program program, BuiltFunc function) {
  return function && program_get_facts(program).origin && next.clRetainProgram(program) == CL_SUCCESS;
}

static cl_int build_end(TraceRecord *call, cl_program held) {
  if (held)
    next.clReleaseProgram(held);
  call_log(call);
  /* A sample here keeps the compiler's waits for a core from being charged to the first commands. */
  log_sample_core_wait();
  return call->status;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    BuiltFunc function, void *data) {
  guint64 input = program_get_facts(program).origin;
  gboolean is_held = hold_program(program, function);
  TraceRecord call = call_begin("clBuildProgram", ACTIVITY_BUILD);
  call_returned(&call, next.clBuildProgram(program, count, devices, options, function, data));
  if (reached_compiler(call.status) && (is_held || !function))
    program_set_facts(program, describe_build(&call, program, input, options, count, devices));
  return build_end(&call, is_held ? program : NULL);
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **header_names, BuiltFunc function,
                      void *data) {
  guint64 input = program_get_facts(program).origin;
  for (cl_uint i = 0; headers && header_names && i < header_count; i++)
    input = hash_part(hash_part(input, program_get_facts(headers[i]).origin), hash_text(0, header_names[i]));
  gboolean is_held = hold_program(program, function);
  TraceRecord call = call_begin("clCompileProgram", ACTIVITY_BUILD);
  call_returned(&call, next.clCompileProgram(program, count, devices, options, header_count, headers, header_names,
                                             function, data));
  if (reached_compiler(call.status) && (is_held || !function))
    program_set_facts(program, describe_build(&call, program, input, options, count, devices));
  return build_end(&call, is_held ? program : NULL);
}

/* With a callback, which may release the program before the layer can hold it, only the call is recorded. */
static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint part_count, const cl_program *parts, BuiltFunc function, void *data,
                               cl_int *status_out) {
  guint64 input = part_count;
  for (cl_uint i = 0; parts && i < part_count; i++)
    input = hash_part(input, program_get_facts(parts[i]).object);
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clLinkProgram", ACTIVITY_BUILD);
  cl_program program = next.clLinkProgram(context, count, devices, options, part_count, parts, function, data, &status);
  call_returned(&call, status);
  if (program && !function)
    program_add(program, describe_build(&call, program, input, options, count, devices));
  return created(program, build_end(&call, NULL), status_out);
}

/* PoCL compiles a program's kernels when it is first asked for the binaries or their sizes. */
static cl_int get_info(cl_program program, cl_program_info name, size_t room, void *value, size_t *bytes_out) {
  if (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES)
    return note_failed_query("clGetProgramInfo", next.clGetProgramInfo(program, name, room, value, bytes_out));
  TraceRecord call = call_begin("clGetProgramInfo", ACTIVITY_BUILD);
  call_returned(&call, next.clGetProgramInfo(program, name, room, value, bytes_out));
  return build_end(&call, NULL);
}

static cl_int retain(cl_program program) {
  cl_int status = next.clRetainProgram(program);
  program_count_reference(program, status == CL_SUCCESS);
  return note_failure("clRetainProgram", status);
}

/* It is forgotten first, since another thread may be given the same handle at once. */
static cl_int release(cl_program program) {
  program_count_reference(program, -1);
  return note_failure("clReleaseProgram", next.clReleaseProgram(program));
}

void build_install(cl_icd_dispatch *table) {
  table->clCreateProgramWithSource = create_from_source;
  table->clCreateProgramWithBinary = create_from_binaries;
  table->clCreateProgramWithIL = create_from_il;
  table->clCreateProgramWithBuiltInKernels = create_from_names;
  table->clSetProgramSpecializationConstant = specialize;
  table->clBuildProgram = build;
  table->clCompileProgram = compile;
  table->clLinkProgram = link_program;
  table->clGetProgramInfo = get_info;
  table->clRetainProgram = retain;
  table->clReleaseProgram = release;
}
