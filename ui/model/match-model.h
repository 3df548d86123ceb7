/* A MatchList as a GListModel. An item is made only when a view asks for it, and says nothing but its position. */
#pragma once

#include "model/match-list.h"

G_DECLARE_FINAL_TYPE(MatchModel, match_model, RIFFLE, MATCH_MODEL, GObject)

MatchModel *match_model_new(void);
/* Keeps a reference to `list`, which may be NULL. */
void match_model_set_list(MatchModel *self, MatchList *list);
MatchList *match_model_get_list(MatchModel *self);
