/* The kinds of work that Riffle's engine does on the host during a search. */
#pragma once

#include <glib.h>

typedef enum {
  HOST_STAGE_GALLERY,
  HOST_STAGE_PROBES,
  HOST_STAGE_MERGE,
  HOST_STAGE_RESULTS,
  HOST_STAGE_COUNT
} HostStageId;

typedef struct {
  const char *name;     /* of its records in a trace */
  const char *activity; /* "reading the gallery" */
} HostStage;

extern const HostStage host_stages[HOST_STAGE_COUNT];

/* Returns HOST_STAGE_COUNT for work of any other name. */
HostStageId host_stage_find(const char *name);
