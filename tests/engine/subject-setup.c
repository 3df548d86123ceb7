#include "engine/subject-setup.h"

typedef struct {
  RiffleMatcher *matcher;
  guint rank, size;
  GAsyncQueue **mail; /* of GBytes: what each rank has sent */
  RiffleGallery *gallery, *probes;
  const RiffleOptions *options;
  GArray *findings;
  guint64 next_list;
} Rank;

Matchers matchers_make(void) {
  Matchers matchers = {.ranks = 1};
  for (gsize i = 0; i < MAX_TEST_RANKS; i++)
    matchers.matchers[i] = riffle_matcher_new();
  return matchers;
}

void matchers_clear(Matchers *matchers) {
  for (gsize i = 0; i < MAX_TEST_RANKS; i++)
    riffle_matcher_free(matchers->matchers[i]);
}

static RiffleGallery *new_rows(const Side *side) {
  if (!side->codes)
    return NULL;
  return side->masks ? riffle_gallery_new_masked(side->codes->gallery, side->masks->gallery, NULL)
                     : riffle_gallery_ref(side->codes->gallery);
}

static RiffleGroups *new_groups(const Side *side) {
  return side->codes && side->labels ? riffle_groups_new(side->codes->count, side->labels, NULL) : NULL;
}

static RiffleOptions *new_options(const Subject *subject, const char *words) {
  g_autoptr(GString) all = g_string_new(words);
  g_string_append_printf(all, " metric=%s", subject->metric);
  if (!subject->probes.codes)
    g_string_append(all, " self=true");
  if (subject->group_score)
    g_string_append_printf(all, " group-score=%s", subject->group_score);
  if (subject->k)
    g_string_append_printf(all, " k=%" G_GUINT64_FORMAT, subject->k);
  if (subject->threshold >= 0)
    g_string_append_printf(all, " threshold=%.17g", subject->threshold);
  if (subject->ratio > 0)
    g_string_append_printf(all, " ratio=%.17g", subject->ratio);
  if (subject->mutual || subject->clusters)
    g_string_append(all, subject->mutual ? " mutual=true" : " clusters=true");
  if (subject->shifts)
    g_string_append_printf(all, " shifts=%u shift-bits=%u row-bits=%u", subject->shifts, subject->shift_bits,
                           subject->row_bits);
  g_test_message("%s", all->str);
  RiffleOptions *options = search_setup_options(all->str);

  gint64 records = (gint64)subject->records.codes->count;
  g_autoptr(RiffleSubset) subset = subject->allowed ? riffle_subset_new((guint64)records, TRUE, NULL) : NULL;
  for (gint64 record = 0; record < records && subset; record++)
    g_assert_true(riffle_subset_set(subset, 1, &record, subject->allowed[record], NULL));
  g_autoptr(RiffleGroups) record_groups = new_groups(&subject->records), probe_groups = new_groups(&subject->probes);
  riffle_options_set_subset(options, subset);
  riffle_options_set_groups(options, record_groups, probe_groups);
  return options;
}

static void send_mail(const void *message, gsize length, gpointer data) {
  const Rank *rank = data;
  g_async_queue_push(rank->mail[rank->rank], g_bytes_new(message, length));
}

static GBytes *receive_mail(guint sender, gpointer data, GError **error) {
  return g_async_queue_pop(((const Rank *)data)->mail[sender]);
}

static gboolean gather(const RiffleBatch *batch, gpointer data, GError **error) {
  Rank *rank = data;
  g_assert_cmpuint(rank->rank, ==, 0);
  g_assert_cmpuint(rank->next_list - batch->first_probe, <=, 1);
  rank->next_list = batch->first_probe + batch->probe_count;
  for (gsize i = 0; i < batch->probe_count; i++) {
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++) {
      Finding finding = {.list = batch->first_probe + i,
                         .record = batch->records[at],
                         .shift = batch->shifts ? batch->shifts[at] : 0,
                         .score = batch->scores[at],
                         .reverse_score = batch->reverse_scores ? batch->reverse_scores[at] : 0};
      g_array_append_val(rank->findings, finding);
    }
  }
  return TRUE;
}

static void run_rank(Rank *rank) {
  g_autoptr(GError) error = NULL;
  guint size = rank->size > 1 ? rank->size : 0;
  g_assert_true(riffle_matcher_set_share(rank->matcher, rank->rank, size, 0, MIN(size, 1), NULL));
  riffle_matcher_set_exchange(rank->matcher, size ? send_mail : NULL, size ? receive_mail : NULL, rank);
  if (riffle_matcher_place(rank->matcher, rank->gallery, rank->options, NULL, &error))
    riffle_matcher_query(rank->matcher, rank->probes, NULL, gather, rank, NULL, &error);
  g_assert_no_error(error);
}

/* No rank waits for rank 0, so they can run one after another. */
GArray *subject_search(Matchers *matchers, const Subject *subject, const char *words) {
  g_autoptr(RiffleOptions) options = new_options(subject, words);
  g_autoptr(RiffleGallery) gallery = new_rows(&subject->records), probes = new_rows(&subject->probes);
  GArray *findings = g_array_new(FALSE, FALSE, sizeof(Finding));
  GAsyncQueue *mail[MAX_TEST_RANKS] = {NULL};
  for (guint i = matchers->ranks; i-- > 0;) {
    mail[i] = g_async_queue_new();
    run_rank(&(Rank){matchers->matchers[i], i, matchers->ranks, mail, gallery, probes, options, findings});
  }
  for (guint i = 0; i < matchers->ranks; i++) {
    g_assert_cmpint(g_async_queue_length(mail[i]), ==, 0);
    g_async_queue_unref(mail[i]);
  }
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matchers->matchers[0])->matches, ==, findings->len);
  return findings;
}

void assert_findings(const GArray *findings, const GArray *expected) {
  for (guint i = 0; i < MIN(findings->len, expected->len); i++) {
    const Finding *found = &g_array_index(findings, Finding, i), *wanted = &g_array_index(expected, Finding, i);
    g_assert_cmpuint(found->list, ==, wanted->list);
    g_assert_cmpfloat(found->score, ==, wanted->score);
    g_assert_cmpint(found->record, ==, wanted->record);
    g_assert_cmpint(found->shift, ==, wanted->shift);
    g_assert_cmpfloat(found->reverse_score, ==, wanted->reverse_score);
  }
  g_assert_cmpuint(findings->len, ==, expected->len);
}

RifflePassStats subject_check(Matchers *matchers, const Subject *subject, const char *words) {
  g_autoptr(GArray) findings = subject_search(matchers, subject, words);
  g_autoptr(GArray) expected = subject_dup_findings(subject);
  assert_findings(findings, expected);
  return *riffle_matcher_get_pass_stats(matchers->matchers[0]);
}
