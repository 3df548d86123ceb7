/* The Match page: sets up a job, runs it and shows it. Emits "changed" when its title or its actions change. */
#pragma once

#include "model/engine-thread.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(MatchPage, match_page, RIFFLE, MATCH_PAGE, GtkBox)

/* `engine` must outlive the page. */
void match_page_set_engine(MatchPage *self, EngineThread *engine);
void match_page_set_spec(MatchPage *self, const JobSpec *spec);
/* "open-gallery", "open-probes", "demo", "run", "run-until-stopped", "cancel" and "export". */
GActionGroup *match_page_get_actions(MatchPage *self);
/* The latest run, or NULL. */
Run *match_page_get_run(MatchPage *self);
