#include "results/match-list.h"

#include "job/pair-reader.h"
#include "results/background-free.h"

MatchList *match_list_new(RiffleGallery *gallery, RiffleGallery *probes, ScoreType score_type, guint64 k,
                          guint most_rows) {
  MatchList *list = g_atomic_rc_box_new(MatchList);
  *list = (MatchList){.gallery = riffle_gallery_ref(gallery),
                      .probes = riffle_gallery_ref(probes),
                      .score_type = score_type,
                      .k = k,
                      .rows = g_array_new(FALSE, FALSE, sizeof(MatchRow)),
                      .most_rows = most_rows};
  return list;
}

MatchList *match_list_ref(MatchList *list) {
  return g_atomic_rc_box_acquire(list);
}

static void match_list_clear(gpointer data) {
  MatchList *list = data;
  riffle_gallery_unref(list->gallery);
  riffle_gallery_unref(list->probes);
  free_in_background(g_array_free(list->rows, FALSE));
  g_clear_pointer(&list->pairs, pair_reader_unref);
  g_clear_pointer(&list->truth, truth_unref);
}

void match_list_unref(MatchList *list) {
  g_atomic_rc_box_release_full(list, match_list_clear);
}

void match_list_set_inputs(MatchList *list, PairReader *pairs, Truth *truth) {
  list->pairs = pair_reader_ref(pairs);
  list->truth = truth ? truth_ref(truth) : NULL;
}

void match_list_append(MatchList *list, guint64 first_probe, gsize probe_count, const guint64 *offsets,
                       const gint64 *records, const double *scores) {
  list->total += offsets[probe_count] - offsets[0];
  for (gsize probe = 0; probe < probe_count; probe++) {
    for (guint64 i = offsets[probe]; i < offsets[probe + 1] && list->rows->len < list->most_rows; i++) {
      MatchRow row = {first_probe + probe, records[i], scores[i]};
      g_array_append_val(list->rows, row);
    }
  }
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

char *match_list_dup_score_title(const MatchList *list) {
  return list->pairs ? g_strdup_printf("Score (%s)", list->pairs->scoring.metric->choice.name) : g_strdup("Score");
}
