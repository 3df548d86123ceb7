/* The probes of a run, each of which opens into its matches, and each of those into a picture of the pair.
 *
 * Signals: "find-chunk" (MatchBrowser *, guint64 record); "copied" (MatchBrowser *, const char *toast). */
#pragma once

#include "results/match-index.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(MatchBrowser, match_browser, RIFFLE, MATCH_BROWSER, AdwBin)

/* For groups the probes are their groups, and for clusters they are the clusters, which open into their members. */
MatchBrowser *match_browser_new(ResultsKind kind);
ResultsKind match_browser_get_kind(MatchBrowser *self);
/* Keeps a reference to `index`, which is NULL or of the browser's kind. */
void match_browser_set_index(MatchBrowser *self, MatchIndex *index);
/* Matches past the limit look faint, and no longer count as matches. */
void match_browser_set_limit(MatchBrowser *self, double limit);
void match_browser_start_search(MatchBrowser *self);
