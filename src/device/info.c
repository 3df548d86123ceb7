#include "device/info.h"

#include "device/budget.h"
#include "support/error.h"
#include "support/units.h"
#include "trace/pcie.h"

#include <string.h>

/* What the portable kernel takes. An embedded profile need have only 1 KiB. */
#define MIN_LOCAL_BYTES (12 * KIB)

/* Remembers the first failure, so that a run of queries needs one check. */
typedef struct {
  cl_device_id id;
  cl_int status;
} Query;

static void query_value(Query *query, cl_device_info name, gsize bytes, void *into) {
  if (query->status == CL_SUCCESS)
    query->status = clGetDeviceInfo(query->id, name, bytes, into, NULL);
}

static guint32 query_uint(Query *query, cl_device_info name) {
  cl_uint value = 0;
  query_value(query, name, sizeof value, &value);
  return value;
}

static guint64 query_ulong(Query *query, cl_device_info name) {
  cl_ulong value = 0;
  query_value(query, name, sizeof value, &value);
  return value;
}

static const char *intern(const char *bytes) {
  g_autofree char *text = g_utf8_make_valid(bytes, -1);
  return g_intern_string(g_strstrip(text));
}

static const char *query_text(Query *query, cl_device_info name) {
  size_t length = 0;
  if (query->status == CL_SUCCESS)
    query->status = clGetDeviceInfo(query->id, name, 0, NULL, &length);
  g_autofree char *text = g_malloc0(length + 1);
  query_value(query, name, length, text);
  return intern(text);
}

static gboolean query_aside(void *device, guint32 name, gsize bytes, void *answer) {
  return clGetDeviceInfo(device, name, bytes, answer, NULL) == CL_SUCCESS;
}

static void query_features(Query *query, DeviceInfo *info) {
  const char *extensions = query_text(query, CL_DEVICE_EXTENSIONS);
  info->has_dot_products = strstr(extensions, "cl_khr_integer_dot_product") != NULL;
  info->tells_free_memory = strstr(extensions, "cl_amd_device_attribute_query") != NULL;
  if (strstr(extensions, "cl_nv_device_attribute_query")) {
    info->cuda_capability = 10 * query_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    info->cuda_capability += query_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  if (!g_str_has_prefix(info->version, "OpenCL 1."))
    info->has_svm = (query_ulong(query, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  /* The variable lets tests take, on any device, the path for those that lack doubles. */
  info->has_doubles = query_ulong(query, CL_DEVICE_DOUBLE_FP_CONFIG) != 0 && !g_getenv("RIFFLE_NO_DOUBLES");
  info->rounds_division = (query_ulong(query, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;

  if (!info->shares_host_memory)
    pcie_find_card(&info->link, extensions, query_aside, info->id);

  info->quirks = quirks_find(info->platform_name, info->driver, extensions);
  /* Without a card, there is no memory of its own to spare. */
  if (info->shares_host_memory)
    info->quirks.host_only_buffers = HOST_ONLY_NONE;
}

/* A one-dimensional group has two limits. */
static gsize query_largest_group(Query *query) {
  size_t total = 0;
  query_value(query, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof total, &total);
  guint32 dimensions = query_uint(query, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
  g_autofree size_t *sides = g_new0(size_t, dimensions + 1);
  query_value(query, CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions * sizeof *sides, sides);
  return MIN(total, sides[0]);
}

/* OpenCL 2.0 dropped this query, though drivers still answer it. */
static gboolean query_unified_memory(Query *query) {
  Query aside = *query;
  gboolean unified = query_uint(&aside, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  if (aside.status != CL_INVALID_VALUE)
    *query = aside;
  return unified;
}

static void query_capacities(Query *query, DeviceInfo *info) {
  info->driver = query_text(query, CL_DRIVER_VERSION);
  guint64 type = query_ulong(query, CL_DEVICE_TYPE);
  info->type = type & CL_DEVICE_TYPE_GPU ? DEVICE_GPU : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU : DEVICE_OTHER;
  info->vendor_id = query_uint(query, CL_DEVICE_VENDOR_ID);
  info->compute_units = query_uint(query, CL_DEVICE_MAX_COMPUTE_UNITS);
  info->memory_bytes = query_ulong(query, CL_DEVICE_GLOBAL_MEM_SIZE);
  info->largest_buffer = query_ulong(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / WRAPPED_GRAIN * WRAPPED_GRAIN;
  info->largest_group = query_largest_group(query);
  info->shares_host_memory = query_unified_memory(query) || info->type == DEVICE_CPU;
}

/* NULL where the device can run the kernels, and give exact results. */
static const char *query_why_unfit(Query *query, const DeviceInfo *info) {
  const cl_device_fp_config ieee = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  /* Such a driver, Mesa's Clover for one, may have no entry at all for a call of OpenCL 1.2. */
  if (g_str_has_prefix(info->version, "OpenCL 1.0") || g_str_has_prefix(info->version, "OpenCL 1.1"))
    return "its OpenCL is older than 1.2";
  if (!query_uint(query, CL_DEVICE_AVAILABLE))
    return "its driver says that it is not available";
  if (!query_uint(query, CL_DEVICE_COMPILER_AVAILABLE))
    return "its driver has no compiler";
  if (!query_uint(query, CL_DEVICE_ENDIAN_LITTLE))
    return "it is big-endian";
  if (!g_str_equal(query_text(query, CL_DEVICE_PROFILE), "FULL_PROFILE") &&
      !strstr(query_text(query, CL_DEVICE_EXTENSIONS), "cles_khr_int64"))
    return "it has no 64-bit integers";
  if ((query_ulong(query, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) != ieee)
    return "its floats do not follow IEEE 754";
  return info->local_bytes < MIN_LOCAL_BYTES ? "it has too little local memory" : NULL;
}

static gboolean describe_device(DeviceInfo *info, GError **error) {
  Query query = {info->id, CL_SUCCESS};
  info->name = query_text(&query, CL_DEVICE_NAME);
  info->version = query_text(&query, CL_DEVICE_VERSION);
  info->local_bytes = query_ulong(&query, CL_DEVICE_LOCAL_MEM_SIZE);
  const char *why = query_why_unfit(&query, info);
  if (why && query.status == CL_SUCCESS)
    return fail(error, RIFFLE_ERROR_DEVICE, "%s cannot run Riffle: %s; install pocl-opencl-icd to run on the processor",
                info->name, why);
  query_capacities(&query, info);
  query_features(&query, info);
  if (query.status != CL_SUCCESS)
    opencl_set_error(error, "clGetDeviceInfo", query.status, NULL);
  return query.status == CL_SUCCESS;
}

/* One broken driver or device must not hide the others. The first failure is left in `cause`. */
static void list_platform(cl_platform_id platform, GArray *devices, GError **cause) {
  char name[256] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
  if (status == CL_DEVICE_NOT_FOUND)
    return;
  g_autofree cl_device_id *ids = g_new0(cl_device_id, count + 1);
  if (status == CL_SUCCESS && count > 0)
    status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL);
  if (status != CL_SUCCESS)
    opencl_set_error(*cause ? NULL : cause, "clGetDeviceIDs", status, NULL);
  for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) {
    DeviceInfo info = {.index = devices->len, .platform = platform, .id = ids[i], .platform_name = intern(name)};
    if (describe_device(&info, *cause ? NULL : cause))
      g_array_append_val(devices, info);
  }
}

GArray *devices_list(GError **error) {
  cl_platform_id platforms[32];
  cl_uint count = 0;
  /* Some drivers cannot start on two threads at once. */
  static GMutex lock;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  cl_int status = clGetPlatformIDs(G_N_ELEMENTS(platforms), platforms, &count);
  if (status != CL_SUCCESS && status != CL_PLATFORM_NOT_FOUND_KHR) {
    opencl_set_error(error, "clGetPlatformIDs", status, NULL);
    return NULL;
  }
  g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
  g_autoptr(GError) cause = NULL;
  for (cl_uint i = 0; i < MIN(count, G_N_ELEMENTS(platforms)); i++)
    list_platform(platforms[i], devices, &cause);
  if (devices->len > 0)
    return g_steal_pointer(&devices);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else
    error_set(error, RIFFLE_ERROR_DEVICE,
              "no OpenCL %s was found; %sinstall your GPU's OpenCL driver, or pocl-opencl-icd to run on the processor, "
              "and start Riffle again",
              count > 0 ? "device" : "platform",
              address_space_limit() < G_MAXUINT64 ? "raise 'ulimit -v', which may keep a driver from loading, or "
                                                  : "");
  return NULL;
}

gboolean device_info_ask_free_memory(const DeviceInfo *info, guint64 *bytes) {
  /* The answer is in KiB: all that is free, and then the largest block. */
  size_t answer[2] = {0};
  if (!info->tells_free_memory || !query_aside(info->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof answer, answer))
    return FALSE;
  *bytes = (guint64)answer[0] * KIB;
  return TRUE;
}

gboolean device_info_maps_in_place(const DeviceInfo *info, Memory memory) {
  return info->shares_host_memory && !memory_facts_say_maps_copy(info->link.facts, memory);
}

const char *device_type_name(DeviceType type) {
  static const char *const names[] = {[DEVICE_GPU] = "gpu", [DEVICE_CPU] = "cpu", [DEVICE_OTHER] = "other"};
  return names[type];
}
