/* The steps that build programs. */
#include "run.h"

#include <string.h>

#define SOURCE_HEAD "#ifndef TWIST\n#define TWIST 0\n#endif\n"
#define SOURCE_BODY                                                                                                    \
  "kernel void stir(global const uchar *from, global uchar *to, uint from_at, uint to_at, uint size, uint salt) {\n"   \
  "  for (uint i = get_global_id(0); i < size; i += get_global_size(0))\n"                                             \
  "    to[to_at + i] = (uchar)(from[from_at + i] * 3 + salt + TWIST);\n"                                               \
  "}\n"

static cl_program make_program(cl_context context, int variant, cl_int *status) {
  const char *whole = variant & BUILD_BROKEN ? "kernel void stir(" : SOURCE_HEAD SOURCE_BODY;
  if (!(variant & BUILD_SPLIT_SOURCE))
    return clCreateProgramWithSource(context, 1, &whole, NULL, status);
  const char *parts[] = {SOURCE_HEAD "this is past its length", SOURCE_BODY};
  const size_t lengths[] = {strlen(SOURCE_HEAD), 0};
  return clCreateProgramWithSource(context, 2, parts, lengths, status);
}

cl_program build_usual_program(cl_context context, cl_int *status) {
  cl_program program = make_program(context, 0, status);
  if (*status == CL_SUCCESS)
    *status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  return program;
}

static void CL_CALLBACK on_built(cl_program program, void *data) {
  Slot *slot = data;
  if (program != slot->object)
    g_error("the callback of a build was given another program");
  run_count(&slot->builds_due, -1);
}

static cl_int build(Run *run, int id, gboolean has_twist) {
  int variant = run->script->steps[id].variant;
  Slot *slot = &run->slots[id];
  const char *options = has_twist ? "-D TWIST=1" : NULL;
  if (variant & BUILD_ARGUMENT_INFO)
    options = has_twist ? "-cl-kernel-arg-info -D TWIST=1" : "-cl-kernel-arg-info";
  if (!(variant & BUILD_CALLBACK))
    return clBuildProgram(slot->object, 1, &run->device, options, NULL, NULL);
  run_count(&slot->builds_due, 1);
  cl_int status = clBuildProgram(slot->object, 0, NULL, options, on_built, slot);
  if (status == CL_SUCCESS) {
    run_wait_for_none(&slot->builds_due);
    run_note(run, id, "callbacks still due %d", slot->builds_due);
  }
  return status;
}

static void inspect_build(Run *run, int id) {
  cl_program program = run->slots[id].object;
  cl_build_status state = CL_BUILD_NONE;
  char options[200] = "";
  size_t log_size = 0;
  cl_int status = clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
  if (status == CL_SUCCESS)
    status = clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
  if (status == CL_SUCCESS)
    status = clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &log_size);
  if (!run_succeeds(run, id, status))
    return;
  run_note(run, id, "state %d, options '%s'", state, options);
  if (state == CL_BUILD_ERROR)
    run_note(run, id, "the log is %s", log_size > 1 ? "there" : "empty");
}

static void inspect_program(Run *run, int id) {
  cl_program program = run->slots[id].object;
  char source[1000] = "", names[100] = "";
  cl_program_binary_type type = 0;
  cl_int status = clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
  if (status == CL_SUCCESS)
    status = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
  if (status == CL_SUCCESS)
    status = clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL);
  if (!run_succeeds(run, id, status))
    return;
  run_expect(run, id, g_str_equal(source, SOURCE_HEAD SOURCE_BODY), "wrong source of a program");
  run_note(run, id, "kernels '%s', type %u", names, type);
}

static void inspect_kernel(Run *run, int id) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(run->slots[id].object, "stir", &status);
  if (!run_succeeds(run, id, status))
    return;
  cl_program program = NULL;
  if (run_succeeds(run, id, clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL)))
    run_expect(run, id, program == run->slots[id].object, "a kernel names another program");
  if (run->script->steps[id].variant & BUILD_ARGUMENT_INFO) {
    char name[100] = "";
    status = clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_NAME, sizeof name, name, NULL);
    run_note(run, id, "argument '%s', status %d", name, status);
  }
  run_succeeds(run, id, clReleaseKernel(kernel));
}

void run_build(Run *run, int id) {
  const Step *step = &run->script->steps[id];
  cl_int status = CL_SUCCESS;
  run->slots[id].object = make_program(run->context, step->variant, &status);
  if (status == CL_SUCCESS && step->variant & BUILD_TWICE)
    status = build(run, id, step->salt == 0);
  if (status == CL_SUCCESS)
    status = build(run, id, step->salt != 0);
  if (step->variant & BUILD_BROKEN && (status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE)) {
    run_expect(run, id, status != CL_SUCCESS, "a bad call succeeded");
    inspect_build(run, id);
  } else if (run_succeeds(run, id, status)) {
    inspect_build(run, id);
    inspect_program(run, id);
    inspect_kernel(run, id);
  }
}
