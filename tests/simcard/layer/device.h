/* The devices as the card presents them, and their contexts. */
#pragma once

#include "object.h"

#define LARGEST_VECTOR_BYTES 128
#define QUEUE_PROPERTIES (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

typedef void(CL_CALLBACK *ContextCallback)(const char *text, const void *data, size_t size, void *user_data);

typedef struct {
  Object object;
  ContextCallback callback;
  void *user_data;
  guint devices; /* a bit for the index of each */
} SimContext;

typedef struct {
  Object object;
  SimContext *context;
} SimProgram;

/* Its place among its platform's devices. */
guint device_index(cl_device_id device);
guint64 largest_buffer(void);
/* Gives up the lock while the context's callback runs. */
void context_explain(const SimContext *context, const char *text);
