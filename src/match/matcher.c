#include "match/matcher.h"

#include "match/search.h"
#include "match/station.h"
#include "support/error.h"
#include "support/units.h"

struct RiffleMatcher {
  MatcherHooks hooks;
  Station *station;
  RiffleGallery *gallery; /* NULL until it is placed */
  RiffleOptions *options;
  guint64 passes;
  gboolean reused;
  double setup_seconds;
  ScanProgram program; /* the latest */
  PassReport pass;
};

RiffleMatcher *riffle_matcher_new(void) {
  RiffleMatcher *matcher = g_new0(RiffleMatcher, 1);
  matcher->options = riffle_options_new();
  return matcher;
}

void matcher_forget_gallery(RiffleMatcher *matcher) {
  if (matcher->station)
    g_clear_pointer(&matcher->station->placement, placement_free);
  g_clear_pointer(&matcher->gallery, riffle_gallery_unref);
  matcher->program = (ScanProgram){0};
}

/* After a failure nothing on the device can be trusted. Yields FALSE. */
static gboolean close_device(RiffleMatcher *matcher) {
  matcher_forget_gallery(matcher);
  g_clear_pointer(&matcher->station, station_free);
  return FALSE;
}

void riffle_matcher_free(RiffleMatcher *matcher) {
  close_device(matcher);
  riffle_options_free(matcher->options);
  g_free(matcher);
}

void matcher_set_hooks(RiffleMatcher *matcher, const MatcherHooks *hooks) {
  matcher->hooks = hooks ? *hooks : (MatcherHooks){0};
  if (matcher->station)
    device_set_trace(matcher->station->device, matcher->hooks.trace);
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
  if (!station_place(matcher->station, gallery, options, matcher->passes, filling, error))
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
  if (g_strcmp0(asked->device, matcher->options->device) != 0)
    close_device(matcher);
  if (!matcher->station)
    matcher->station = station_open(asked, matcher->hooks.trace, error);
  if (!matcher->station)
    return FALSE;
  if (!station_check_options(matcher->station, asked, error))
    return matcher->gallery ? FALSE : close_device(matcher);

  matcher->reused = gallery == matcher->gallery && !options_differ(asked, matcher->options, AFFECTS_PLACEMENT) &&
                    passes_to_plan_for(matcher, asked) <= matcher->passes;
  if (matcher->reused ? !station_set_readback(matcher->station, asked->readback, error)
                      : !place_anew(matcher, gallery, asked, cancellable, error))
    return close_device(matcher);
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
  Scoring scoring = scoring_of(options_get_metric(matcher->options, matcher->gallery, NULL),
                               gallery_get_shape(matcher->gallery), gallery_get_shape(probes).type);
  g_autofree char *warning = NULL;
  gboolean chosen =
      station_get_program(matcher->station, matcher->options->kernel, &scoring, &matcher->program, &warning, error);
  warn(matcher, warning);
  return chosen || close_device(matcher);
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
  guint64 bytes = riffle_gallery_get_records(matcher->gallery) * gallery_get_shape(matcher->gallery).record_bytes;
  g_autoptr(GArray) beyond = updates_dup_patches(updates, bytes, G_MAXUINT64 - bytes);
  if (beyond->len > 0)
    return fail(error, RIFFLE_ERROR_USAGE, "an update lies past the gallery's %s bytes", count_text(bytes).text);
  gint64 begin = clock_now();
  gboolean updated = placement_update(matcher->station->placement, updates, error);
  matcher->setup_seconds += seconds_since(begin);
  return updated || close_device(matcher);
}

static Query query_of(const RiffleMatcher *matcher, gboolean self) {
  const RiffleOptions *options = matcher->options;
  gboolean has_threshold = options_get_text(options, "threshold") != NULL;
  return (Query){options_get_k(options),
                 has_threshold ? scoring_threshold_key(&matcher->program.scoring, options->threshold) : KEY_ANYTHING,
                 self};
}

static void warn_of_unscored(const RiffleMatcher *matcher, const Search *search) {
  if (search->unscorable_probes > 0) {
    g_autofree char *text = g_strdup_printf("probes that hold NaN or infinity match nothing; there are %s",
                                            count_text(search->unscorable_probes).text);
    warn(matcher, text);
  }
  if (matcher->pass.met_unscored)
    warn(matcher, "some records hold NaN or infinity, or values so large that a score overflows; they match nothing");
}

gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) paired = pair_probes(matcher, probes, error);
  if (!paired || !choose_program(matcher, paired, error))
    return FALSE;
  Station *station = matcher->station;
  gboolean self = !probes || matcher->options->self;
  Feed feed = self ? *placement_get_feed(station->placement) : feed_of_gallery(paired);
  matcher->pass = (PassReport){.begin = begin, .probes = riffle_gallery_get_records(paired)};
  Search search = {.work = {station->scanner, &matcher->program, "scan", .placement = station->placement,
                            .progress = matcher->hooks.progress, .cancellable = cancellable, .report = &matcher->pass},
                   .query = query_of(matcher, self),
                   .probes = &feed,
                   .probe_count = matcher->pass.probes,
                   .recipient = {on_results, user_data, cancellable}};
  g_autoptr(GError) cause = NULL;
  gboolean searched = search_run(&search, &cause);
  matcher->pass.end = clock_now();
  matcher->pass.matches = search.recipient.matches;
  if (searched) {
    warn_of_unscored(matcher, &search);
    return !matcher->pass.met_unscored || scanner_reset(station->scanner, error) || close_device(matcher);
  }

  gboolean device_failed = g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE) ||
                           g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  if (device_failed || !placement_reset(station->placement, NULL) || !scanner_reset(station->scanner, NULL))
    close_device(matcher);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the search was ended by its results function");
  return FALSE;
}

PlacementReport matcher_get_placement(const RiffleMatcher *matcher) {
  const Station *station = matcher->station;
  const Arrangement *arrangement = &station->plan.arrangement;
  const Segment *first = &arrangement->segments[0];
  const Segment *last = &arrangement->segments[MAX(arrangement->segment_count, 1) - 1];
  const DeviceInfo *info = device_get_info(station->device);
  const Budget *budget = device_get_budget(station->device);
  Shape shape = gallery_get_shape(matcher->gallery);
  return (PlacementReport){.device = info->name,
                           .transfer = station->plan.mode->choice.name,
                           .rest_transfer =
                               last->mode && last->mode != station->plan.mode ? last->mode->choice.name : NULL,
                           .readback = station->readback->choice.name,
                           .kernel = matcher->program.variant ? matcher->program.variant->choice.name : NULL,
                           .metric = options_get_metric(matcher->options, matcher->gallery, NULL)->choice.name,
                           .update = placement_get_update_name(station->placement),
                           .reason = station->plan.reason,
                           .shares_host_memory = info->shares_host_memory,
                           .reused = matcher->reused,
                           .shape = shape,
                           .records = riffle_gallery_get_records(matcher->gallery),
                           .resident_records = first->mode == transfer_mode_get(TRANSFER_RESIDENT) ? first->records : 0,
                           .chunks = placement_get_chunks(station->placement),
                           .chunk_bytes = last->chunk_records * shape.record_bytes,
                           .buffers = last->buffers,
                           .device_bytes_peak = budget->peak.device,
                           .host_bytes_peak = budget->peak.host,
                           .setup_seconds = matcher->setup_seconds};
}

const PassReport *matcher_get_pass(const RiffleMatcher *matcher) {
  return &matcher->pass;
}
