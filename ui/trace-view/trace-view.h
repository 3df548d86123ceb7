/* Any trace, live or finished: its verdict and its timeline, over the panes Findings, Summary, Buffers, Events and
 * Selection. It reads the trace a part of a frame at a time, and diagnoses it in another thread.
 *
 * Signals:
 *   "diagnosed" (TraceView *)                 the diagnosis has come
 *   "try-fix" (TraceView *, const Finding *)  the user wants its fix tried. The finding lasts until the next trace
 *   "save" (TraceView *, const char *path, const Saving *)  the user exports something. One handler must take it */
#pragma once

#include "trace-view/findings-text.h"
#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(TraceView, trace_view, RIFFLE, TRACE_VIEW, GtkBox)

/* Keeps a reference, and follows the trace as it grows. Clears the diagnosis, the selection and the trial. */
void trace_view_set_trace(TraceView *self, Trace *trace);
/* Says that the trace has stopped growing, which starts its diagnosis: for a stored trace, call it at once. */
void trace_view_finish(TraceView *self);
/* The same, where the diagnosis is to be of `part`: the trace, or a copy of some of its records. */
void trace_view_finish_judging(TraceView *self, Trace *part);
/* Takes over a diagnosis of the latest part of a live trace, and shows it until another comes or the trace ends. It is
 * dropped if the user is looking into the one before. NULL takes that one away. */
void trace_view_show_interim(TraceView *self, Diagnosis *diagnosis);
/* Of the whole run, whatever the panes show. NULL until "diagnosed". */
const Diagnosis *trace_view_get_diagnosis(TraceView *self);
TimelineView *trace_view_get_timeline(TraceView *self);
/* Zooms to the chunk that holds a record of the gallery, counted from 0, in the latest pass that scanned it, and
 * selects it. The view need not be showing. FALSE where what has been read of the trace has no such chunk. */
gboolean trace_view_reveal_record(TraceView *self, guint64 record);
/* Moves the line of the verdict to the top of a box that holds the view, so that it leads there too. Returns it. */
GtkWidget *trace_view_move_verdict(TraceView *self, GtkBox *box);
/* Names the button that follows the timeline's lead. */
void trace_view_set_follow_label(TraceView *self, const char *label);

/* Adds a pane after Findings. The view's own are named "findings", "summary", "buffers", "events" and "selection". */
void trace_view_add_pane(TraceView *self, GtkWidget *pane, const char *name, const char *title);
void trace_view_show_pane(TraceView *self, const char *name);
/* Shows or hides the tab of a pane. */
void trace_view_offer_pane(TraceView *self, const char *name, gboolean is_offered);
/* Goes back to Findings, if the pane of this name is still in front. */
void trace_view_leave_pane(TraceView *self, const char *name);

/* At first it offers none. */
void trace_view_offer_fixes(TraceView *self, FixOffer offer);

/* Shows predicted against measured above the findings, and brings that pane forward. Copies `trial`; NULL hides it. */
void trace_view_set_trial(TraceView *self, const FixTrial *trial);

/* "export-png", "export-svg" and "export-findings", for menus outside the view, which has a menu of them itself. Each
 * asks for a file, and emits "save". */
GActionGroup *trace_view_get_actions(TraceView *self);
