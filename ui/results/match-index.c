#include "results/match-index.h"

#include "results/background-free.h"
#include "results/key-sort.h"

#include <math.h>

static void list_probes(MatchIndex *index) {
  const MatchList *list = index->list;
  guint matches = list->rows->len, next = 0;
  gboolean is_cut = list->total > matches && matches > 0;
  guint64 end = is_cut ? match_list_get(list, matches - 1)->probe + 1 : results_spec_count_lists(&list->spec);
  for (guint64 probe = 0; probe < end; probe++) {
    if (!match_list_was_probe(list, probe))
      continue;
    index->probe_count++;
    ProbeRow row = {.probe = probe, .first = next};
    while (next < matches && match_list_get(list, next)->probe == probe)
      next++;
    row.count = next - row.first;
    if (row.count > 0 || index->probes->len < MAX_PROBE_ROWS)
      g_array_append_val(index->probes, row);
  }
}

/* Turns a list of records with their clusters into one of clusters with their members. */
static MatchList *dup_by_cluster(const MatchList *list, GCancellable *cancellable) {
  g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(KeyedRow), list->rows->len);
  for (guint i = 0; i < list->rows->len; i++)
    g_array_append_vals(order, &(KeyedRow){.key = (double)match_list_get(list, i)->record, .row = i}, 1);
  keyed_rows_sort(order, cancellable);
  MatchList *members = match_list_new(&list->spec, list->most_rows);
  match_list_set_inputs(members, list->pairs, NULL);
  members->rotations = list->rotations;
  for (guint i = 0; i < order->len; i++) {
    const MatchRow *row = match_list_get(list, g_array_index(order, KeyedRow, i).row);
    g_array_append_vals(members->rows, &(MatchRow){(guint64)row->record, (gint64)row->probe, row->score}, 1);
  }
  return members;
}

static void list_clusters(MatchIndex *index) {
  const MatchList *list = index->list;
  for (guint next = 0; next < list->rows->len; index->probe_count++) {
    ProbeRow row = {.probe = match_list_get(list, next)->probe, .first = next};
    while (next < list->rows->len && match_list_get(list, next)->probe == row.probe)
      next++;
    row.count = next - row.first;
    g_array_append_val(index->probes, row);
  }
}

static KeySet key_set_of(GArray *rows, GCancellable *cancellable) {
  keyed_rows_sort(rows, cancellable);
  KeySet set = {.keys = g_new(double, rows->len), .count = rows->len};
  for (guint i = 0; i < set.count; i++)
    set.keys[i] = g_array_index(rows, KeyedRow, i).key;
  return set;
}

static void distribute(MatchIndex *index, MatchScope scope, GCancellable *cancellable) {
  g_autoptr(GArray) right = g_array_new(FALSE, FALSE, sizeof(KeyedRow));
  g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(KeyedRow));
  const MatchList *list = index->list;
  Distribution *distribution = &index->distributions[scope];
  guint64 most = scope == SCOPE_BEST ? 1 : list->spec.k;
  for (guint row = 0; row < index->probes->len && !g_cancellable_is_cancelled(cancellable); row++) {
    const ProbeRow *probe = match_index_get_probe(index, row);
    guint answers = 0, count = scope == SCOPE_BEST ? MIN(probe->count, 1) : probe->count;
    if (list->truth)
      truth_get_answers(list->truth, probe->probe, &answers);
    distribution->known += most > 0 ? MIN(answers, most) : answers;
    for (guint match = probe->first; match < probe->first + count; match++) {
      KeyedRow keyed = {.key = match_index_turn(index, match_list_get(list, match)->score)};
      g_array_append_val(match_index_judge(index, match) == MATCH_WRONG ? others : right, keyed);
    }
  }
  distribution->right = key_set_of(right, cancellable);
  distribution->others = key_set_of(others, cancellable);
}

MatchIndex *match_index_new(MatchList *list, GCancellable *cancellable) {
  g_autoptr(MatchIndex) index = g_atomic_rc_box_new0(MatchIndex);
  gboolean has_clusters = list->spec.kind == RESULTS_CLUSTERS;
  index->list = has_clusters ? dup_by_cluster(list, cancellable) : match_list_ref(list);
  index->scoring = &list->pairs->scoring;
  index->probes = g_array_new(FALSE, FALSE, sizeof(ProbeRow));
  if (has_clusters)
    list_clusters(index);
  else
    list_probes(index);
  for (MatchScope scope = 0; scope < SCOPE_COUNT && match_list_has_pair_scores(list); scope++)
    distribute(index, scope, cancellable);
  return g_cancellable_is_cancelled(cancellable) ? NULL : g_steal_pointer(&index);
}

MatchIndex *match_index_ref(MatchIndex *index) {
  return g_atomic_rc_box_acquire(index);
}

static void match_index_clear(gpointer data) {
  MatchIndex *index = data;
  match_list_unref(index->list);
  free_in_background(g_array_free(index->probes, FALSE));
  for (MatchScope scope = 0; scope < SCOPE_COUNT; scope++) {
    free_in_background(index->distributions[scope].right.keys);
    free_in_background(index->distributions[scope].others.keys);
  }
}

void match_index_unref(MatchIndex *index) {
  g_atomic_rc_box_release_full(index, match_index_clear);
}

double match_index_get_limit(const MatchIndex *index, double threshold) {
  const Scoring *scoring = index->scoring;
  /* A search in float32 rounds its threshold to that precision. */
  if (scoring->code->score_type == SCORES_FLOAT32 && !scoring->metric->compares_bits)
    threshold = scoring_score(scoring, scoring_threshold_key(scoring, threshold));
  return match_index_turn(index, threshold);
}

guint match_index_count_passing(const MatchIndex *index, const ProbeRow *probe, double limit) {
  guint low = 0, high = probe->count;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (match_index_turn(index, match_list_get(index->list, probe->first + middle)->score) <= limit)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Judgement match_index_judge(const MatchIndex *index, guint match) {
  const MatchRow *row = match_list_get(index->list, match);
  return index->list->truth ? truth_judge(index->list->truth, row->probe, (guint64)row->record) : MATCH_WRONG;
}

guint key_set_count_passing(const KeySet *set, double limit) {
  guint low = 0, high = set->count;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (set->keys[middle] <= limit)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint distribution_count_passing(const Distribution *distribution, double limit) {
  return key_set_count_passing(&distribution->right, limit) + key_set_count_passing(&distribution->others, limit);
}

gboolean distribution_get_range(const Distribution *distribution, double *lowest, double *highest) {
  const KeySet *sets[] = {&distribution->right, &distribution->others};
  *lowest = INFINITY;
  *highest = -INFINITY;
  for (gsize i = 0; i < G_N_ELEMENTS(sets); i++) {
    if (sets[i]->count > 0) {
      *lowest = MIN(*lowest, sets[i]->keys[0]);
      *highest = MAX(*highest, sets[i]->keys[sets[i]->count - 1]);
    }
  }
  return *lowest <= *highest;
}

/* Only a right match lowers the errors as the limit passes it, so the best limit lies at one. */
void distribution_find_fewest_errors(const Distribution *distribution, double *lowest, double *next) {
  const KeySet *right = &distribution->right, *wrong = &distribution->others;
  guint fewest = G_MAXUINT, wrong_passing = 0;
  for (guint i = 0; i < right->count; i++) {
    while (wrong_passing < wrong->count && wrong->keys[wrong_passing] <= right->keys[i])
      wrong_passing++;
    guint errors = right->count - 1 - i + wrong_passing;
    if (errors >= fewest)
      continue;
    fewest = errors;
    *lowest = right->keys[i];
    *next = wrong_passing < wrong->count ? wrong->keys[wrong_passing] : INFINITY;
  }
}
