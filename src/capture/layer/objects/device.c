#include "capture/layer/objects/device.h"

#include "capture/layer/log.h"
#include "capture/layer/objects/table.h"

#include <stdlib.h>

#define VENDOR_AMD 0x1002

typedef struct {
  HandleKey key;
  DeviceFacts facts;
} Device;

static HandleTable devices;
static guint32 device_count;

static DeviceFacts add_device(cl_device_id handle) {
  char name[256] = "OpenCL device";
  cl_bool unified = CL_FALSE;
  cl_device_type type = 0;
  cl_uint vendor = 0;
  next.clGetDeviceInfo(handle, CL_DEVICE_NAME, sizeof name, name, NULL);
  next.clGetDeviceInfo(handle, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
  next.clGetDeviceInfo(handle, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
  next.clGetDeviceInfo(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  gboolean shares = unified || type & CL_DEVICE_TYPE_CPU;

  layer_lock();
  /* Another thread may have been quicker. */
  const Device *known = table_find(&devices, handle);
  DeviceFacts facts = known ? known->facts : (DeviceFacts){device_count, shares, vendor == VENDOR_AMD};
  Device *device = known ? NULL : malloc(sizeof *device);
  if (device) {
    *device = (Device){key_of(handle, 1), facts};
    table_add(&devices, &device->key);
    log_append(&(TraceRecord){.kind = RECORD_DEVICE, .device = device_count++, .name = name, .flags = shares});
  }
  layer_unlock();
  return facts;
}

DeviceFacts device_get_facts(cl_device_id handle) {
  layer_lock();
  const Device *device = table_find(&devices, handle);
  layer_unlock();
  return device ? device->facts : add_device(handle);
}

DeviceFacts context_get_facts(cl_context context) {
  cl_device_id handles[MAX_CONTEXT_DEVICES];
  cl_int status = next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof handles, handles, NULL);
  return status == CL_SUCCESS ? device_get_facts(handles[0]) : (DeviceFacts){0};
}

void devices_forget(void) {
  devices = (HandleTable){0};
  device_count = 0;
}
