/* Programs are the driver's own. The card counts them, and can fail their calls. */
#include "device.h"

typedef void(CL_CALLBACK *BuildCallback)(cl_program program, void *user_data);

static void program_clear(void *object) {
  SimProgram *program = object;
  card.real.clReleaseProgram(program->object.handle);
  object_unref(program->context);
}

static cl_program adopt(SimContext *context, cl_program handle) {
  if (!handle)
    return NULL;
  SimProgram *program = object_new(SIMCARD_PROGRAM, sizeof *program, program_clear);
  program->context = object_ref(context);
  return object_publish(program, handle);
}

static cl_program create_with_source(cl_context handle, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status) {
  CALL("clCreateProgramWithSource");
  SimContext *context = fault ? NULL : object_find(SIMCARD_CONTEXT, handle);
  if (!context)
    return created(NULL, fault ? fault : CL_INVALID_CONTEXT, status);
  return adopt(context, card.real.clCreateProgramWithSource(handle, count, texts, lengths, status));
}

static cl_program create_with_binary(cl_context handle, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status) {
  CALL("clCreateProgramWithBinary");
  SimContext *context = fault ? NULL : object_find(SIMCARD_CONTEXT, handle);
  if (!context)
    return created(NULL, fault ? fault : CL_INVALID_CONTEXT, status);
  cl_program program = card.real.clCreateProgramWithBinary(handle, count, devices, lengths, binaries, statuses, status);
  return adopt(context, program);
}

static cl_program link_without_callback(cl_context handle, cl_uint count, const cl_device_id *devices,
                                        const char *options, cl_uint part_count, const cl_program *parts,
                                        cl_int *status) {
  CALL("clLinkProgram");
  SimContext *context = fault ? NULL : object_find(SIMCARD_CONTEXT, handle);
  if (!context)
    return created(NULL, fault ? fault : CL_INVALID_CONTEXT, status);
  cl_program program = card.real.clLinkProgram(handle, count, devices, options, part_count, parts, NULL, NULL, status);
  return adopt(context, program);
}

/* The callback may use the program, so it comes only once the card knows of that. */
static cl_program link_parts(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                             cl_uint part_count, const cl_program *parts, BuildCallback callback, void *user_data,
                             cl_int *status) {
  cl_program program = link_without_callback(context, count, devices, options, part_count, parts, status);
  if (program && callback)
    callback(program, user_data);
  return program;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    BuildCallback callback, void *user_data) {
  TRY(call_count("clBuildProgram"));
  return card.real.clBuildProgram(program, count, devices, options, callback, user_data);
}

static cl_int get_info(cl_program program, cl_program_info name, size_t room, void *value, size_t *size) {
  if (name == CL_PROGRAM_REFERENCE_COUNT)
    return call_get_references("clGetProgramInfo", SIMCARD_PROGRAM, program, (Reply){room, value, size});
  TRY(call_count("clGetProgramInfo"));
  return card.real.clGetProgramInfo(program, name, room, value, size);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void *value, size_t *size) {
  TRY(call_count("clGetProgramBuildInfo"));
  return card.real.clGetProgramBuildInfo(program, device, name, room, value, size);
}

DEFINE_RETAIN_AND_RELEASE(Program, cl_program, SIMCARD_PROGRAM)

void program_install(cl_icd_dispatch *table) {
  table->clCreateProgramWithSource = create_with_source;
  table->clCreateProgramWithBinary = create_with_binary;
  table->clLinkProgram = link_parts;
  table->clBuildProgram = build;
  table->clGetProgramInfo = get_info;
  table->clGetProgramBuildInfo = get_build_info;
  table->clRetainProgram = retain;
  table->clReleaseProgram = release;
}
