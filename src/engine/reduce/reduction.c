#include "engine/reduce/reduction.h"

#include "engine/reduce/tally.h"
#include "support/error.h"

Query reduction_get_base_query(const Reduction *reduction) {
  const QueryOptions *options = reduction->options;
  return (Query){.threshold = options->has_threshold ? scoring_threshold_key(&reduction->scoring, options->threshold)
                                                     : KEY_ANYTHING,
                 .self = options->self,
                 .own_groups = options->self ? options->record_groups : NULL,
                 .subset = options->subset,
                 .probe_subset = options->self ? options->subset : NULL,
                 .rotator = reduction->rotator};
}

gboolean reduction_search(const Reduction *reduction, Scoring scoring, Search *search, GError **error) {
  scoring.has_subset = search->query.subset != NULL;
  ProgramRequest request = {.kernel = reduction->options->kernel,
                            .scoring = scoring,
                            .records = search->other_records ? search->other_record_count : reduction->records,
                            .probes = search->probe_rows * rotator_count(search->query.rotator),
                            .on_warning = reduction->on_warning,
                            .warning_data = reduction->warning_data};
  return device_set_choose_programs(search->device_set, &request, error) && search_run(search, error);
}

gboolean reduction_find_pairs(Reduction *reduction, const Query *query, Recipient *recipient, GError **error) {
  Search search = reduction->search;
  search.query = *query;
  search.recipient = *recipient;
  search.recipient.takes_a_share = reduction->exchange.size > 0;
  g_autoptr(RankMerger) merger = NULL;
  if (reduction->exchange.send) {
    merger = rank_merger_new(&reduction->exchange, reduction->scoring.metric->direction, query, recipient);
    search.recipient.func = rank_merger_results;
    search.recipient.data = merger;
  }
  gboolean searched = reduction_search(reduction, reduction->scoring, &search, error);
  reduction->search.unscorable_probes = search.unscorable_probes;
  if (merger)
    return searched && rank_merger_finish(merger, search_count_lists(&search), error);
  recipient->matches = search.recipient.matches;
  return searched;
}

/* Only a fold's best pair counts, so each rank's best k groups hold the best k of all. */
static gboolean find_best(Reduction *reduction, Recipient *recipient, GError **error) {
  Query query = reduction_get_base_query(reduction);
  query.k = query_options_get_k(reduction->options);
  query.record_groups = reduction->options->record_groups;
  query.probe_groups = query_options_get_probe_groups(reduction->options);
  return reduction_find_pairs(reduction, &query, recipient, error);
}

static gboolean find_tallied_pairs(Reduction *reduction, Recipient *recipient, GError **error) {
  if (query_options_get_group_score(reduction->options) != GROUP_SCORE_COVERAGE)
    return picks_find(reduction, recipient, error);
  Query query = reduction_get_base_query(reduction);
  query.both_ways = TRUE;
  return reduction_find_pairs(reduction, &query, recipient, error);
}

static gboolean find_tallies(Reduction *reduction, Recipient *recipient, GError **error) {
  g_autoptr(Tally) tally = tally_new(reduction, recipient, error);
  Recipient pairs = {.func = tally_add_pairs, .data = tally, .cancellable = recipient->cancellable};
  if (!tally || !find_tallied_pairs(reduction, &pairs, error))
    return FALSE;
  return reduction->exchange.rank > 0 || tally_finish(tally, error);
}

typedef struct {
  const Recipient *recipient;
  guint32 rotations;
} ShiftSplitter;

/* A match has carried its rotation within its record's number, where it broke ties as it should. */
static gboolean split_shifts(const RiffleBatch *batch, gpointer data, GError **error) {
  const ShiftSplitter *splitter = data;
  guint64 count = batch->offsets[batch->probe_count];
  g_autofree gint64 *records = g_new(gint64, count + 1);
  g_autofree gint32 *shifts = g_new(gint32, count + 1);
  for (guint64 i = 0; i < count; i++) {
    records[i] = batch->records[i] / splitter->rotations;
    shifts[i] = rotation_get_steps((guint32)(batch->records[i] % splitter->rotations));
  }
  RiffleBatch split = *batch;
  split.records = records;
  split.shifts = shifts;
  return splitter->recipient->func(&split, splitter->recipient->data, error);
}

gboolean reduction_run(Reduction *reduction, GError **error) {
  const QueryOptions *options = reduction->options;
  gboolean picks = options->has_ratio || options->mutual, has_groups = query_options_has_groups(options);
  gboolean tallies = has_groups && (picks || query_options_get_group_score(options) != GROUP_SCORE_BEST);
  if ((picks || tallies || options->clusters) && reduction->exchange.size > 1 && !reduction->exchange.send)
    return fail(error, RIFFLE_ERROR_USAGE,
                "a share of a gallery cannot settle ratio, mutual, clusters, votes or coverage alone; call "
                "riffle_matcher_set_exchange");
  Recipient *caller = &reduction->search.recipient, recipient = *caller;
  ShiftSplitter splitter = {.recipient = caller, .rotations = rotator_count(reduction->rotator)};
  if (caller->func && query_options_gives_shifts(options)) {
    recipient.func = split_shifts;
    recipient.data = &splitter;
  }
  gboolean found = FALSE;
  if (options->clusters)
    found = clusters_find(reduction, &recipient, error);
  else if (tallies)
    found = find_tallies(reduction, &recipient, error);
  else if (picks)
    found = picks_find(reduction, &recipient, error);
  else
    found = find_best(reduction, &recipient, error);
  caller->matches = recipient.matches;
  return found;
}
