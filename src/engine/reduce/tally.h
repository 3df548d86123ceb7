/* Scores groups from their rows' matches: by votes, by coverage, or by the best match that was picked. */
#pragma once

#include "engine/reduce/reduction.h"

typedef struct Tally Tally;

/* It passes each probe group's best groups on to `recipient`. */
Tally *tally_new(const Reduction *reduction, Recipient *recipient, GError **error);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* A RiffleBatchFunc whose data is the Tally, for matches of rows. */
gboolean tally_add_pairs(const RiffleBatch *batch, gpointer data, GError **error);
gboolean tally_finish(Tally *tally, GError **error);
