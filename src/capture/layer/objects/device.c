#include "capture/layer/objects/device.h"

#include "capture/layer/log.h"
#include "layer/driver.h"
#include "layer/table.h"
#include "trace/pcie.h"

#include <stdlib.h>
#include <sys/queue.h>

/* A link that has not sped up after this many turns under load never will. */
#define MAX_READINGS 256

typedef struct Device {
  HandleKey key;
  SLIST_ENTRY(Device) link;
  DeviceFacts facts;
  char name[256];
  LinkReadings readings;
  guint reading_count;
  gboolean is_loaded; /* a large transfer has ended since the last reading */
  const void *host;   /* where that transfer's memory was */
} Device;

static HandleTable devices;
static SLIST_HEAD(, Device) all;
static guint32 device_count;

static gboolean ask(void *handle, guint32 name, gsize bytes, void *answer) {
  return next.clGetDeviceInfo(handle, name, bytes, answer, NULL) == CL_SUCCESS;
}

static void find_card(cl_device_id handle, DeviceLink *link) {
  size_t bytes = 0;
  next.clGetDeviceInfo(handle, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
  char *extensions = calloc(bytes + 1, 1);
  if (extensions && ask(handle, CL_DEVICE_EXTENSIONS, bytes, extensions))
    pcie_find_card(link, extensions, ask, handle);
  free(extensions);
}

static Device describe(cl_device_id handle) {
  Device device = {.key = key_of(handle, 1), .name = "OpenCL device"};
  cl_bool unified = CL_FALSE;
  cl_device_type type = 0;
  ask(handle, CL_DEVICE_NAME, sizeof device.name, device.name);
  ask(handle, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified);
  ask(handle, CL_DEVICE_TYPE, sizeof type, &type);
  device.facts.shares_host_memory = unified || type & CL_DEVICE_TYPE_CPU;
  device.facts.has_persistent_memory = driver_ask_quirks(handle).has_persistent_memory;
  if (!device.facts.shares_host_memory)
    find_card(handle, &device.readings.link);
  return device;
}

/* Hold the lock. */
static void log_device(const Device *device) {
  log_append(&(TraceRecord){.kind = RECORD_DEVICE,
                            .device = device->facts.number,
                            .name = device->name,
                            .flags = device->facts.shares_host_memory,
                            .link = device->readings.link});
}

static DeviceFacts add_device(cl_device_id handle) {
  Device described = describe(handle);
  layer_lock();
  described.facts.number = device_count;
  /* Another thread may have been quicker. */
  const Device *known = table_find(&devices, handle);
  Device *device = known ? NULL : malloc(sizeof *device);
  if (device) {
    *device = described;
    device_count++;
    table_add(&devices, &device->key);
    SLIST_INSERT_HEAD(&all, device, link);
    log_device(device);
  }
  layer_unlock();
  return known ? known->facts : described.facts;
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

void device_note_load(guint32 number, const void *host) {
  for (Device *device = SLIST_FIRST(&all); device; device = SLIST_NEXT(device, link)) {
    if (device->facts.number == number) {
      device->is_loaded = TRUE;
      device->host = host;
    }
  }
}

void devices_read_links(void) {
  layer_lock();
  for (Device *device = SLIST_FIRST(&all); device; device = SLIST_NEXT(device, link)) {
    if (!device->is_loaded || !*device->readings.link.address || device->reading_count == MAX_READINGS)
      continue;
    device->is_loaded = FALSE;
    device->reading_count++;
    const void *host = device->host;
    layer_unlock();
    gboolean has_changed = pcie_take_reading(&device->readings, host);
    layer_lock();
    if (has_changed)
      log_device(device);
  }
  layer_unlock();
}

void devices_forget(void) {
  devices = (HandleTable){0};
  SLIST_INIT(&all);
  device_count = 0;
}
