/* What is known of each OpenCL device before it is opened. */
#pragma once

#include "device/opencl.h"
#include "support/quirks.h"
#include "trace/record.h"

#define MAX_DEVICES 32
/* Intel's integrated devices copy a USE_HOST_PTR buffer unless it is whole cache lines. */
#define WRAPPED_GRAIN 64

typedef enum {
  DEVICE_GPU,
  DEVICE_CPU,
  DEVICE_OTHER,
} DeviceType;

/* Plain data, whose strings are interned and valid UTF-8. */
typedef struct {
  guint index;
  cl_platform_id platform;
  cl_device_id id;
  const char *name, *platform_name, *version, *driver;
  DeviceType type;
  guint vendor_id, compute_units;
  guint64 memory_bytes, largest_buffer, local_bytes;
  gsize largest_group;
  gboolean shares_host_memory;
  gboolean has_svm;
  gboolean has_doubles;
  gboolean has_dot_products;  /* cl_khr_integer_dot_product */
  gboolean rounds_division;   /* can divide and take roots as IEEE 754 says */
  gboolean tells_free_memory; /* cl_amd_device_attribute_query */
  guint cuda_capability;      /* 90 for sm_90; 0 where PTX does not run */
  Quirks quirks;
  DeviceLink link; /* only what can be known of an idle card; `facts_learn` adds the facts */
} DeviceInfo;

const char *device_type_name(DeviceType type);
/* Whether the host and the device work on the same bytes of such a buffer, so that a map copies nothing. */
gboolean device_info_maps_in_place(const DeviceInfo *info, Memory memory);
/* How much of a card no program holds now. Returns FALSE where the driver does not say. */
gboolean device_info_ask_free_memory(const DeviceInfo *info, guint64 *bytes);

/* An array of DeviceInfo, never empty: with no device that can run Riffle it fails, and says how to get one. */
GArray *devices_list(GError **error);
/* The DeviceInfo, borrowed, of each device that `--device` names; for a NULL `wanted`, of the best. */
GPtrArray *devices_select_all(const GArray *devices, const char *wanted, GError **error);
/* The same, where only one will do. */
const DeviceInfo *devices_select(const GArray *devices, const char *wanted, GError **error);
