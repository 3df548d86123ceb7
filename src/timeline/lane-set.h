/* Gives each thread and queue of a trace a lane, and names it. */
#pragma once

#include "timeline/lane.h"

typedef struct {
  GPtrArray *lanes;
  GPtrArray *devices;  /* the records of those whose queues have lanes */
  GHashTable *places;  /* Place -> index + 1 */
  GHashTable *objects; /* Place -> the TraceRecord that names it */
  GHashTable *owners;  /* Place -> the interned title of a process or device that has lanes */
} LaneSet;

void lane_set_init(LaneSet *set);
void lane_set_clear(LaneSet *set);

/* Takes a record that names a process, device or queue. */
void lane_set_name(LaneSet *set, const TraceRecord *object);
/* The index of the record's lane of this kind, which is made on first use. */
guint lane_set_find(LaneSet *set, LaneKind kind, const TraceRecord *record);
