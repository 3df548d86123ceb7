#include "timeline/event-log.h"

#define PAGE_EVENTS 4096

struct EventLog {
  GPtrArray *pages; /* the first holds event `first` */
  EventNumber first, next;
};

EventLog *event_log_new(void) {
  EventLog *log = g_new(EventLog, 1);
  *log = (EventLog){.pages = g_ptr_array_new_with_free_func(g_atomic_rc_box_release), .first = 1, .next = 1};
  return log;
}

static gpointer share_page(gconstpointer page, gpointer unused) {
  return g_atomic_rc_box_acquire((gpointer)page);
}

EventLog *event_log_snapshot(const EventLog *log) {
  EventLog *snapshot = g_memdup2(log, sizeof *log);
  snapshot->pages = g_ptr_array_copy(log->pages, share_page, NULL);
  return snapshot;
}

void event_log_free(EventLog *log) {
  g_ptr_array_unref(log->pages);
  g_free(log);
}

static guint page_of(const EventLog *log, EventNumber number) {
  return (guint)(number / PAGE_EVENTS - log->first / PAGE_EVENTS);
}

static Event *slot_of(const EventLog *log, EventNumber number) {
  return (Event *)log->pages->pdata[page_of(log, number)] + number % PAGE_EVENTS;
}

EventNumber event_log_append(EventLog *log, const Event *event) {
  if (page_of(log, log->next) == log->pages->len)
    g_ptr_array_add(log->pages, g_atomic_rc_box_alloc(PAGE_EVENTS * sizeof(Event)));
  *slot_of(log, log->next) = *event;
  if (event->partner >= log->first)
    slot_of(log, event->partner)->partner = log->next;
  return log->next++;
}

void event_log_drop_before(EventLog *log, EventNumber first) {
  g_ptr_array_remove_range(log->pages, 0, page_of(log, first));
  log->first = first;
}

EventNumber event_log_get_first(const EventLog *log) {
  return log->first;
}

EventNumber event_log_get_next(const EventLog *log) {
  return log->next;
}

const Event *event_log_get(const EventLog *log, EventNumber number) {
  return number >= log->first && number < log->next ? slot_of(log, number) : NULL;
}

EventNumber event_log_find_id(const EventLog *log, guint64 id, EventNumber from) {
  for (EventNumber number = MIN(from, log->next - 1); number >= log->first; number--) {
    const Event *event = slot_of(log, number);
    if (event->id == id && event->kind == EVENT_CALL)
      return event->partner ? event->partner : number;
  }
  return 0;
}
