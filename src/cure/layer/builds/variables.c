#include "cure/layer/builds/variables.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 64

/* In PTX, a line that starts with a dot is a declaration. Of those, only a parameter names the global space without
 * being in it. */
static gboolean may_declare_variable(char *ptx, size_t length) {
  while (length > 0 && ptx[length - 1] == '\0')
    length--;
  if (strlen(ptx) < length || !strstr(ptx, "\n.target "))
    return TRUE;
  char *rest = NULL;
  for (char *line; (line = strtok_r(ptx, "\n", &rest)); ptx = NULL) {
    line += strspn(line, " \t");
    if (line[0] == '.' && strncmp(line, ".param", strlen(".param")) != 0 && strstr(line, ".global"))
      return TRUE;
  }
  return FALSE;
}

/* The driver gives the binaries of all the program's devices at once, and an empty one where nothing was built. */
static cl_int search_binaries(cl_program program, gboolean *has_any) {
  size_t sizes[MAX_DEVICES] = {0};
  char *binaries[MAX_DEVICES] = {0};
  size_t bytes = 0;
  cl_int status = next.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes);
  size_t count = status == CL_SUCCESS ? bytes / sizeof *sizes : 0;
  gboolean has_binary = FALSE;
  for (size_t i = 0; i < count; i++) {
    has_binary |= sizes[i] > 0;
    binaries[i] = calloc(sizes[i] + 1, 1);
    if (!binaries[i])
      status = CL_OUT_OF_HOST_MEMORY;
  }
  if (status == CL_SUCCESS)
    status = next.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL);
  *has_any = !has_binary;
  for (size_t i = 0; i < count; i++) {
    if (status == CL_SUCCESS && sizes[i] > 0)
      *has_any |= may_declare_variable(binaries[i], sizes[i]);
    free(binaries[i]);
  }
  return status;
}

cl_int find_variables(cl_program program, cl_device_id device, gboolean *has_any) {
  size_t bytes = 0;
  cl_int status = next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof bytes,
                                             &bytes, NULL);
  /* A driver may not know the query, but one that is short of memory has not answered it. */
  if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
    return status;
  *has_any = bytes > 0;

  /* NVIDIA's driver does not report its variables. Its binaries are PTX text, which shows them. */
  cl_platform_id platform = NULL;
  char vendor[256] = "";
  status = next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  if (status == CL_SUCCESS)
    status = next.clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL);
  if (status == CL_SUCCESS && !*has_any && strstr(vendor, "NVIDIA"))
    status = search_binaries(program, has_any);
  return status;
}
