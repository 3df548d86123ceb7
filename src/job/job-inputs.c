#include "job/job-inputs.h"

#include "api/values.h"
#include "support/error.h"

static gboolean check_outputs(const RiffleOptions *options, GError **error) {
  const QueryOptions *query = &options->query;
  if (options->scores && query->clusters)
    return fail(error, RIFFLE_ERROR_USAGE, "--clusters gives no scores; drop --scores");
  if (options->truth && (query->clusters || query_options_has_groups(query)))
    return fail(error, RIFFLE_ERROR_USAGE, "--truth lists records, but %s; drop one of them",
                query->clusters ? "--clusters gives clusters" : "with groups the results are groups");
  return TRUE;
}

gboolean inputs_check(const JobSpec *spec, GError **error) {
  const RiffleOptions *options = spec->options;
  if (!spec->galleries || !spec->galleries[0])
    return fail(error, RIFFLE_ERROR_USAGE, "name a gallery and its probes: riffle match GALLERY PROBES");
  if (options->query.self && spec->probes)
    return fail(error, RIFFLE_ERROR_USAGE, "--self makes the gallery its own probes; drop it, or the probes");
  if (options->query.self && options->probe_ids)
    return fail(error, RIFFLE_ERROR_USAGE, "under --self, --record-ids labels the probes too; drop --probe-ids");
  if (options->query.self && options->probe_masks)
    return fail(error, RIFFLE_ERROR_USAGE, "under --self, --record-masks masks the probes too; drop --probe-masks");
  if (!options->query.self && !spec->probes)
    return fail(error, RIFFLE_ERROR_USAGE, "name the probes too, or use --self to find duplicates in the gallery");
  if (!options->update_rows != !options->update_records)
    return fail(error, RIFFLE_ERROR_USAGE, "--update-rows and --update-records go together; give both");
  return query_options_check_meaning(&options->query, error) && check_outputs(options, error);
}

static const char *path_of_groups(const char *source) {
  return source && groups_source_is_path(source) ? source : NULL;
}

GStrv inputs_dup_paths(const JobSpec *spec) {
  const RiffleOptions *options = spec->options;
  const char *others[] = {options->record_ids,
                          options->probe_ids,
                          options->record_masks,
                          options->probe_masks,
                          options->update_rows,
                          options->update_records,
                          options->truth,
                          options->query.only,
                          options->query.except,
                          path_of_groups(options->query.record_group_source),
                          path_of_groups(options->query.probe_group_source)};
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  if (spec->galleries)
    g_strv_builder_addv(paths, (const char **)spec->galleries);
  if (spec->probes)
    g_strv_builder_addv(paths, (const char **)spec->probes);
  for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
    if (others[i])
      g_strv_builder_add(paths, others[i]);
  }
  return g_strv_builder_end(paths);
}

static void note_warnings(Inputs *inputs, const RiffleGallery *gallery) {
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    g_ptr_array_add(inputs->warnings, g_strdup(*warning));
}

static RiffleGallery *open_partner(Inputs *inputs, const char *const *paths, ReadOptions reading,
                                   GCancellable *cancellable, GError **error) {
  reading.content = gallery_get_shape(inputs->gallery).type == ELEMENT_BITS ? CONTENT_BITS : CONTENT_VECTORS;
  reading.partner = inputs->gallery;
  RiffleGallery *rows = gallery_open(paths, &reading, cancellable, error);
  if (rows)
    note_warnings(inputs, rows);
  return rows;
}

static RiffleGallery *pair_with_gallery(Inputs *inputs, RiffleGallery *rows, GError **error) {
  char *warning = NULL;
  RiffleGallery *paired = gallery_new_paired(rows, inputs->gallery, &warning, error);
  if (warning)
    g_ptr_array_add(inputs->warnings, warning);
  return paired;
}

RiffleGallery *inputs_open_beside(Inputs *inputs, const char *path, ReadOptions reading, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(RiffleGallery) rows = open_partner(inputs, (const char *[]){path, NULL}, reading, cancellable, error);
  if (rows && gallery_get_shape(inputs->gallery).is_masked && !gallery_get_shape(rows).is_masked &&
      riffle_gallery_get_records(rows) > 0) {
    error_set(error, RIFFLE_ERROR_USAGE,
              "%s has no masks, but the gallery has; --update-records needs a format that holds masks, as open-iris "
              "templates do",
              gallery_get_name(rows));
    return NULL;
  }
  g_autoptr(RiffleGallery) paired = rows ? pair_with_gallery(inputs, rows, error) : NULL;
  return paired ? gallery_new_converted(paired, gallery_get_shape(inputs->gallery).type, error) : NULL;
}

/* Each side's width may settle how the other is read, so neither is final until both are open. */
static gboolean open_probes(Inputs *inputs, const JobSpec *spec, GCancellable *cancellable, GError **error) {
  g_autoptr(RiffleGallery) probes = NULL;
  if (spec->probes) {
    probes =
        open_partner(inputs, (const char *const *)spec->probes, options_for_probes(spec->options), cancellable, error);
    if (!probes)
      return FALSE;
  }
  RiffleGallery *settled = gallery_new_settled(inputs->gallery, probes, error);
  if (!settled)
    return FALSE;
  riffle_gallery_unref(inputs->gallery);
  inputs->gallery = settled;
  if (!gallery_check(settled, error) || (!probes && !gallery_check_self(settled, error)))
    return FALSE;
  inputs->probes = probes ? pair_with_gallery(inputs, probes, error) : riffle_gallery_ref(settled);
  return inputs->probes != NULL;
}

gboolean inputs_open(Inputs *inputs, const JobSpec *spec, RiffleGallery *gallery, GCancellable *cancellable,
                     GError **error) {
  const RiffleOptions *options = spec->options;
  ReadOptions reading = options_for_gallery(options);
  inputs->warnings = g_ptr_array_new_with_free_func(g_free);
  inputs->gallery = gallery ? riffle_gallery_ref(gallery)
                            : gallery_open((const char *const *)spec->galleries, &reading, cancellable, error);
  const Metric *metric = inputs->gallery ? query_options_get_metric(&options->query, inputs->gallery, error) : NULL;
  if (!metric)
    return FALSE;
  note_warnings(inputs, inputs->gallery);
  if (!open_probes(inputs, spec, cancellable, error))
    return FALSE;
  inputs->scoring = scoring_of(metric, gallery_get_shape(inputs->gallery), gallery_get_shape(inputs->probes).type);
  return TRUE;
}

gboolean inputs_load_query(Inputs *inputs, const RiffleOptions *options, GCancellable *cancellable, GError **error) {
  QueryTarget target = {
      .gallery = inputs->gallery, .probes = options->query.self ? NULL : inputs->probes, .cancellable = cancellable};
  inputs->query = query_options_copy(&options->query);
  if (!query_options_load(&inputs->query, &target, error))
    return FALSE;
  if (options->truth && inputs->query.rotations.shifts > 0)
    return fail(error, RIFFLE_ERROR_USAGE, "--truth cannot tell ties under rotations; drop it, or give --shifts 0");
  return TRUE;
}

ResultsSpec inputs_describe_results(const Inputs *inputs) {
  const QueryOptions *query = &inputs->query;
  GroupScore score = query_options_get_group_score(query);
  ResultsSpec spec = {.gallery = inputs->gallery,
                      .probes = inputs->probes,
                      .k = query_options_get_k(query),
                      .score_type = inputs->scoring.code->score_type,
                      .record_groups = query->record_groups,
                      .probe_groups = query->self ? query->record_groups : query->probe_groups,
                      .has_shifts = query_options_gives_shifts(query),
                      .has_reverse_scores = score == GROUP_SCORE_COVERAGE};
  if (query->clusters || query_options_has_groups(query))
    spec.kind = query->clusters ? RESULTS_CLUSTERS : RESULTS_GROUPS;
  if (query->clusters || score != GROUP_SCORE_BEST)
    spec.score_type = score == GROUP_SCORE_COVERAGE ? SCORES_FLOAT64 : SCORES_WHOLE;
  return spec;
}

PairReader *inputs_new_pair_reader(Inputs *inputs) {
  return pair_reader_new(inputs->gallery, inputs->probes, &inputs->scoring, g_steal_pointer(&inputs->updates));
}

void inputs_clear(Inputs *inputs) {
  query_options_clear(&inputs->query);
  g_clear_pointer(&inputs->updates, new_ids_free);
  g_clear_pointer(&inputs->gallery, riffle_gallery_unref);
  g_clear_pointer(&inputs->probes, riffle_gallery_unref);
  g_clear_pointer(&inputs->warnings, g_ptr_array_unref);
}
