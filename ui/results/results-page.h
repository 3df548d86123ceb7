/* The Results page: looks into the matches of the run that the Match page shows, and tries thresholds on them.
 *
 * Signal: "find-chunk" (ResultsPage *, guint64 record), when the user wants to see where the run scanned a record. */
#pragma once

#include "page/page.h"
#include "results/match-list.h"

G_DECLARE_FINAL_TYPE(ResultsPage, results_page, RIFFLE, RESULTS_PAGE, Page)

Page *results_page_new(Session *session, JobPanel *panel);
/* Keeps a reference to `list`, and copies the job that found it. Either may be NULL. */
void results_page_set_list(ResultsPage *self, MatchList *list, const JobSpec *spec);
