#include "engine/query-options.h"

#include "engine/select/forest.h"
#include "support/error.h"
#include "support/units.h"

#define DEFAULT_K 10

static const Answer group_scores[] = {
    {{"best", "The score of its best pair"}, GROUP_SCORE_BEST},
    {{"votes", "How many of the probe group's rows have their best match in it"}, GROUP_SCORE_VOTES},
    {{"coverage", "The share of the probe group's rows that have a match in it"}, GROUP_SCORE_COVERAGE},
};

const Choices group_score_choices = CHOICES("group score", group_scores);

QueryOptions query_options_copy(const QueryOptions *query) {
  if (query->subset)
    riffle_subset_ref(query->subset);
  if (query->record_groups)
    riffle_groups_ref(query->record_groups);
  if (query->probe_groups)
    riffle_groups_ref(query->probe_groups);
  return *query;
}

void query_options_clear(QueryOptions *query) {
  g_clear_pointer(&query->subset, riffle_subset_unref);
  g_clear_pointer(&query->record_groups, riffle_groups_unref);
  g_clear_pointer(&query->probe_groups, riffle_groups_unref);
}

gboolean query_options_has_groups(const QueryOptions *query) {
  return query->record_groups || query->probe_groups || query->record_group_source || query->probe_group_source;
}

guint64 query_options_get_k(const QueryOptions *query) {
  gboolean picks = (query->has_ratio || query->mutual) && !query_options_has_groups(query);
  if (query->k == 0 && (picks || query->clusters))
    return 1;
  return query->k > 0 || query->has_threshold ? query->k : DEFAULT_K;
}

GroupScore query_options_get_group_score(const QueryOptions *query) {
  return query->group_score ? (GroupScore)query->group_score->value : GROUP_SCORE_BEST;
}

const RiffleGroups *query_options_get_probe_groups(const QueryOptions *query) {
  return query->self ? query->record_groups : query->probe_groups;
}

gboolean query_options_gives_shifts(const QueryOptions *query) {
  return query->has_shifts && !query_options_has_groups(query) && !query->clusters;
}

const Metric *query_options_get_metric(const QueryOptions *query, const RiffleGallery *gallery, GError **error) {
  const char *implied = gallery_get_default_metric(gallery);
  if (!query->metric && !implied) {
    g_autofree char *for_bits = metrics_dup_names(TRUE), *for_vectors = metrics_dup_names(FALSE);
    error_set(error, RIFFLE_ERROR_USAGE,
              "%s holds integers, which may be packed bits or vectors; give --metric %s for bits, or %s for vectors",
              gallery_get_name(gallery), for_bits, for_vectors);
    return NULL;
  }
  const Metric *metric = query->metric ? query->metric : choices_find(&metric_choices, implied, error);
  if (!metric || !metric_check_shape(metric, gallery_get_shape(gallery), gallery_get_name(gallery), error))
    return NULL;
  return metric;
}

static gboolean check_clusters(const QueryOptions *query, GError **error) {
  if (!query->self || !query->has_threshold)
    return fail(error, RIFFLE_ERROR_USAGE,
                "--clusters joins the gallery's own duplicates, so it needs --self and --threshold");
  const struct {
    gboolean is_given;
    const char *name;
  } others[] = {{query->k > 0, "-k"},
                {query->has_ratio, "--ratio"},
                {query->mutual, "--mutual"},
                {query_options_has_groups(query), "--record-groups"}};
  for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
    if (others[i].is_given)
      return fail(error, RIFFLE_ERROR_USAGE, "--clusters joins every pair within --threshold; drop %s", others[i].name);
  }
  return TRUE;
}

static gboolean check_groups(const QueryOptions *query, GError **error) {
  GroupScore score = query_options_get_group_score(query);
  if (query->self && (query->probe_groups || query->probe_group_source))
    return fail(error, RIFFLE_ERROR_USAGE, "under --self, --record-groups groups the probes too; drop --probe-groups");
  if (score != GROUP_SCORE_BEST && !query_options_has_groups(query))
    return fail(error, RIFFLE_ERROR_USAGE, "--group-score %s needs groups; give --record-groups or --probe-groups",
                query->group_score->choice.name);
  if (score == GROUP_SCORE_COVERAGE && !query->has_threshold)
    return fail(error, RIFFLE_ERROR_USAGE, "--group-score coverage needs --threshold, which says what a match is");
  if (score == GROUP_SCORE_COVERAGE && (query->has_ratio || query->mutual))
    return fail(error, RIFFLE_ERROR_USAGE,
                "--group-score coverage counts every match, but --%s keeps only the best; use --group-score votes",
                query->has_ratio ? "ratio" : "mutual");
  return TRUE;
}

gboolean query_options_check_meaning(const QueryOptions *query, GError **error) {
  if (query->has_ratio && !(query->ratio > 0 && query->ratio <= 1))
    return fail(error, RIFFLE_ERROR_USAGE, "--ratio must be above 0 and at most 1, such as 0.75");
  return check_groups(query, error) && (!query->clusters || check_clusters(query, error));
}

static gboolean check_metric(const QueryOptions *query, const RiffleGallery *gallery, GError **error) {
  const Metric *metric = query_options_get_metric(query, gallery, error);
  if (!metric)
    return FALSE;
  if (query->has_ratio && metric->direction < 0)
    return fail(error, RIFFLE_ERROR_USAGE, "--ratio compares distances, but --metric %s gives similarities; use %s",
                metric->choice.name, metric->compares_bits ? "hamming" : "l2");
  return !query->has_threshold || metric_check_threshold(metric, query->threshold, error);
}

static gboolean load_rotations(QueryOptions *query, const RiffleGallery *gallery, GError **error) {
  Rotations *asked = &query->rotations, implied = gallery_get_default_rotations(gallery);
  Shape shape = gallery_get_shape(gallery);
  if (!query->has_shifts && implied.shifts == 0) {
    if (asked->shift_bits || asked->row_bits)
      return fail(error, RIFFLE_ERROR_USAGE, "--%s says how to rotate the probes, so it needs --shifts",
                  asked->shift_bits ? "shift-bits" : "row-bits");
    return TRUE;
  }
  if (shape.type != ELEMENT_BITS)
    return fail(error, RIFFLE_ERROR_USAGE, "--shifts rotates bits, but %s holds vectors", gallery_get_name(gallery));
  asked->shifts = query->has_shifts ? asked->shifts : implied.shifts;
  query->has_shifts = TRUE;
  if (!asked->shift_bits)
    asked->shift_bits = MAX(implied.shift_bits, 1);
  if (!asked->row_bits)
    asked->row_bits = implied.row_bits ? implied.row_bits : shape.dimension;
  if (shape.dimension % asked->row_bits != 0)
    return fail(error, RIFFLE_ERROR_USAGE, "--row-bits %s does not divide the %s bits of a record",
                count_text(asked->row_bits).text, count_text(shape.dimension).text);
  if (asked->shifts > 0 && asked->shift_bits >= asked->row_bits)
    return fail(error, RIFFLE_ERROR_USAGE, "--shift-bits %s must be less than the %s bits of a row",
                count_text(asked->shift_bits).text, count_text(asked->row_bits).text);
  return TRUE;
}

/* The caller's own subset is left as it is. */
static gboolean narrow_by_file(QueryOptions *query, const char *path, gboolean keeps_listed, const QueryTarget *target,
                               GError **error) {
  if (!path)
    return TRUE;
  guint64 records = riffle_gallery_get_records(target->gallery);
  g_autoptr(RiffleSubset) listed = subset_open(path, target->gallery, target->cancellable, error);
  RiffleSubset *narrowed = listed ? subset_copy(query->subset, records, error) : NULL;
  if (!narrowed)
    return FALSE;
  subset_narrow(narrowed, listed, keeps_listed);
  riffle_subset_unref(query->subset);
  query->subset = narrowed;
  return TRUE;
}

static gboolean load_subset(QueryOptions *query, const QueryTarget *target, GError **error) {
  guint64 records = riffle_gallery_get_records(target->gallery);
  if (query->subset && query->subset->records != records)
    return fail(error, RIFFLE_ERROR_USAGE, "the subset is of %s records, but %s has %s",
                count_text(query->subset->records).text, gallery_get_name(target->gallery), count_text(records).text);
  return narrow_by_file(query, g_steal_pointer(&query->only), TRUE, target, error) &&
         narrow_by_file(query, g_steal_pointer(&query->except), FALSE, target, error);
}

static gboolean load_groups(RiffleGroups **groups, const char *source, const RiffleGallery *rows,
                            const QueryTarget *target, GError **error) {
  if (!*groups && source) {
    *groups = groups_open(source, rows, target->cancellable, error);
    return *groups != NULL;
  }
  if (*groups && (*groups)->rows != riffle_gallery_get_records(rows))
    return fail(error, RIFFLE_ERROR_USAGE, "the groups have %s labels, but %s has %s rows",
                count_text((*groups)->rows).text, gallery_get_name(rows),
                count_text(riffle_gallery_get_records(rows)).text);
  return TRUE;
}

gboolean query_options_load(QueryOptions *query, const QueryTarget *target, GError **error) {
  const RiffleGallery *gallery = target->gallery;
  if (!query_options_check_meaning(query, error) || !check_metric(query, gallery, error))
    return FALSE;
  if (query->clusters && riffle_gallery_get_records(gallery) > MAX_FOREST_RECORDS)
    return fail(error, RIFFLE_ERROR_USAGE, "--clusters takes at most %s records", count_text(MAX_FOREST_RECORDS).text);
  if (!load_rotations(query, gallery, error) || !load_subset(query, target, error))
    return FALSE;
  if (!load_groups(&query->record_groups, g_steal_pointer(&query->record_group_source), gallery, target, error))
    return FALSE;
  if (target->probes)
    return load_groups(&query->probe_groups, g_steal_pointer(&query->probe_group_source), target->probes, target,
                       error);
  query->probe_group_source = g_intern_string(query->probe_group_source);
  return TRUE;
}
