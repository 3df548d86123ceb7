#include "trace-view/panes/event-query.h"

#include "chart/words.h"
#include "trace-view/event-matcher.h"

#include <string.h>

#define CANCEL_INTERVAL 65536

typedef struct {
  union {
    double amount;
    const char *text;
  };
  EventNumber event;
} Row;

struct EventQuery {
  EventFilter filter;
  EventMatcher *matcher; /* NULL where the text cannot be understood */
  EventLog *log;
  GPtrArray *lane_titles;
  GArray *rows;
};

EventQuery *event_query_new(const Timeline *timeline, const EventFilter *filter) {
  EventQuery query = {*filter, event_matcher_new(filter->text ? filter->text : "", NULL),
                      event_log_snapshot(timeline_get_log(timeline)), g_ptr_array_new_with_free_func(g_free),
                      g_array_new(FALSE, FALSE, sizeof(Row))};
  for (guint i = 0; i < timeline_get_lane_count(timeline); i++)
    g_ptr_array_add(query.lane_titles, lane_dup_title(timeline, timeline_get_lane(timeline, i)));
  return g_memdup2(&query, sizeof query);
}

void event_query_free(EventQuery *query) {
  g_clear_pointer(&query->matcher, event_matcher_free);
  event_log_free(query->log);
  g_ptr_array_unref(query->lane_titles);
  g_array_unref(query->rows);
  g_free(query);
}

static const char *memory_text(const Event *event) {
  return event->memory ? memory_name(event->memory) : "";
}

static gboolean passes(EventQuery *query, const Event *event) {
  Span range = query->filter.range;
  if (span_length(range) > 0 && (event->end <= range.begin || event->begin >= range.end))
    return FALSE;
  return query->matcher && event_matcher_passes(query->matcher, event, query->lane_titles->pdata[event->lane]);
}

static Row row_of(const EventQuery *query, const Event *event, EventNumber number) {
  switch (query->filter.order) {
  case FIELD_START:
    return (Row){{(double)event->begin}, number};
  case FIELD_DURATION:
    return (Row){{(double)(event->end - event->begin)}, number};
  case FIELD_BYTES:
    return (Row){{(double)event->bytes}, number};
  case FIELD_CHUNK:
    return (Row){{event->chunk.load ? (double)event->chunk.number : -1}, number};
  case FIELD_RATE:
    return (Row){{event_get_rate(event)}, number};
  case FIELD_LANE:
    return (Row){.text = query->lane_titles->pdata[event->lane], number};
  case FIELD_NAME:
    return (Row){.text = event_get_name(event), number};
  default:
    return (Row){.text = memory_text(event), number};
  }
}

/* The sort is stable, so equal rows stay in the order in which they were read. */
static int compare_rows(gconstpointer one, gconstpointer other, gpointer data) {
  const EventQuery *query = data;
  const Row *a = query->filter.descending ? other : one;
  const Row *b = query->filter.descending ? one : other;
  Field order = query->filter.order;
  if (order != FIELD_LANE && order != FIELD_NAME && order != FIELD_MEMORY)
    return (a->amount > b->amount) - (a->amount < b->amount);
  int outcome = a->text == b->text ? 0 : strverscmp(a->text, b->text);
  if (outcome != 0 || order != FIELD_NAME)
    return outcome;
  return g_strcmp0(event_log_get(query->log, a->event)->label, event_log_get(query->log, b->event)->label);
}

void event_query_run(EventQuery *query, GCancellable *cancellable) {
  for (EventNumber number = event_log_get_first(query->log); number < event_log_get_next(query->log); number++) {
    if (number % CANCEL_INTERVAL == 0 && g_cancellable_is_cancelled(cancellable))
      return;
    const Event *event = event_log_get(query->log, number);
    if (passes(query, event)) {
      Row row = row_of(query, event, number);
      g_array_append_val(query->rows, row);
    }
  }
  g_array_sort_with_data(query->rows, compare_rows, query);
}

guint event_query_get_count(const EventQuery *query) {
  return query->rows->len;
}

guint event_query_get_total(const EventQuery *query) {
  return (guint)(event_log_get_next(query->log) - event_log_get_first(query->log));
}

EventNumber event_query_get_event(const EventQuery *query, guint row) {
  return g_array_index(query->rows, Row, row).event;
}

guint event_query_find_row(const EventQuery *query, EventNumber event) {
  for (guint row = 0; event && row < query->rows->len; row++) {
    if (event_query_get_event(query, row) == event)
      return row;
  }
  return G_MAXUINT;
}

static char *dup_name(const Event *event) {
  g_autofree char *title = event_dup_title(event);
  return event->status < 0 ? g_strconcat(title, " (failed)", NULL) : g_steal_pointer(&title);
}

char *event_query_dup_text(const EventQuery *query, guint row, Field field) {
  const Event *event = event_log_get(query->log, event_query_get_event(query, row));
  switch (field) {
  case FIELD_START:
    return g_strdup(instant_text(event->begin, 1).text);
  case FIELD_DURATION:
    return g_strdup(length_text(event->end - event->begin).text);
  case FIELD_BYTES:
    return g_strdup(event->bytes ? size_text(event->bytes).text : "");
  case FIELD_CHUNK:
    return g_strdup(event->chunk.load ? count_text(event->chunk.number).text : "");
  case FIELD_RATE:
    return g_strdup(event_get_rate(event) > 0 ? rate_text(event_get_rate(event), "B/s").text : "");
  case FIELD_LANE:
    return g_strdup(query->lane_titles->pdata[event->lane]);
  case FIELD_NAME:
    return dup_name(event);
  default:
    return g_strdup(memory_text(event));
  }
}
