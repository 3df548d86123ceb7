/* What the loader calls. */
#include "card.h"

static cl_icd_dispatch table;

static cl_int refuse(const char *name) {
  CALL(name);
  return violation(CL_INVALID_OPERATION, "the card does not simulate it");
}

/* The driver below would take the card's own handles for addresses, and crash. */
// clang-format off
#define FOR_EACH_REFUSED(DO) \
  DO(clEnqueueNativeKernel) DO(clEnqueueSVMFree) DO(clEnqueueSVMMemFill) DO(clEnqueueSVMMigrateMem) \
  DO(clSetKernelExecInfo) DO(clSetCommandQueueProperty)
// clang-format on

/* The caller removes the arguments, so a function that takes none can stand for any. */
#define DEFINE_REFUSAL(call)                                                                                           \
  static cl_int refuse_##call(void) {                                                                                  \
    return refuse(#call);                                                                                              \
  }
#define INSTALL_REFUSAL(call) table.call = (__typeof__(table.call))(void (*)(void))refuse_##call;

FOR_EACH_REFUSED(DEFINE_REFUSAL)

static cl_mem refuse_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host, cl_int *status) {
  return created(NULL, refuse("clCreateImage"), status);
}

static void refuse_the_rest(void) {
  table.clCreateImage = refuse_image;
  FOR_EACH_REFUSED(INSTALL_REFUSAL)
}

SIMCARD_API cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret) {
  Reply reply = {param_value_size, param_value, param_value_size_ret};
  if (param_name == CL_LAYER_NAME)
    return reply_bytes(reply, "simcard", sizeof "simcard");
  if (param_name == CL_LAYER_API_VERSION)
    return REPLY(reply, cl_layer_api_version, CL_LAYER_API_VERSION_100);
  return CL_INVALID_VALUE;
}

SIMCARD_API cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                               const cl_icd_dispatch **layer_dispatch_ret) {
  const cl_uint entries = sizeof table / sizeof(void *);
  if (num_entries < entries)
    return CL_INVALID_VALUE;
  card.real = *target_dispatch;
  card.is_loaded = TRUE;
  refuse_the_rest();
  buffer_install(&table);
  device_install(&table);
  event_install(&table);
  kernel_install(&table);
  mapping_install(&table);
  program_install(&table);
  queue_install(&table);
  rectangle_install(&table);
  transfer_install(&table);
  *num_entries_ret = entries;
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

/* The Khronos loader takes only a layer that has these two as well. */
SIMCARD_API cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties);
SIMCARD_API cl_int clDeinitLayer(void);

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret, const cl_properties *properties) {
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

cl_int clDeinitLayer(void) {
  return CL_SUCCESS;
}
