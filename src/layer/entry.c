/* What the loader calls. */
#include "layer/entry.h"

#include "layer/variables.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A layer makes calls of its own from OpenCL 1.0, whose entries end with this one. */
#define MIN_ENTRIES (offsetof(cl_icd_dispatch, clGetExtensionFunctionAddress) / sizeof(void *) + 1)
#define EXPORT __attribute__((visibility("default")))

/* Newer than Debian's headers. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_ulong *properties);
EXPORT cl_int clDeinitLayer(void);

cl_icd_dispatch next;

cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *bytes_out) {
  if (value && room < bytes)
    return CL_INVALID_VALUE;
  if (value)
    memcpy(value, answer, bytes);
  if (bytes_out)
    *bytes_out = bytes;
  return CL_SUCCESS;
}

/* ocl-icd cuts the variable at its first colon, which would hide the other layers from child processes. */
static void restore_layer_list(void) {
  const char *whole = getenv(WHOLE_LAYERS_VARIABLE);
  const char *left = getenv(LAYERS_VARIABLE);
  if (whole && left && strncmp(whole, left, strlen(left)) == 0 && whole[strlen(left)] == ':')
    setenv(LAYERS_VARIABLE, whole, 1);
}

/* The layer may still have calls to make when the program closes the loader. */
static void keep_loader_open(const void *caller) {
  Dl_info loader;
  if (dladdr(caller, &loader))
    dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name == CL_LAYER_API_VERSION)
    return reply(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
  if (param_name == CL_LAYER_NAME)
    return reply(this_layer.name, strlen(this_layer.name) + 1, param_value_size, param_value, param_value_size_ret);
  return CL_INVALID_VALUE;
}

static cl_int start(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                    const cl_icd_dispatch **table_out, const void *caller) {
  static cl_icd_dispatch table;
  static atomic_flag installed = ATOMIC_FLAG_INIT;
  static _Atomic cl_uint served = sizeof table / sizeof(void *);
  if (entries < MIN_ENTRIES || !target || !entries_out || !table_out)
    return CL_INVALID_VALUE;
  /* A process may hold two loaders. Objects carry their driver, so the first loader's table serves both, as far as it
   * goes. */
  if (this_layer.is_wanted() && !atomic_flag_test_and_set(&installed)) {
    served = MIN(entries, served);
    memcpy(&next, target, served * sizeof(void *));
    this_layer.install(&table);
    restore_layer_list();
    keep_loader_open(caller);
  }
  *entries_out = MIN(entries, served);
  *table_out = &table;
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                          const cl_icd_dispatch **layer_dispatch_ret) {
  return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret, __builtin_return_address(0));
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret, const cl_ulong *properties) {
  return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret, __builtin_return_address(0));
}

cl_int clDeinitLayer(void) {
  if (this_layer.stop)
    this_layer.stop();
  return CL_SUCCESS;
}
