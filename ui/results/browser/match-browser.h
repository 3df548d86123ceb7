/* The probes of a run, each of which opens into its matches, and each of those into a picture of the pair.
 *
 * Signals: "find-chunk" (MatchBrowser *, guint64 record); "copied" (MatchBrowser *, const char *toast). */
#pragma once

#include "results/match-index.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(MatchBrowser, match_browser, RIFFLE, MATCH_BROWSER, AdwBin)

/* Keeps a reference to `index`, which may be NULL. */
void match_browser_set_index(MatchBrowser *self, MatchIndex *index);
/* Matches past the limit look faint, and no longer count as matches. */
void match_browser_set_limit(MatchBrowser *self, double limit);
void match_browser_start_search(MatchBrowser *self);
