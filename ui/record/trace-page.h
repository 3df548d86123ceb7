/* The Trace page: records another program live, tries the cures on it, and opens stored traces and the examples. */
#pragma once

#include "page/page.h"

G_DECLARE_FINAL_TYPE(TracePage, trace_page, RIFFLE, TRACE_PAGE, Page)

Page *trace_page_new(Session *session, JobPanel *unused);
/* Shows the last. Of several, the first two go side by side. */
void trace_page_open(TracePage *self, const char *const *paths);
/* Shows one of the kept runs. */
void trace_page_open_kept(TracePage *self, Recording *recording);
/* Puts a kept recording's program in the sidebar, and brings the page forward. */
void trace_page_restore(TracePage *self, const RecordedProgram *program);
/* "open", "program", and "example", which takes a name and whether it is the cured run. */
GActionGroup *trace_page_get_actions(TracePage *self);
/* TRUE where closing the window would lose a recording or end a trial of the cures. The page then asks, and closes the
 * window if the user agrees. */
gboolean trace_page_ask_before_closing(TracePage *self);
/* For when the window must go with no question: starts to write such a recording where the user can find it. */
void trace_page_rescue(TracePage *self);
