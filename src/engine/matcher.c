#include "engine/matcher.h"

#include "engine/search.h"
#include "support/error.h"
#include "support/units.h"

#include <unistd.h>

struct RiffleMatcher {
  MatcherHooks hooks;
  DeviceSet *device_set;
  RiffleGallery *gallery; /* NULL until it is placed */
  guint64 records;        /* of it, within the option `limit` */
  RiffleOptions *options;
  guint64 passes;
  gboolean reused;
  double setup_seconds;
  Scoring scoring; /* the latest */
  RifflePassStats pass;

  /* Every update so far, and the gallery that they belong to. They outlast its placements. */
  Updates *updates;
  RiffleGallery *updated;

  GRecMutex lock;
  guint calls; /* that are under way: more than one where a results function searches */
  /* The probes of the search whose results function is running, or NULL. */
  const RiffleGallery *delivering;
  gboolean has_failed; /* in an inner search; the devices stay open until the outer one has let go of them */
};

/* The process that first opened a device, or 0. A driver's threads and locks do not survive a fork. */
static int driver_process;

static gboolean was_forked(void) {
  int process = g_atomic_int_get(&driver_process);
  return process != 0 && process != getpid();
}

/* Begins a public call, which `leave` ends. Only a search may begin within another call, from its results function. */
static gboolean enter(RiffleMatcher *matcher, gboolean is_search, GError **error) {
  if (was_forked())
    return fail(error, RIFFLE_ERROR_USAGE,
                "OpenCL cannot be used in a process that was forked after a gallery was placed; fork before that, or "
                "start a new program, as multiprocessing's 'spawn' does");
  if (!g_rec_mutex_trylock(&matcher->lock))
    return fail(error, RIFFLE_ERROR_USAGE, "another thread is using this matcher; give each thread its own");
  if (matcher->calls > 0 && !(is_search && matcher->delivering)) {
    g_rec_mutex_unlock(&matcher->lock);
    return fail(error, RIFFLE_ERROR_USAGE, "this matcher is in the middle of another call; wait until that returns");
  }
  matcher->calls++;
  return TRUE;
}

static void leave(RiffleMatcher *matcher) {
  matcher->calls--;
  g_rec_mutex_unlock(&matcher->lock);
}

/* For a public function that has no GError. */
static gboolean enter_or_complain(RiffleMatcher *matcher, const char *function) {
  g_autoptr(GError) error = NULL;
  if (enter(matcher, FALSE, &error))
    return TRUE;
  g_critical("%s: %s", function, error->message);
  return FALSE;
}

RiffleMatcher *riffle_matcher_new(void) {
  RiffleMatcher *matcher = g_new0(RiffleMatcher, 1);
  matcher->options = riffle_options_new();
  g_rec_mutex_init(&matcher->lock);
  return matcher;
}

static void unplace(RiffleMatcher *matcher) {
  if (matcher->device_set)
    device_set_unplace(matcher->device_set);
  g_clear_pointer(&matcher->gallery, riffle_gallery_unref);
}

static void forget_updates(RiffleMatcher *matcher) {
  g_clear_pointer(&matcher->updates, updates_free);
  g_clear_pointer(&matcher->updated, riffle_gallery_unref);
}

void matcher_forget_gallery(RiffleMatcher *matcher) {
  unplace(matcher);
  forget_updates(matcher);
}

void matcher_start_with_updates(RiffleMatcher *matcher, RiffleGallery *gallery, Updates *updates) {
  matcher_forget_gallery(matcher);
  matcher->updates = updates;
  matcher->updated = riffle_gallery_ref(gallery);
}

/* After a failure nothing on the devices can be trusted. Yields FALSE. */
static gboolean close_devices(RiffleMatcher *matcher) {
  matcher->has_failed = matcher->calls > 1;
  if (matcher->has_failed)
    return FALSE;
  unplace(matcher);
  g_clear_pointer(&matcher->device_set, device_set_free);
  return FALSE;
}

void riffle_matcher_free(RiffleMatcher *matcher) {
  /* In a forked process the driver would hang, so what the matcher holds is left for the process's end. */
  if (!matcher || was_forked() || !enter_or_complain(matcher, G_STRFUNC))
    return;
  close_devices(matcher);
  forget_updates(matcher);
  g_clear_pointer(&matcher->hooks.trace, trace_unref);
  riffle_options_free(matcher->options);
  leave(matcher);
  g_rec_mutex_clear(&matcher->lock);
  g_free(matcher);
}

static void set_trace(RiffleMatcher *matcher, Trace *trace) {
  g_autoptr(Trace) earlier = matcher->hooks.trace;
  matcher->hooks.trace = trace ? trace_ref(trace) : NULL;
  if (matcher->device_set)
    device_set_set_trace(matcher->device_set, trace);
}

gboolean matcher_watch(RiffleMatcher *matcher, Trace *trace) {
  if (!enter_or_complain(matcher, "riffle_watch_new"))
    return FALSE;
  set_trace(matcher, trace);
  leave(matcher);
  return TRUE;
}

void matcher_set_hooks(RiffleMatcher *matcher, const MatcherHooks *hooks) {
  set_trace(matcher, hooks ? hooks->trace : NULL);
  matcher->hooks = hooks ? *hooks : (MatcherHooks){0};
}

void riffle_matcher_on_warning(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer user_data) {
  g_return_if_fail(matcher != NULL);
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
  unplace(matcher);
  Filling filling = {.progress = matcher->hooks.progress, .cancellable = cancellable};
  matcher->passes = passes_to_plan_for(matcher, options);
  matcher->records = riffle_gallery_get_records(gallery);
  if (options_get_text(options, "limit"))
    matcher->records = MIN(matcher->records, options->limit);
  ProcessPlace place = matcher->hooks.place;
  guint64 shares = MAX(place.size, 1), share = place.rank;
  guint64 each = matcher->records / shares, longer = matcher->records % shares;
  PlaceRequest place_request = {.gallery = gallery,
                                .first = share * each + MIN(share, longer),
                                .records = each + (share < longer),
                                .passes = matcher->passes,
                                .processes = MAX(place.local_size, 1),
                                .updates = gallery == matcher->updated ? matcher->updates : NULL};
  if (!device_set_place(matcher->device_set, &place_request, options, filling, error))
    return FALSE;
  if (!place_request.updates)
    forget_updates(matcher);
  else if (!device_set_update(matcher->device_set, place_request.updates, place_request.updates, error))
    return FALSE;
  matcher->gallery = riffle_gallery_ref(gallery);
  return TRUE;
}

gboolean matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                       GCancellable *cancellable, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) held = riffle_gallery_ref(gallery);
  g_autoptr(RiffleOptions) asked = options ? options_copy(options) : riffle_options_new();
  const Metric *metric = options_get_metric(asked, gallery, error);
  if (!metric || !metric_check_shape(metric, gallery_get_shape(gallery), gallery_get_name(gallery), error))
    return FALSE;
  if (gallery != matcher->gallery && !gallery_check(gallery, error))
    return FALSE;
  if (options_get_text(asked, "threshold") && !metric_check_threshold(metric, asked->threshold, error))
    return FALSE;
  if (g_strcmp0(asked->device, matcher->options->device) != 0)
    close_devices(matcher);
  g_atomic_int_set(&driver_process, getpid());
  if (!matcher->device_set)
    matcher->device_set = device_set_open(asked, matcher->hooks.place.local_rank, matcher->hooks.trace, error);
  if (!matcher->device_set)
    return FALSE;
  if (matcher->hooks.on_devices_opened)
    matcher->hooks.on_devices_opened(matcher->hooks.data);
  if (!device_set_check_options(matcher->device_set, asked, error))
    return matcher->gallery ? FALSE : close_devices(matcher);

  matcher->reused = gallery == matcher->gallery && !options_differ(asked, matcher->options, AFFECTS_PLACEMENT) &&
                    passes_to_plan_for(matcher, asked) <= matcher->passes;
  if (matcher->reused ? !device_set_set_readback(matcher->device_set, asked->readback, error)
                      : !place_anew(matcher, gallery, asked, cancellable, error))
    return close_devices(matcher);
  riffle_options_free(matcher->options);
  matcher->options = g_steal_pointer(&asked);
  matcher->setup_seconds = seconds_since(begin);
  return TRUE;
}

/* These name files that only a job reads or writes, so the matcher would ignore them. */
static gboolean check_no_files(const RiffleOptions *options, GError **error) {
  static const struct {
    const char *name, *instead;
  } files[] = {
      {"update-rows", "call riffle_matcher_update"},
      {"update-records", "call riffle_matcher_update"},
      {"probe-ids", "open the probes with the option record-ids"},
      {"output", "write the results from your results function"},
      {"scores", "write the scores from your results function"},
      {"trace", "call riffle_watch_save"},
      {"stats", "take the figures from a watch"},
  };
  for (gsize i = 0; options && i < G_N_ELEMENTS(files); i++)
    if (options_get_text(options, files[i].name))
      return fail(error, RIFFLE_ERROR_USAGE, "the option %s is only for the command line; %s", files[i].name,
                  files[i].instead);
  for (gsize i = 0; options && i < option_choices.count; i++) {
    const char *name = ((const Choice *)choices_get(&option_choices, i))->name;
    if (g_str_has_prefix(name, "probe-") && options_get_text(options, name))
      return fail(error, RIFFLE_ERROR_USAGE,
                  "the option %s is only for the command line; open the probes with options of their own", name);
  }
  return TRUE;
}

gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error) {
  if (!check_given(matcher, error) || !check_given(gallery, error) || !check_no_files(options, error) ||
      !enter(matcher, FALSE, error))
    return FALSE;
  gboolean placed = matcher_place(matcher, gallery, options, cancellable, error);
  leave(matcher);
  return placed;
}

static gboolean check_placed(const RiffleMatcher *matcher, GError **error) {
  return (matcher->gallery && !matcher->has_failed) ||
         fail(error, RIFFLE_ERROR_USAGE, "no gallery is placed; call riffle_matcher_place first");
}

/* `probes` has been paired with the gallery. */
static gboolean choose_program(RiffleMatcher *matcher, const RiffleGallery *probes, GError **error) {
  matcher->scoring = scoring_of(options_get_metric(matcher->options, matcher->gallery, NULL),
                                gallery_get_shape(matcher->gallery), gallery_get_shape(probes).type);
  gboolean chosen = TRUE;
  for (guint i = 0; i < matcher->device_set->count && chosen; i++) {
    g_autofree char *warning = NULL;
    chosen = shard_choose_program(matcher->device_set->shards[i], matcher->options->kernel, &matcher->scoring, &warning,
                                  error);
    warn(matcher, warning);
  }
  return chosen || close_devices(matcher);
}

static RiffleGallery *pair_probes(RiffleMatcher *matcher, RiffleGallery *probes, GError **error) {
  if (!check_placed(matcher, error))
    return NULL;
  if (!probes || matcher->options->self)
    return gallery_check_self(matcher->gallery, error) ? riffle_gallery_ref(matcher->gallery) : NULL;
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
  if (!matcher->updates) {
    matcher->updates = updates_new();
    matcher->updated = riffle_gallery_ref(matcher->gallery);
  }
  gboolean updated =
      updates_set_allowance(matcher->updates, device_set_get_update_allowance(matcher->device_set), error) &&
      updates_add_all(matcher->updates, updates, error) &&
      device_set_update(matcher->device_set, updates, matcher->updates, error);
  matcher->setup_seconds += seconds_since(begin);
  return updated || close_devices(matcher);
}

static gboolean update_ranges(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                              const guint8 *bytes, GError **error) {
  if (!check_placed(matcher, error))
    return FALSE;
  guint64 size = riffle_gallery_get_records(matcher->gallery) * gallery_get_shape(matcher->gallery).record_bytes;
  g_autoptr(Updates) updates = updates_new();
  if (!updates_set_allowance(updates, device_set_get_update_allowance(matcher->device_set), error))
    return FALSE;
  guint64 taken = 0;
  for (gsize i = 0; i < count; taken += lengths[i++]) {
    if (offsets[i] > size || lengths[i] > size - offsets[i])
      return fail(error, RIFFLE_ERROR_USAGE, "update %zu ends past the gallery's %s bytes", i, count_text(size).text);
    if (lengths[i] == 0)
      continue;
    if (!bytes)
      return fail(error, RIFFLE_ERROR_USAGE, "riffle_matcher_update: bytes is NULL");
    if (!updates_add(updates, offsets[i], bytes + taken, lengths[i], error))
      return FALSE;
  }
  return matcher_update(matcher, updates, error);
}

gboolean riffle_matcher_update(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                               const void *bytes, GError **error) {
  if (count > 0 && (!check_given(offsets, error) || !check_given(lengths, error)))
    return FALSE;
  if (!check_given(matcher, error) || !enter(matcher, FALSE, error))
    return FALSE;
  gboolean updated = update_ranges(matcher, count, offsets, lengths, bytes, error);
  leave(matcher);
  return updated;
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

/* The caller's results function, and the search that calls it. */
typedef struct {
  RiffleMatcher *matcher;
  const RiffleGallery *probes;
  Recipient recipient;
} Listener;

static gboolean call_listener(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                              const double *scores, gpointer data, GError **error) {
  const Listener *listener = data;
  RiffleMatcher *matcher = listener->matcher;
  g_autoptr(GError) cause = NULL;
  matcher->delivering = listener->probes;
  gboolean goes_on =
      listener->recipient.func(first_probe, probe_count, offsets, records, scores, listener->recipient.data, &cause);
  matcher->delivering = NULL;
  if (matcher->has_failed)
    return fail(error, RIFFLE_ERROR_DEVICE, "a device failed in a search that the results function made");
  if (!cause)
    return goes_on;
  g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

static gboolean run_search(RiffleMatcher *matcher, RiffleGallery *probes, Recipient recipient, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(RiffleGallery) paired = pair_probes(matcher, probes, error);
  if (!paired || !choose_program(matcher, paired, error))
    return FALSE;
  gboolean self = !probes || matcher->options->self;
  Feed feed = self ? *placement_get_feed(matcher->device_set->shards[0]->placement) : feed_of_gallery(paired);
  matcher->pass =
      (RifflePassStats){.begin = begin, .probes = self ? matcher->records : riffle_gallery_get_records(paired)};
  Listener listener = {matcher, paired, recipient};
  Search search = {.device_set = matcher->device_set,
                   .query = query_of(matcher, self),
                   .probes = &feed,
                   .recipient = {.func = recipient.func ? call_listener : NULL,
                                 .data = &listener,
                                 .cancellable = recipient.cancellable,
                                 .takes_a_share = matcher->hooks.place.size > 0},
                   .progress = matcher->hooks.progress,
                   .report = &matcher->pass};
  g_autoptr(GError) cause = NULL;
  gboolean searched = search_run(&search, &cause);
  matcher->pass.end = clock_now();
  trace_phase(matcher->hooks.trace, searched ? "search" : "unfinished search", begin);
  matcher->pass.matches = search.recipient.matches;
  if (searched) {
    warn_of_unscored(matcher, &search);
    return !matcher->pass.met_unscored || device_set_reset(matcher->device_set, error) || close_devices(matcher);
  }

  gboolean device_failed = g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE) ||
                           g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  if (device_failed || !device_set_reset(matcher->device_set, NULL))
    close_devices(matcher);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the search was ended by its results function");
  return FALSE;
}

/* Leaves the matcher as the outer search, whose results function makes this one, needs it. */
static gboolean run_inner_search(RiffleMatcher *matcher, RiffleGallery *probes, Recipient recipient, GError **error) {
  const RiffleGallery *outer_probes = g_steal_pointer(&matcher->delivering);
  RifflePassStats outer_pass = matcher->pass;
  gboolean searched = run_search(matcher, probes, recipient, error);
  if (matcher->device_set && !matcher->has_failed)
    choose_program(matcher, outer_probes, NULL);
  matcher->pass = outer_pass;
  matcher->delivering = outer_probes;
  return searched;
}

gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error) {
  if (!check_given(matcher, error) || !enter(matcher, TRUE, error))
    return FALSE;
  Recipient recipient = {.func = on_results, .data = user_data, .cancellable = cancellable};
  gboolean searched = matcher->delivering ? run_inner_search(matcher, probes, recipient, error)
                                          : run_search(matcher, probes, recipient, error);
  leave(matcher);
  return searched;
}

RifflePlacementStats matcher_get_placement(const RiffleMatcher *matcher) {
  RifflePlacementStats report = {.metric = options_get_metric(matcher->options, matcher->gallery, NULL)->choice.name,
                                 .reused = matcher->reused,
                                 .shape = gallery_get_shape(matcher->gallery),
                                 .records = matcher->records,
                                 .setup_seconds = matcher->setup_seconds};
  device_set_report(matcher->device_set, &report);
  return report;
}

const RifflePassStats *matcher_get_pass(const RiffleMatcher *matcher) {
  return &matcher->pass;
}
