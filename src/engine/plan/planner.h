/* Decides where a gallery goes. A pure function of the device's facts, the sizes and the options. */
#pragma once

#include "gallery/shape.h"
#include "transfer/placement.h"

/* From so many passes on, pinning a gallery (2 GB/s) costs less than staging it for each (27 GB/s against 55). */
#define PASSES_WORTH_PINNING 24
#define MAX_REFUSALS 8

typedef struct Plan Plan;

/* Zero or NULL leaves the choice to the planner. */
typedef struct {
  const DeviceInfo *device;
  Shape shape;
  guint64 records;
  guint64 machine_bytes; /* the host's memory */
  guint64 held_bytes;    /* of it, by a decoded gallery */
  guint64 passes;
  guint refusals; /* how many earlier plans the driver has refused */
  const TransferMode *mode;
  guint64 chunk_bytes, buffers, device_memory, host_memory;
  guint64 left_to_others; /* records that this device is not to keep */
  const Plan *lender;     /* of the device whose host memory this one shares */
} PlanRequest;

struct Plan {
  const TransferMode *mode;
  const char *reason; /* NULL where the mode was asked for */
  Arrangement arrangement;
  Charge limit;
  guint64 unit; /* of the workspace */
  gboolean may_pin;
};

/* A failure names the cause, and a mode that would work if there is one. */
gboolean plan_make(const PlanRequest *request, Plan *plan, GError **error);
/* A plan for each device, for the request's records from `first` on. The first device is the others' lender. */
gboolean plan_device_set(const PlanRequest *request, guint64 first, const DeviceInfo *const *devices, guint count,
                         Plan *plans, GError **error);
gboolean plan_request_is_auto(const PlanRequest *request);
guint64 plan_host_limit(const PlanRequest *request);
/* Whether a plan with one more refusal could differ. */
gboolean plan_can_step_down(const PlanRequest *request);
/* What to tell a user whose named mode the driver refused. */
char *plan_dup_refusal_advice(const PlanRequest *request);
