/* The devices that the program uses, each named in the log when it is first seen. Call without the lock. */
#pragma once

#include "capture/layer/layer.h"

#define MAX_CONTEXT_DEVICES 256

typedef struct {
  guint32 number;
  gboolean shares_host_memory, is_amd;
} DeviceFacts;

DeviceFacts device_get_facts(cl_device_id handle);
/* Those of its first device. */
DeviceFacts context_get_facts(cl_context context);
/* In a forked child. */
void devices_forget(void);
