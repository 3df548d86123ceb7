#include "layer/driver.h"

#include <stdlib.h>

Quirks driver_ask_quirks(cl_device_id device) {
  char platform_name[256] = "", driver[256] = "";
  cl_platform_id platform = NULL;
  if (next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL) == CL_SUCCESS)
    next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
  next.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
  size_t bytes = 0;
  next.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
  char *extensions = calloc(bytes + 1, 1);
  if (extensions)
    next.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, bytes, extensions, NULL);
  Quirks quirks = quirks_find(platform_name, driver, extensions ? extensions : "");
  free(extensions);
  return quirks;
}
