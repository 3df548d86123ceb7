/* Decides where a gallery goes. A pure function of the device's facts, the sizes and the options. */
#pragma once

#include "gallery/shape.h"
#include "transfer/placement.h"

/* From so many passes on, pinning a gallery (2 GB/s) costs less than staging it for each (27 GB/s against 55). */
#define PASSES_WORTH_PINNING 24

typedef struct Plan Plan;

/* What a driver has been found unable to give. Zero means that nothing is known to be short. */
typedef struct {
  guint64 device_bytes, pinned_bytes; /* the most to ask for */
  gboolean pins_nothing;
  gboolean host_refuses_gallery; /* what the device does not keep must be read for each pass */
  const char *reason;            /* static: what to tell a user whose plan `auto` has picked */
} Shortage;

/* Zero or NULL leaves the choice to the planner. */
typedef struct {
  const DeviceInfo *device;
  Shape shape;
  guint64 records;
  guint64 machine_bytes; /* the host's memory */
  guint64 held_bytes;    /* of it, by a decoded gallery */
  guint64 passes;
  Shortage shortage;
  const TransferMode *mode;
  guint64 chunk_bytes, buffers, device_memory, host_memory;
  guint64 left_to_others; /* records that this device is not to keep */
  const Plan *lender;     /* of the device whose host memory this one shares */
  gboolean is_in_callers_memory;
} PlanRequest;

struct Plan {
  const TransferMode *mode;
  const char *reason; /* NULL where the mode was asked for */
  Arrangement arrangement;
  Charge limit;
  guint64 unit; /* of the workspace */
  gboolean may_pin;
};

/* What a plan will ask of the driver, with its workspace. */
typedef struct {
  guint64 device;
  guint64 pinned; /* apart from a gallery that the host keeps */
  gboolean host_keeps_gallery;
} PlanNeeds;

/* A failure names the cause, and a mode that would work if there is one. */
gboolean plan_make(const PlanRequest *request, Plan *plan, GError **error);
/* A plan for each device, for the request's records from `first` on. The first device is the others' lender.
 * `shortages` is NULL, or has one for each device. */
gboolean plan_device_set(const PlanRequest *request, guint64 first, const DeviceInfo *const *devices,
                         const Shortage *shortages, guint count, Plan *plans, GError **error);
PlanNeeds plan_get_needs(const Plan *plan, const DeviceInfo *device, gsize record_bytes);
gboolean plan_request_is_auto(const PlanRequest *request);
guint64 plan_host_limit(const PlanRequest *request);
/* What to tell a user whose named mode the driver refused. */
char *plan_dup_refusal_advice(const PlanRequest *request);
