#include "match/matcher.h"

#include "match/search.h"
#include "support/error.h"
#include "support/units.h"

struct RiffleMatcher {
  MatcherHooks hooks;
  Fleet *fleet;
  RiffleGallery *gallery; /* NULL until it is placed */
  RiffleOptions *options;
  guint64 passes;
  gboolean reused;
  double setup_seconds;
  Scoring scoring; /* the latest */
  PassReport pass;
};

RiffleMatcher *riffle_matcher_new(void) {
  RiffleMatcher *matcher = g_new0(RiffleMatcher, 1);
  matcher->options = riffle_options_new();
  return matcher;
}

void matcher_forget_gallery(RiffleMatcher *matcher) {
  if (matcher->fleet)
    fleet_unplace(matcher->fleet);
  g_clear_pointer(&matcher->gallery, riffle_gallery_unref);
}

/* After a failure nothing on the devices can be trusted. Yields FALSE. */
static gboolean close_devices(RiffleMatcher *matcher) {
  matcher_forget_gallery(matcher);
  g_clear_pointer(&matcher->fleet, fleet_free);
  return FALSE;
}

void riffle_matcher_free(RiffleMatcher *matcher) {
  close_devices(matcher);
  matcher_set_trace(matcher, NULL);
  riffle_options_free(matcher->options);
  g_free(matcher);
}

void matcher_set_trace(RiffleMatcher *matcher, Trace *trace) {
  g_autoptr(Trace) earlier = matcher->hooks.trace;
  matcher->hooks.trace = trace ? trace_ref(trace) : NULL;
  if (matcher->fleet)
    fleet_set_trace(matcher->fleet, trace);
}

void matcher_set_hooks(RiffleMatcher *matcher, const MatcherHooks *hooks) {
  matcher_set_trace(matcher, hooks ? hooks->trace : NULL);
  matcher->hooks = hooks ? *hooks : (MatcherHooks){0};
}

void riffle_matcher_on_warning(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer user_data) {
  matcher->hooks.on_warning = on_warning;
  matcher->hooks.data = user_data;
}

static void warn(const RiffleMatcher *matcher, const char *text) {
  if (text && matcher->hooks.on_warning)
    matcher->hooks.on_warning(text, matcher->hooks.data);
}

/* The numbers of passes that `auto` tells apart. */
static guint64 passes_to_plan_for(const RiffleMatcher *matcher, const RiffleOptions *options) {
  guint64 passes = matcher->hooks.passes ? matcher->hooks.passes : options->repeat;
  if (options->transfer && options->transfer != transfer_mode_get(TRANSFER_AUTO))
    return 1;
  return passes == 0 || passes >= PASSES_WORTH_PINNING ? PASSES_WORTH_PINNING : MIN(passes, 2);
}

static gboolean place_anew(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                           GCancellable *cancellable, GError **error) {
  matcher_forget_gallery(matcher);
  Filling filling = {.progress = matcher->hooks.progress, .cancellable = cancellable};
  matcher->passes = passes_to_plan_for(matcher, options);
  const Team *team = matcher->hooks.team;
  guint64 records = riffle_gallery_get_records(gallery), shares = team ? team->size : 1;
  guint64 share = team ? team->rank : 0, each = records / shares, longer = records % shares;
  Cargo cargo = {gallery, share * each + MIN(share, longer), each + (share < longer), matcher->passes,
                 team ? team->local_size : 1};
  if (!fleet_place(matcher->fleet, &cargo, options, filling, error))
    return FALSE;
  matcher->gallery = riffle_gallery_ref(gallery);
  return TRUE;
}

gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) held = riffle_gallery_ref(gallery);
  g_autoptr(RiffleOptions) asked = options ? options_copy(options) : riffle_options_new();
  const Metric *metric = options_get_metric(asked, gallery, error);
  if (!metric || !metric_check_shape(metric, gallery_get_shape(gallery), gallery_get_name(gallery), error))
    return FALSE;
  if (options_get_text(asked, "threshold") && !metric_check_threshold(metric, asked->threshold, error))
    return FALSE;
  if (g_strcmp0(asked->device, matcher->options->device) != 0)
    close_devices(matcher);
  if (!matcher->fleet)
    matcher->fleet =
        fleet_open(asked, matcher->hooks.team ? matcher->hooks.team->local_rank : 0, matcher->hooks.trace, error);
  if (!matcher->fleet)
    return FALSE;
  if (!fleet_check_options(matcher->fleet, asked, error))
    return matcher->gallery ? FALSE : close_devices(matcher);

  matcher->reused = gallery == matcher->gallery && !options_differ(asked, matcher->options, AFFECTS_PLACEMENT) &&
                    passes_to_plan_for(matcher, asked) <= matcher->passes;
  if (matcher->reused ? !fleet_set_readback(matcher->fleet, asked->readback, error)
                      : !place_anew(matcher, gallery, asked, cancellable, error))
    return close_devices(matcher);
  riffle_options_free(matcher->options);
  matcher->options = g_steal_pointer(&asked);
  matcher->setup_seconds = seconds_since(begin);
  return TRUE;
}

static gboolean check_placed(const RiffleMatcher *matcher, GError **error) {
  return matcher->gallery || fail(error, RIFFLE_ERROR_USAGE, "no gallery is placed; call riffle_matcher_place first");
}

/* `probes` has been paired with the gallery. */
static gboolean choose_program(RiffleMatcher *matcher, const RiffleGallery *probes, GError **error) {
  matcher->scoring = scoring_of(options_get_metric(matcher->options, matcher->gallery, NULL),
                                gallery_get_shape(matcher->gallery), gallery_get_shape(probes).type);
  gboolean chosen = TRUE;
  for (guint i = 0; i < matcher->fleet->count && chosen; i++) {
    g_autofree char *warning = NULL;
    chosen = station_choose_program(matcher->fleet->stations[i], matcher->options->kernel, &matcher->scoring, &warning,
                                    error);
    warn(matcher, warning);
  }
  return chosen || close_devices(matcher);
}

static RiffleGallery *pair_probes(RiffleMatcher *matcher, RiffleGallery *probes, GError **error) {
  if (!check_placed(matcher, error))
    return NULL;
  if (!probes || matcher->options->self)
    return riffle_gallery_ref(matcher->gallery);
  g_autofree char *doubt = NULL;
  return gallery_new_paired(probes, matcher->gallery, &doubt, error);
}

gboolean matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) paired = pair_probes(matcher, probes, error);
  if (!paired)
    return FALSE;
  progress_start(matcher->hooks.progress, "Building kernels", 0);
  gboolean prepared = choose_program(matcher, paired, error);
  matcher->setup_seconds += seconds_since(begin);
  return prepared;
}

gboolean matcher_update(RiffleMatcher *matcher, const Updates *updates, GError **error) {
  if (!check_placed(matcher, error))
    return FALSE;
  gint64 begin = clock_now();
  gboolean updated = fleet_update(matcher->fleet, updates, error);
  matcher->setup_seconds += seconds_since(begin);
  return updated || close_devices(matcher);
}

gboolean riffle_matcher_update(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                               const void *bytes, GError **error) {
  if (!check_placed(matcher, error))
    return FALSE;
  guint64 size = riffle_gallery_get_records(matcher->gallery) * gallery_get_shape(matcher->gallery).record_bytes;
  g_autoptr(Updates) updates = updates_new();
  const guint8 *next = bytes;
  for (gsize i = 0; i < count; next += lengths[i++]) {
    if (offsets[i] > size || lengths[i] > size - offsets[i])
      return fail(error, RIFFLE_ERROR_USAGE, "update %zu ends past the gallery's %s bytes", i, count_text(size).text);
    updates_add(updates, offsets[i], next, lengths[i]);
  }
  return matcher_update(matcher, updates, error);
}

static Query query_of(const RiffleMatcher *matcher, gboolean self) {
  const RiffleOptions *options = matcher->options;
  gboolean has_threshold = options_get_text(options, "threshold") != NULL;
  return (Query){options_get_k(options),
                 has_threshold ? scoring_threshold_key(&matcher->scoring, options->threshold) : KEY_ANYTHING, self};
}

static void warn_of_unscored(const RiffleMatcher *matcher, const Search *search) {
  if (search->unscorable_probes > 0) {
    g_autofree char *text = g_strdup_printf("probes that hold NaN or infinity match nothing; there are %s",
                                            count_text(search->unscorable_probes).text);
    warn(matcher, text);
  }
  if (matcher->pass.met_unscored)
    warn(matcher, UNSCORED_WARNING);
}

gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) paired = pair_probes(matcher, probes, error);
  if (!paired || !choose_program(matcher, paired, error))
    return FALSE;
  gboolean self = !probes || matcher->options->self;
  Feed feed = self ? *placement_get_feed(matcher->fleet->stations[0]->placement) : feed_of_gallery(paired);
  matcher->pass = (PassReport){.begin = begin, .probes = riffle_gallery_get_records(paired)};
  Search search = {matcher->fleet,          query_of(matcher, self), &feed, {on_results, user_data, cancellable},
                   matcher->hooks.progress, &matcher->pass};
  search.recipient.takes_a_share = matcher->hooks.team != NULL;
  g_autoptr(GError) cause = NULL;
  gboolean searched = search_run(&search, &cause);
  matcher->pass.end = clock_now();
  trace_phase(matcher->hooks.trace, "search", begin);
  matcher->pass.matches = search.recipient.matches;
  if (searched) {
    warn_of_unscored(matcher, &search);
    return !matcher->pass.met_unscored || fleet_reset(matcher->fleet, error) || close_devices(matcher);
  }

  gboolean device_failed = g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE) ||
                           g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  if (device_failed || !fleet_reset(matcher->fleet, NULL))
    close_devices(matcher);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the search was ended by its results function");
  return FALSE;
}

PlacementReport matcher_get_placement(const RiffleMatcher *matcher) {
  PlacementReport report = {.metric = options_get_metric(matcher->options, matcher->gallery, NULL)->choice.name,
                            .reused = matcher->reused,
                            .shape = gallery_get_shape(matcher->gallery),
                            .records = riffle_gallery_get_records(matcher->gallery),
                            .setup_seconds = matcher->setup_seconds};
  fleet_report(matcher->fleet, &report);
  return report;
}

const PassReport *matcher_get_pass(const RiffleMatcher *matcher) {
  return &matcher->pass;
}
