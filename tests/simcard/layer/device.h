/* The devices as the card presents them, and their contexts. */
#pragma once

#include "object.h"

typedef void(CL_CALLBACK *ContextCallback)(const char *text, const void *data, size_t size, void *user_data);

typedef struct {
  Object object;
  ContextCallback callback;
  void *user_data;
} SimContext;

/* Its place among its platform's devices. */
guint device_index(cl_device_id device);
guint64 largest_buffer(void);
/* Gives up the lock while the context's callback runs. */
void context_explain(const SimContext *context, const char *text);
