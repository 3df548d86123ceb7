/* Programs are the driver's own. The card counts them, and can fail their calls. */
#include "object.h"

static void program_clear(void *program) {
  card.real.clReleaseProgram(((Object *)program)->handle);
}

static cl_program adopt(cl_program handle) {
  return handle ? object_publish(object_new(SIMCARD_PROGRAM, sizeof(Object), program_clear), handle) : NULL;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status) {
  CALL("clCreateProgramWithSource");
  if (fault)
    return created(NULL, fault, status);
  return adopt(card.real.clCreateProgramWithSource(context, count, texts, lengths, status));
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status) {
  CALL("clCreateProgramWithBinary");
  if (fault)
    return created(NULL, fault, status);
  return adopt(card.real.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status));
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *callback)(cl_program, void *), void *user_data) {
  TRY(call_count("clBuildProgram"));
  return card.real.clBuildProgram(program, count, devices, options, callback, user_data);
}

static cl_int get_info(cl_program program, cl_program_info name, size_t room, void *value, size_t *size) {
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
  table->clBuildProgram = build;
  table->clGetProgramInfo = get_info;
  table->clGetProgramBuildInfo = get_build_info;
  table->clRetainProgram = retain;
  table->clReleaseProgram = release;
}
