/* The events of a timeline, numbered from 1 in the order in which they were read. */
#pragma once

#include "trace/record.h"

/* 0 is no event. */
typedef guint64 EventNumber;

typedef enum {
  EVENT_CALL,
  EVENT_COMMAND,
  EVENT_WORK,
  EVENT_PHASE,
} EventKind;

/* Times are nanoseconds from the trace's origin. */
typedef struct {
  gint64 begin, end;
  const char *name, *label;
  guint64 id, bytes, buffer;
  EventNumber partner; /* a command's call, or a call's command once that has ended: the one field that changes */
  union {
    guint64 waits[TRACE_MAX_WAITS]; /* of a call */
    struct {
      gint64 queued, submitted; /* of a command */
    };
  };
  ChunkTag chunk;
  /* Indices of the trace's side tables. A command has those of its call. */
  guint32 stack;
  union {
    guint32 launch; /* of a kernel */
    guint32 log;    /* of a build that failed */
  };
  guint32 lane; /* its index in the timeline */
  gint32 status;
  EventKind kind : 2;
  Activity activity : 6;
  Memory memory : 5;
  Traffic traffic : 3;
  guint blocking : 1;
  guint unreturned : 1;
  guint wait_count : 12;
} Event;

/* Whether it is the host's reading of records into a buffer. */
static inline gboolean event_stages_records(const Event *event) {
  return event->kind == EVENT_WORK && event->activity == ACTIVITY_STAGE && g_strcmp0(event->name, "stage") == 0;
}

typedef struct EventLog EventLog;

EventLog *event_log_new(void);
/* The log as it stands, for any thread to read, but for `partner`. It shares the events, so it is cheap. */
EventLog *event_log_snapshot(const EventLog *log);
void event_log_free(EventLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventLog, event_log_free)

/* Appending a command also makes it the partner of its call. */
EventNumber event_log_append(EventLog *log, const Event *event);
void event_log_drop_before(EventLog *log, EventNumber first);

EventNumber event_log_get_first(const EventLog *log);
/* The number that the next event will have. */
EventNumber event_log_get_next(const EventLog *log);
/* NULL where there is no such event, or it has been dropped. */
const Event *event_log_get(const EventLog *log, EventNumber number);
/* The command of the nearest earlier call with this id, else that call; or 0. It searches back from `from`. */
EventNumber event_log_find_id(const EventLog *log, guint64 id, EventNumber from);
