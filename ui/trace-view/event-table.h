/* A query's rows, in columns whose headers choose the order.
 *
 * Signals: "sorted", when the user has changed the order; "chosen", when the user has selected a row. */
#pragma once

#include "trace-view/event-query.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(EventTable, event_table, RIFFLE, EVENT_TABLE, AdwBin)

/* Takes a query that has run, or NULL. */
void event_table_take_query(EventTable *self, EventQuery *query);
/* Sets the filter's `order` and `descending`. */
void event_table_get_order(EventTable *self, EventFilter *filter);
/* As a click on that header does. */
void event_table_sort(EventTable *self, Field field);
const char *event_table_get_title(Field field);

/* 0 where no row is selected. */
EventNumber event_table_get_chosen(EventTable *self);
/* Selects the event's row and scrolls to it, with no signal. Where it has none, nothing is selected. */
void event_table_choose(EventTable *self, EventNumber event);
gboolean event_table_is_at_top(EventTable *self);
