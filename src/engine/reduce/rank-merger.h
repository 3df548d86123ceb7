/* Merges the ranks' sorted matches as they stream in, so that results need fit in no one's memory. */
#pragma once

#include "engine/delivery.h"

/* Where this process stands among several that share a gallery, and how they talk. All zeros means that it is alone. */
typedef struct {
  guint rank, size;
  RiffleSendFunc send; /* NULL where the caller merges */
  RiffleReceiveFunc receive;
  gpointer data;
} Exchange;

/* One search's matches on their way. Every rank gives its own to `rank_merger_results`. */
typedef struct RankMerger RankMerger;

/* Rank 0 passes the matches that the query wants on to `recipient`. `direction` is the metric's. */
RankMerger *rank_merger_new(const Exchange *exchange, int direction, const Query *query, Recipient *recipient);
void rank_merger_free(RankMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankMerger, rank_merger_free)

/* A RiffleBatchFunc whose data is the RankMerger. */
gboolean rank_merger_results(const RiffleBatch *batch, gpointer data, GError **error);
gboolean rank_merger_finish(RankMerger *merger, guint64 lists, GError **error);
