/* The program's user events and callbacks, and the stamps of events that stand for staged transfers. */
#pragma once

#include "cure/layer/layer.h"

/* Whether every user event has been set. Every command then ends without the program's help. */
gboolean user_events_are_set(void);
/* On some drivers a command behind one that failed never runs, so the layer then adds none of its own accord. */
gboolean user_event_has_failed(void);
/* Whether a callback of an event is still to run, or is running. Hold the lock. */
gboolean callbacks_are_due(void);

/* A staged transfer's event is that of a token command, which runs just before or just after the transfer. These make
 * its stamps cover the transfer. The first must be called before the program has the event. */
void event_follow_stamps(cl_event event);
void event_stretch(cl_event event, gint64 nanoseconds_before, gint64 nanoseconds_after);

void events_install(cl_icd_dispatch *table);
void events_forget(void);
