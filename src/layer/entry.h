/* What every one of Riffle's loader layers has. A layer lives in other people's processes, so it takes only types from
 * GLib, and does not link it. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <glib.h>
#include <pthread.h>
#include <time.h>

typedef struct {
  const char *name;
  /* Whether the environment asks for the layer. If not, it passes every call through. */
  gboolean (*is_wanted)(void);
  /* Called once, with `next` filled in. An entry that it leaves empty passes through. */
  void (*install)(cl_icd_dispatch *table);
  /* Called when the loader shuts down; may be NULL. */
  void (*stop)(void);
} LayerKind;

/* Each layer defines this. */
extern const LayerKind this_layer;

/* The layer or driver below. */
extern cl_icd_dispatch next;

/* The parameters that end every enqueuing call, and the arguments that pass them on. */
#define ORDER_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER_ARGUMENTS wait_count, waits, event

/* Answers a query of the clGet...Info kind. */
cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *bytes_out);

static inline void *created(void *object, cl_int status, cl_int *status_out) {
  if (status_out)
    *status_out = status;
  return object;
}

static inline int disable_cancellation(void) {
  int before = PTHREAD_CANCEL_ENABLE;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
  return before;
}

static inline void restore_cancellation(const int *before) {
  pthread_setcancelstate(*before, NULL);
}

/* Puts off pthread_cancel() to the end of the block. A thread can be cancelled wherever a layer waits or uses a file,
 * and it would then keep its locks for ever. */
#define DEFER_CANCELLATION()                                                                                           \
  G_GNUC_UNUSED __attribute__((cleanup(restore_cancellation))) int cancellation = disable_cancellation()

static inline gint64 layer_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}
