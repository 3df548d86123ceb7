/* NVIDIA's OpenCL compiler has no option for the target sm_90a, which `wgmma` needs. A built program's binary is PTX
 * text, though, and the driver assembles whatever text it is given back. */
#include "yardstick.h"

#include <CL/cl_ext.h>

/* A PTX comment, which warpgroup.cl puts before each instruction that the first build would refuse. */
#define HOPPER_ONLY "//sm_90a "

static cl_uint ask_number(const BareDevice *device, cl_device_info what) {
  cl_uint number = 0;
  return clGetDeviceInfo(device->id, what, sizeof number, &number, NULL) == CL_SUCCESS ? number : G_MAXUINT32;
}

gboolean is_hopper(const BareDevice *device) {
  return ask_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) == 9 &&
         ask_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) == 0;
}

static GString *read_ptx(cl_program program) {
  gsize size = 0;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  g_autofree char *text = g_malloc0(size + 1);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof text, &text, NULL));
  return g_string_new_len(text, (gssize)size);
}

cl_program build_for_hopper(const BareDevice *device, const char *name, const char *source, const char *options) {
  cl_program disguised = build_source(device, name, source, options);
  if (!disguised)
    return NULL;
  g_autoptr(GString) ptx = read_ptx(disguised);
  if (g_string_replace(ptx, HOPPER_ONLY, "", 0) == 0 ||
      g_string_replace(ptx, ".target sm_90", ".target sm_90a", 1) == 0)
    give_up("the driver's binary of %s is not PTX for sm_90", name);

  const unsigned char *binary = (const unsigned char *)ptx->str;
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithBinary(device->context, 1, &device->id, &ptx->len, &binary, NULL, &status);
  check_status(status, "clCreateProgramWithBinary");
  return build_program(device, name, program, "") ? program : NULL;
}
