/* The public functions of a matcher. Each checks its arguments, and passes the call on to the engine. */
#include "engine/matcher.h"

#include "api/values.h"
#include "engine/fork-guard.h"
#include "support/error.h"

static const RiffleOptions defaults;

RiffleMatcher *riffle_matcher_new(void) {
  return matcher_new();
}

void riffle_matcher_free(RiffleMatcher *matcher) {
  /* In a forked process the driver would hang, so what the matcher holds is left for the process's end. */
  if (!matcher || !fork_guard_check(NULL))
    return;
  if (matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    matcher_free(matcher);
}

void riffle_matcher_on_warning(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer user_data) {
  g_return_if_fail(matcher != NULL);
  matcher_set_warning_func(matcher, on_warning, user_data);
}

void riffle_matcher_set_progress(RiffleMatcher *matcher, RiffleProgress *progress) {
  g_return_if_fail(matcher != NULL);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return;
  matcher_set_progress(matcher, progress);
  matcher_leave(matcher);
}

gboolean riffle_matcher_set_share(RiffleMatcher *matcher, guint rank, guint size, guint local_rank, guint local_size,
                                  GError **error) {
  if (!check_given(matcher, error))
    return FALSE;
  if (rank >= MAX(size, 1) || local_rank >= MAX(local_size, 1) || local_size > size)
    return fail(error, RIFFLE_ERROR_USAGE, "no process can be rank %u of %u, and rank %u of the %u on its machine",
                rank, size, local_rank, local_size);
  if (!matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  matcher_set_process(matcher,
                      (ProcessPlace){.rank = rank, .size = size, .local_rank = local_rank, .local_size = local_size});
  matcher_leave(matcher);
  return TRUE;
}

void riffle_matcher_set_exchange(RiffleMatcher *matcher, RiffleSendFunc send, RiffleReceiveFunc receive,
                                 gpointer user_data) {
  g_return_if_fail(matcher != NULL && !send == !receive);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return;
  matcher_set_exchange(matcher, send, receive, user_data);
  matcher_leave(matcher);
}

gboolean riffle_matcher_open_devices(RiffleMatcher *matcher, const RiffleOptions *options, GError **error) {
  if (!check_given(matcher, error) || !matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  gboolean opened = matcher_open_devices(matcher, options ? options->place.device : NULL, error);
  matcher_leave(matcher);
  return opened;
}

gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error) {
  if (!options)
    options = &defaults;
  if (!check_given(matcher, error) || !check_given(gallery, error) || !options_check_for_matcher(options, error))
    return FALSE;
  if (!matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  gboolean placed = matcher_place(matcher, gallery, &options->place, &options->query, cancellable, error);
  matcher_leave(matcher);
  return placed;
}

void riffle_matcher_unplace(RiffleMatcher *matcher) {
  g_return_if_fail(matcher != NULL);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return;
  matcher_forget_gallery(matcher);
  matcher_leave(matcher);
}

/* A search cannot move the gallery. So its options must say nothing of placement, or else what the matcher was told. */
static gboolean check_same_placement(const PlaceOptions *asked, const PlaceOptions *placed, GError **error) {
  gboolean place_fits = place_options_agree(asked, &defaults.place) || place_options_agree(asked, placed);
  gboolean readback_fits = !asked->readback || asked->readback == placed->readback;
  if (!place_fits || !readback_fits)
    return fail(error, RIFFLE_ERROR_USAGE,
                "a query cannot change how the gallery is placed; give such options to riffle_matcher_place");
  return TRUE;
}

/* Sets `query` to what a search with these options, which may be NULL, is to look for. */
static gboolean resolve_query(const RiffleMatcher *matcher, const RiffleOptions *options, QueryOptions *query,
                              GError **error) {
  if (!matcher_check_placed(matcher, error))
    return FALSE;
  const QueryOptions *placed = matcher_get_query_options(matcher);
  *query = options ? options->query : *placed;
  if (!query->metric)
    query->metric = placed->metric;
  if (!query->kernel)
    query->kernel = placed->kernel;
  if (!query->has_shifts) {
    query->has_shifts = placed->has_shifts;
    query->rotations.shifts = placed->rotations.shifts;
  }
  if (!query->rotations.shift_bits)
    query->rotations.shift_bits = placed->rotations.shift_bits;
  if (!query->rotations.row_bits)
    query->rotations.row_bits = placed->rotations.row_bits;
  if (!options)
    return TRUE;
  return options_check_for_matcher(options, error) &&
         check_same_placement(&options->place, matcher_get_place_options(matcher), error);
}

gboolean riffle_matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, const RiffleOptions *query,
                                GError **error) {
  if (!check_given(matcher, error) || !matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  QueryOptions resolved;
  gboolean prepared =
      resolve_query(matcher, query, &resolved, error) && matcher_prepare(matcher, probes, &resolved, error);
  matcher_leave(matcher);
  return prepared;
}

gboolean riffle_matcher_query(RiffleMatcher *matcher, RiffleGallery *probes, const RiffleOptions *query,
                              RiffleBatchFunc on_batch, gpointer user_data, GCancellable *cancellable, GError **error) {
  if (!check_given(matcher, error) || !matcher_enter(matcher, CALL_NESTED, error))
    return FALSE;
  QueryOptions resolved;
  Recipient recipient = {.func = on_batch, .data = user_data, .cancellable = cancellable};
  gboolean searched =
      resolve_query(matcher, query, &resolved, error) && matcher_search(matcher, probes, &resolved, recipient, error);
  matcher_leave(matcher);
  return searched;
}

typedef struct {
  RiffleResultsFunc func;
  gpointer data;
} ArrayRecipient;

static gboolean pass_on_arrays(const RiffleBatch *batch, gpointer data, GError **error) {
  const ArrayRecipient *recipient = data;
  return recipient->func(batch->first_probe, batch->probe_count, batch->offsets, batch->records, batch->scores,
                         recipient->data, error);
}

gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error) {
  if (!check_given(matcher, error))
    return FALSE;
  ArrayRecipient recipient = {.func = on_results, .data = user_data};
  return riffle_matcher_query(matcher, probes, NULL, on_results ? pass_on_arrays : NULL, &recipient, cancellable,
                              error);
}

gboolean riffle_matcher_update(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                               const void *bytes, GError **error) {
  if (count > 0 && (!check_given(offsets, error) || !check_given(lengths, error)))
    return FALSE;
  if (!check_given(matcher, error) || !matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  UpdateRanges ranges = {.count = count, .offsets = offsets, .lengths = lengths, .bytes = bytes};
  gboolean updated = matcher_check_placed(matcher, error) && matcher_update_ranges(matcher, &ranges, error);
  matcher_leave(matcher);
  return updated;
}

gboolean riffle_matcher_update_unplaced(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                                        gsize count, const guint64 *offsets, const guint64 *lengths, const void *bytes,
                                        GError **error) {
  if (count > 0 && (!check_given(offsets, error) || !check_given(lengths, error)))
    return FALSE;
  if (!check_given(matcher, error) || !check_given(gallery, error) || !matcher_enter(matcher, CALL_ALONE, error))
    return FALSE;
  UpdateRanges ranges = {.count = count, .offsets = offsets, .lengths = lengths, .bytes = bytes};
  gboolean updated =
      matcher_update_unplaced(matcher, gallery, options ? &options->place : &defaults.place, &ranges, error);
  matcher_leave(matcher);
  return updated;
}

const RifflePlacementStats *riffle_matcher_get_placement_stats(RiffleMatcher *matcher) {
  g_return_val_if_fail(matcher != NULL, NULL);
  if (!matcher_enter_or_complain(matcher, CALL_NESTED, G_STRFUNC))
    return NULL;
  const RifflePlacementStats *stats = matcher_check_placed(matcher, NULL) ? matcher_get_placement(matcher) : NULL;
  matcher_leave(matcher);
  return stats;
}

const RifflePassStats *riffle_matcher_get_pass_stats(RiffleMatcher *matcher) {
  g_return_val_if_fail(matcher != NULL, NULL);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return NULL;
  const RifflePassStats *stats = matcher_get_pass(matcher);
  matcher_leave(matcher);
  return stats;
}
