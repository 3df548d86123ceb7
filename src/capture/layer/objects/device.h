/* The devices that the program uses, each named in the log when it is first seen. Call without the lock. */
#pragma once

#include "capture/layer/layer.h"

#define MAX_CONTEXT_DEVICES 256

typedef struct {
  guint32 number;
  gboolean shares_host_memory, has_persistent_memory;
} DeviceFacts;

DeviceFacts device_get_facts(cl_device_id handle);
/* Those of its first device. */
DeviceFacts context_get_facts(cl_context context);
/* With the lock held. A large transfer, of memory at `host` where that is known, has just ended. */
void device_note_load(guint32 number, const void *host);
/* For the harvest, one thread at a time. Reads the link of each device that has been under load since it last did. */
void devices_read_links(void);
/* In a forked child. */
void devices_forget(void);
