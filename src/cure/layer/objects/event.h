/* The program's user events and callbacks, and the stamps of events that stand for staged transfers. */
#pragma once

#include "cure/layer/layer.h"

/* Whether every user event has been set. Every command then ends without the program's help. */
gboolean user_events_are_set(void);
/* On some drivers a command behind one that failed never runs, so the layer then adds none of its own accord. */
gboolean user_event_has_failed(void);
/* Whether a callback is still to run, or is running. That of an event counts once it is set, and a destructor callback
 * once the driver may destroy its object. Hold the lock. */
gboolean callbacks_are_due(void);

/* Sets a destructor callback, in which `is_in_callback` says yes. */
cl_int destructor_set(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *), void *data);
/* Counts this many callbacks as due, and sends the batch. Call it before the driver can call back. A destructor
 * callback stops counting when it has run. The layer does not see any other run, so that counts for good. */
void callbacks_expect(guint count);

/* A staged transfer's event is that of a token command, which runs just before or just after the transfer. These make
 * its stamps cover the transfer. The first must be called before the program has the event. */
void event_follow_stamps(cl_event event);
void event_stretch(cl_event event, gint64 nanoseconds_before, gint64 nanoseconds_after);

void events_install(cl_icd_dispatch *table);
void events_forget(void);
