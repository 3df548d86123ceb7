/* Filters and sorts a timeline's events, and puts each in words for a table. */
#pragma once

#include "chart/span.h"

#include <gio/gio.h>

typedef enum {
  FIELD_START,
  FIELD_DURATION,
  FIELD_LANE,
  FIELD_NAME,
  FIELD_CHUNK,
  FIELD_BYTES,
  FIELD_RATE,
  FIELD_MEMORY,
  FIELD_COUNT
} Field;

typedef struct {
  const char *text; /* as an EventMatcher takes it. No event passes one that cannot be understood */
  Span range;       /* all times where it is empty */
  Field order;
  gboolean descending;
} EventFilter;

/* It stands apart from its timeline, so any one thread may use it. */
typedef struct EventQuery EventQuery;

EventQuery *event_query_new(const Timeline *timeline, const EventFilter *filter);
void event_query_free(EventQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventQuery, event_query_free)

/* Finds the rows, which takes about a second for a million. Ends early, with any rows, once cancelled. */
void event_query_run(EventQuery *query, GCancellable *cancellable);

guint event_query_get_count(const EventQuery *query);
/* How many events it looked at. */
guint event_query_get_total(const EventQuery *query);
EventNumber event_query_get_event(const EventQuery *query, guint row);
/* G_MAXUINT where no row has it. */
guint event_query_find_row(const EventQuery *query, EventNumber event);
char *event_query_dup_text(const EventQuery *query, guint row, Field field);
