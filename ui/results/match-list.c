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
                      .most_rows = most_rows,
                      .probe_count = results_spec_count_lists(spec)};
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
  g_free(list->probe_group_sizes);
  g_clear_pointer(&list->pairs, pair_reader_unref);
  g_clear_pointer(&list->truth, truth_unref);
}

void match_list_unref(MatchList *list) {
  g_atomic_rc_box_release_full(list, match_list_clear);
}

gboolean match_list_was_probe(const MatchList *list, guint64 probe) {
  if (list->spec.probe_groups)
    return !list->probe_group_sizes || list->probe_group_sizes[probe] > 0;
  return subset_has(list->probe_subset, probe);
}

static void set_probe_subset(MatchList *list, RiffleSubset *subset) {
  const RiffleGroups *groups = list->spec.probe_groups;
  list->probe_subset = riffle_subset_ref(subset);
  if (!groups) {
    list->probe_count = subset_count(subset, 0, list->probe_count);
    return;
  }
  list->probe_group_sizes = groups_dup_sizes(groups, subset, groups->rows, NULL);
  for (guint64 group = 0; group < groups->count; group++)
    list->probe_count -= !match_list_was_probe(list, group);
}

void match_list_set_query(MatchList *list, const QueryOptions *query) {
  list->group_score = query_options_get_group_score(query);
  list->rotations = query->rotations;
  list->has_ratio = query->has_ratio;
  list->mutual = query->mutual;
  list->lists_pairs_once =
      query->self && list->spec.k == 0 && !query->has_ratio && !query->mutual && match_list_has_pair_scores(list);
  if (query->self && query->subset)
    set_probe_subset(list, query->subset);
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
  /* A table would show only the first line of a label, and a caption would stretch the window to fit them all. */
  g_strdelimit(label->str, "\t\r\n", ' ');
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
