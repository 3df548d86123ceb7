/* What one thread or queue did. Events that run at once lie in different rows. */
#pragma once

#include "timeline/row.h"

#define LANE_MAX_ROWS 16

/* In the order in which they are shown. */
typedef enum {
  LANE_FAILURES,
  LANE_PHASES,
  LANE_THREAD,
  LANE_QUEUE,
  LANE_TRAFFIC,
} LaneKind;

typedef struct {
  LaneKind kind;
  const char *name;  /* static or interned, as is `owner` */
  const char *owner; /* a thread's process or a queue's device, unique to it; else NULL */
  guint32 number;    /* of a queue */
  gboolean out_of_order;
  guint row_count;
  SliceRow *rows[2 * LANE_MAX_ROWS]; /* only a lane that joins two uses the second half */
} Lane;

Lane *lane_new(LaneKind kind, const char *name, const char *owner);
void lane_free(Lane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lane, lane_free)

void lane_append(Lane *lane, Slice slice);
void lane_drop_before(Lane *lane, EventNumber first);
/* Makes `joined` a view of the rows that the two lanes have now. It owns none of them, so it is never freed. */
void lane_join(Lane *joined, const Lane *first, const Lane *second);

/* These three add up the rows. */
gint64 lane_busy_between(const Lane *lane, gint64 from, gint64 to);
double lane_bytes_between(const Lane *lane, gint64 from, gint64 to);
guint64 lane_count_between(const Lane *lane, gint64 from, gint64 to);

/* The event that lies nearest to a time, or 0. */
EventNumber lane_find_nearest(const Lane *lane, gint64 time);
/* The lane's event that was read next after `event`, or last before it; or 0. */
EventNumber lane_find_neighbour(const Lane *lane, EventNumber event, gboolean later);
