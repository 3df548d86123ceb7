/* The matches of a run, by probe and rank. */
#pragma once

#include "results/match-list.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(MatchTable, match_table, RIFFLE, MATCH_TABLE, AdwBin)

/* Keeps a reference to `list`, which may be NULL. */
void match_table_set_list(MatchTable *self, MatchList *list);
MatchList *match_table_get_list(MatchTable *self);
