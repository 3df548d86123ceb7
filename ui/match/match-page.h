/* The Match page: sets up a job, runs it, shows it, and tries the fixes that its diagnosis suggests. */
#pragma once

#include "match/run.h"
#include "page/page.h"

G_DECLARE_FINAL_TYPE(MatchPage, match_page, RIFFLE, MATCH_PAGE, Page)

Page *match_page_new(Session *session, JobPanel *panel);
JobPanel *match_page_get_panel(MatchPage *self);
/* "open-gallery", "open-probes", "demo", "run-until-stopped", "run-again", "undo-fix" and "export". */
GActionGroup *match_page_get_actions(MatchPage *self);
/* The latest run, or NULL. */
Run *match_page_get_run(MatchPage *self);
/* Puts a kept run's settings in the sidebar, and brings the page forward. */
void match_page_restore(MatchPage *self, const JobSpec *spec);
/* Brings the page forward, zoomed to the chunk that holds a record. FALSE where the shown trace has no such chunk. */
gboolean match_page_reveal_record(MatchPage *self, guint64 record);
