#include "results/match-list.h"

#include "job/pair-reader.h"
#include "results/background-free.h"

#define SCORE_WIDTH 152
#define FLOAT64_WIDTH 216

MatchList *match_list_new(const ResultsSpec *spec, guint most_rows) {
  MatchList *list = g_atomic_rc_box_new(MatchList);
  *list = (MatchList){.spec = results_spec_copy(spec),
                      .rows = g_array_new(FALSE, FALSE, sizeof(MatchRow)),
                      .shifts = g_array_new(FALSE, FALSE, sizeof(gint32)),
                      .reverse_scores = g_array_new(FALSE, FALSE, sizeof(double)),
                      .most_rows = most_rows};
  return list;
}

MatchList *match_list_ref(MatchList *list) {
  return g_atomic_rc_box_acquire(list);
}

static void match_list_clear(gpointer data) {
  MatchList *list = data;
  results_spec_clear(&list->spec);
  free_in_background(g_array_free(list->rows, FALSE));
  free_in_background(g_array_free(list->shifts, FALSE));
  free_in_background(g_array_free(list->reverse_scores, FALSE));
  riffle_subset_unref(list->probe_subset);
  g_clear_pointer(&list->pairs, pair_reader_unref);
  g_clear_pointer(&list->truth, truth_unref);
}

void match_list_unref(MatchList *list) {
  g_atomic_rc_box_release_full(list, match_list_clear);
}

void match_list_set_query(MatchList *list, const QueryOptions *query) {
  list->group_score = query_options_get_group_score(query);
  list->rotations = query->rotations;
  list->probe_subset = query->self && query->subset ? riffle_subset_ref(query->subset) : NULL;
}

void match_list_set_inputs(MatchList *list, PairReader *pairs, Truth *truth) {
  list->pairs = pair_reader_ref(pairs);
  list->truth = truth ? truth_ref(truth) : NULL;
}

static void append_row(MatchList *list, const RiffleBatch *batch, guint64 probe, guint64 match) {
  MatchRow row = {probe, batch->records[match], batch->scores[match]};
  g_array_append_val(list->rows, row);
  if (list->spec.has_shifts)
    g_array_append_vals(list->shifts, &batch->shifts[match], 1);
  if (list->spec.has_reverse_scores)
    g_array_append_vals(list->reverse_scores, &batch->reverse_scores[match], 1);
}

void match_list_append(MatchList *list, const RiffleBatch *batch) {
  const guint64 *offsets = batch->offsets;
  list->total += offsets[batch->probe_count] - offsets[0];
  for (gsize i = 0; i < batch->probe_count; i++) {
    guint64 probe = batch->first_probe + i;
    if (list->spec.kind == RESULTS_CLUSTERS && offsets[i] < offsets[i + 1])
      list->cluster_count += (guint64)batch->records[offsets[i]] == probe;
    for (guint64 match = offsets[i]; match < offsets[i + 1] && list->rows->len < list->most_rows; match++)
      append_row(list, batch, probe, match);
  }
}

gint32 match_list_get_shift(const MatchList *list, guint index) {
  return list->spec.has_shifts ? g_array_index(list->shifts, gint32, index) : 0;
}

double match_list_get_reverse_score(const MatchList *list, guint index) {
  return list->spec.has_reverse_scores ? g_array_index(list->reverse_scores, double, index) : 0;
}

guint match_list_get_rank(const MatchList *list, guint index) {
  guint64 probe = match_list_get(list, index)->probe;
  guint first = 0;
  for (guint last = index; first < last;) {
    guint middle = first + (last - first) / 2;
    if (match_list_get(list, middle)->probe < probe)
      first = middle + 1;
    else
      last = middle;
  }
  return index - first + 1;
}

void match_list_read_label(const MatchList *list, MatchSide side, guint64 number, GString *label) {
  const RiffleGallery *rows = side == SIDE_PROBE ? list->spec.probes : list->spec.gallery;
  const RiffleGroups *groups = side == SIDE_PROBE ? list->spec.probe_groups : list->spec.record_groups;
  if (groups)
    groups_read_label(groups, number, label);
  else if (list->spec.kind == RESULTS_GROUPS && !gallery_has_ids(rows))
    g_string_printf(label, "%" G_GUINT64_FORMAT, number);
  else
    gallery_read_id(rows, number, label);
}

char *match_list_dup_label(const MatchList *list, MatchSide side, guint64 number) {
  GString *label = g_string_new(NULL);
  match_list_read_label(list, side, number, label);
  return g_string_free(label, FALSE);
}

gboolean match_list_has_pair_scores(const MatchList *list) {
  return list->spec.kind != RESULTS_CLUSTERS && list->group_score == GROUP_SCORE_BEST;
}

char *match_list_dup_score_title(const MatchList *list) {
  if (list->spec.kind == RESULTS_CLUSTERS)
    return g_strdup("Size");
  if (list->group_score != GROUP_SCORE_BEST)
    return g_strdup(list->group_score == GROUP_SCORE_VOTES ? "Votes" : "Coverage");
  return list->pairs ? g_strdup_printf("Score (%s)", list->pairs->scoring.metric->choice.name) : g_strdup("Score");
}

/* A pair's score may be typed in as a threshold, so it keeps every digit. A share need not. */
char *match_list_dup_score_text(const MatchList *list, double score) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (list->group_score == GROUP_SCORE_COVERAGE)
    g_ascii_formatd(text, sizeof text, "%.6g", score);
  else
    score_print(text, score, list->spec.score_type);
  return g_strdup(text);
}

int match_list_get_score_width(const MatchList *list) {
  if (!match_list_has_pair_scores(list))
    return SHORT_SCORE_WIDTH;
  return list->spec.score_type == SCORES_FLOAT64 ? FLOAT64_WIDTH : SCORE_WIDTH;
}
