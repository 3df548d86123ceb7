#include "device.h"

#include "buffer.h"
#include "support/units.h"

#include <string.h>

guint device_index(cl_device_id device) {
  cl_platform_id platform = NULL;
  cl_device_id devices[MAX_DEVICES] = {0};
  card.real.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  card.real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, NULL);
  guint index = 0;
  while (index + 1 < MAX_DEVICES && devices[index] != device)
    index++;
  return index;
}

guint64 largest_buffer(void) {
  return card.settings.pose->is_rocm ? card.settings.memory / 100 * 85 : card.settings.memory / 4;
}

void context_explain(const SimContext *context, const char *text) {
  callback_begin();
  if (context->callback)
    context->callback(text, NULL, 0, context->user_data);
  callback_end();
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  TRY(call_count("clGetPlatformIDs"));
  return card.real.clGetPlatformIDs(room, platforms, count);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                                size_t *size) {
  TRY(call_count("clGetPlatformInfo"));
  const char *posed = card.settings.pose->platform;
  if (name == CL_PLATFORM_NAME && posed)
    return reply_bytes((Reply){room, value, size}, posed, strlen(posed) + 1);
  return card.real.clGetPlatformInfo(platform, name, room, value, size);
}

static gboolean includes_gpu(cl_device_type type) {
  return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count) {
  TRY(call_count("clGetDeviceIDs"));
  if (includes_gpu(type))
    return card.real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
  if (count)
    *count = 0;
  return CL_DEVICE_NOT_FOUND;
}

/* Takes `text`. */
static cl_int reply_text(Reply reply, char *text) {
  cl_int status = reply_bytes(reply, text, strlen(text) + 1);
  g_free(text);
  return status;
}

static cl_int reply_extended(Reply reply, cl_device_id device, cl_device_info name, const char *addition) {
  char text[4096];
  TRY(card.real.clGetDeviceInfo(device, name, sizeof text, text, NULL));
  return reply_text(reply, g_strconcat(text, addition, NULL));
}

/* The rate is part of the version, so that a program's cached measurement of one link is not taken for another's. */
static cl_int reply_driver(Reply reply, cl_device_id device) {
  guint64 link = card.settings.link[device_index(device)];
  g_autofree char *addition = g_strconcat(" simcard link=", size_argument(link).text, card.settings.pose->driver, NULL);
  return reply_extended(reply, device, CL_DRIVER_VERSION, addition);
}

static cl_int reply_extensions(Reply reply, cl_device_id device, const Pose *pose) {
  g_autofree char *addition = g_strconcat(card.settings.bus ? " cl_khr_pci_bus_info" : "", pose->extension, NULL);
  return reply_extended(reply, device, CL_DEVICE_EXTENSIONS, addition);
}

static cl_int reply_bus(Reply reply, cl_device_id device) {
  cl_device_pci_bus_info_khr address = {.pci_bus = card.settings.bus + device_index(device)};
  return card.settings.bus ? reply_bytes(reply, &address, sizeof address) : CL_INVALID_VALUE;
}

static cl_int reply_free_memory(Reply reply, cl_device_id device) {
  size_t kibibytes = device_free_bytes(device_index(device)) / KIB, total_and_largest[] = {kibibytes, kibibytes};
  return card.settings.pose->is_amd ? reply_bytes(reply, total_and_largest, sizeof total_and_largest)
                                    : CL_INVALID_VALUE;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
  CALL("clGetDeviceInfo");
  TRY(fault);
  Reply reply = {room, value, size};
  const Pose *pose = card.settings.pose;
  if (name == card.settings.refused_query && device_index(device) == 0)
    return CL_INVALID_VALUE;
  if (name == card.settings.zero_query && value && device_index(device) == 0) {
    memset(value, 0, room);
    return CL_SUCCESS;
  }
  switch (name) {
  case CL_DEVICE_NAME:
    return reply_text(reply, g_strdup_printf("Simulated card (%s)", pose->name));
  case CL_DEVICE_VENDOR:
    return reply_text(reply, g_strdup(pose->vendor));
  case CL_DEVICE_VENDOR_ID:
    return REPLY(reply, cl_uint, pose->vendor_id);
  case CL_DRIVER_VERSION:
    return reply_driver(reply, device);
  case CL_DEVICE_EXTENSIONS:
    return reply_extensions(reply, device, pose);
  case CL_DEVICE_PCI_BUS_INFO_KHR:
    return reply_bus(reply, device);
  case CL_DEVICE_TYPE:
    return REPLY(reply, cl_device_type, CL_DEVICE_TYPE_GPU);
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return REPLY(reply, cl_bool, pose->shares_host_memory);
  case CL_DEVICE_IMAGE_SUPPORT:
    return REPLY(reply, cl_bool, CL_FALSE);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return REPLY(reply, cl_ulong, card.settings.memory);
  case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
    return reply_free_memory(reply, device);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return REPLY(reply, cl_ulong, largest_buffer());
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return REPLY(reply, cl_uint, LARGEST_VECTOR_BYTES * CHAR_BIT);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return REPLY(reply, cl_command_queue_properties, QUEUE_PROPERTIES);
  case CL_DEVICE_SVM_CAPABILITIES:
    return REPLY(reply, cl_device_svm_capabilities, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  default:
    return card.real.clGetDeviceInfo(device, name, room, value, size);
  }
}

static void *get_extension(cl_platform_id platform, const char *name) {
  CALL("clGetExtensionFunctionAddressForPlatform");
  gboolean offered = card.settings.pose->is_nvidia && g_strcmp0(name, "clCreateBufferNV") == 0;
  return offered && !fault ? (void *)buffer_create_nv : NULL;
}

static void context_clear(void *context) {
  card.real.clReleaseContext(((Object *)context)->handle);
}

static cl_context adopt(cl_context handle, ContextCallback callback, void *user_data) {
  if (!handle)
    return NULL;
  SimContext *context = object_new(SIMCARD_CONTEXT, sizeof *context, context_clear);
  /* Whatever is made in a context retains it. */
  context->object.lent = 1;
  context->callback = callback;
  context->user_data = user_data;
  cl_device_id devices[MAX_DEVICES] = {0};
  card.real.clGetContextInfo(handle, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
  for (guint i = 0; i < MAX_DEVICES && devices[i]; i++)
    context->devices |= 1U << device_index(devices[i]);
  return object_publish(context, handle);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 ContextCallback callback, void *user_data, cl_int *status) {
  CALL("clCreateContext");
  if (fault)
    return created(NULL, fault, status);
  return adopt(card.real.clCreateContext(properties, count, devices, NULL, NULL, status), callback, user_data);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           ContextCallback callback, void *user_data, cl_int *status) {
  CALL("clCreateContextFromType");
  if (fault || !includes_gpu(type))
    return created(NULL, fault ? fault : CL_DEVICE_NOT_FOUND, status);
  return adopt(card.real.clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, status), callback,
               user_data);
}

static cl_int get_context_info(cl_context context, cl_context_info name, size_t room, void *value, size_t *size) {
  CALL("clGetContextInfo");
  TRY(fault);
  const SimContext *found = object_find(SIMCARD_CONTEXT, context);
  if (!found)
    return CL_INVALID_CONTEXT;
  if (name == CL_CONTEXT_REFERENCE_COUNT)
    return reply_references((Reply){room, value, size}, found);
  return card.real.clGetContextInfo(context, name, room, value, size);
}

static cl_int set_destructor(cl_context context, void(CL_CALLBACK *function)(cl_context, void *), void *user_data) {
  return call_set_destructor("clSetContextDestructorCallback", SIMCARD_CONTEXT, context, (DestructorCallback)function,
                             user_data);
}

DEFINE_RETAIN_AND_RELEASE(Context, cl_context, SIMCARD_CONTEXT)

void device_install(cl_icd_dispatch *table) {
  table->clGetPlatformIDs = get_platforms;
  table->clGetPlatformInfo = get_platform_info;
  table->clGetDeviceIDs = get_devices;
  table->clGetDeviceInfo = get_device_info;
  table->clGetExtensionFunctionAddressForPlatform = get_extension;
  table->clCreateContext = create_context;
  table->clCreateContextFromType = create_context_from_type;
  table->clGetContextInfo = get_context_info;
  table->clSetContextDestructorCallback = set_destructor;
  table->clRetainContext = retain;
  table->clReleaseContext = release;
}
