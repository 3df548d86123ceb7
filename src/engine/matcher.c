#include "engine/matcher.h"

#include "device/budget.h"
#include "engine/fork-guard.h"
#include "engine/reduce/reduction.h"
#include "support/error.h"
#include "support/units.h"

/* Until the gallery is placed, updates may hold one part in this many of the host's memory. */
#define UNPLACED_UPDATES_SHARE 8

/* A search that has begun. It stands between the engine and the caller's results function. */
typedef struct {
  RiffleMatcher *matcher;
  QueryOptions query;    /* loaded */
  RiffleGallery *probes; /* paired with the gallery */
  Rotator *rotator;      /* or NULL */
  Recipient recipient;   /* the caller's */
} OpenSearch;

static void open_search_clear(OpenSearch *open) {
  query_options_clear(&open->query);
  riffle_gallery_unref(open->probes);
  g_clear_pointer(&open->rotator, rotator_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenSearch, open_search_clear)

struct RiffleMatcher {
  Trace *trace;
  Progress *progress;
  RiffleWarningFunc on_warning;
  gpointer warning_data;
  ProcessPlace process;
  Exchange exchange;

  DeviceSet *device_set;
  char *device;        /* the name by which they were opened */
  double open_seconds; /* that opening them took, until a placement has counted it */

  RiffleGallery *gallery; /* NULL until it is placed */
  guint64 records;        /* of it, within the limit */
  PlaceOptions place;     /* its `device` is the string above */
  QueryOptions query;     /* for searches that bring none */
  guint64 planned_passes;
  gboolean reused;
  double setup_seconds;
  Scoring scoring; /* of the latest search, or before that of the placement's query */
  RifflePlacementStats placement;
  RifflePassStats pass;

  /* Every update so far, and the gallery that they belong to. They outlast its placements. */
  Updates *updates;
  RiffleGallery *updated;

  GRecMutex lock;
  guint calls;                  /* that are under way: more than one where a results function searches */
  const OpenSearch *delivering; /* the search whose results function is running, or NULL */
  gboolean has_failed;          /* in an inner search; the devices stay open until the outer one has let go of them */
};

gboolean matcher_enter(RiffleMatcher *matcher, MatcherCall call, GError **error) {
  if (!fork_guard_check(error))
    return FALSE;
  if (!g_rec_mutex_trylock(&matcher->lock))
    return fail(error, RIFFLE_ERROR_USAGE, "another thread is using this matcher; give each thread its own");
  gboolean may_nest = call == CALL_NESTED && matcher->delivering;
  if (matcher->calls > 0 && !may_nest) {
    g_rec_mutex_unlock(&matcher->lock);
    return fail(error, RIFFLE_ERROR_USAGE, "this matcher is in the middle of another call; wait until that returns");
  }
  matcher->calls++;
  return TRUE;
}

void matcher_leave(RiffleMatcher *matcher) {
  matcher->calls--;
  g_rec_mutex_unlock(&matcher->lock);
}

gboolean matcher_enter_or_complain(RiffleMatcher *matcher, MatcherCall call, const char *function) {
  g_autoptr(GError) error = NULL;
  if (matcher_enter(matcher, call, &error))
    return TRUE;
  g_critical("%s: %s", function, error->message);
  return FALSE;
}

RiffleMatcher *matcher_new(void) {
  RiffleMatcher *matcher = g_new0(RiffleMatcher, 1);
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

/* Every failure of a device ends here, since nothing on the devices can be trusted after one. */
static void close_devices(RiffleMatcher *matcher) {
  matcher->has_failed = matcher->calls > 1;
  if (matcher->has_failed)
    return;
  unplace(matcher);
  g_clear_pointer(&matcher->device_set, device_set_free);
}

void matcher_free(RiffleMatcher *matcher) {
  close_devices(matcher);
  forget_updates(matcher);
  g_clear_pointer(&matcher->trace, trace_unref);
  query_options_clear(&matcher->query);
  g_free(matcher->device);
  matcher_leave(matcher);
  g_rec_mutex_clear(&matcher->lock);
  g_free(matcher);
}

void matcher_set_trace(RiffleMatcher *matcher, Trace *trace) {
  g_autoptr(Trace) earlier = matcher->trace;
  matcher->trace = trace ? trace_ref(trace) : NULL;
  if (matcher->device_set)
    device_set_set_trace(matcher->device_set, trace);
}

void matcher_set_progress(RiffleMatcher *matcher, Progress *progress) {
  matcher->progress = progress;
}

void matcher_set_warning_func(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer data) {
  matcher->on_warning = on_warning;
  matcher->warning_data = data;
}

void matcher_set_process(RiffleMatcher *matcher, ProcessPlace process) {
  const ProcessPlace *earlier = &matcher->process;
  /* The local rank chooses the device. */
  if (process.local_rank != earlier->local_rank)
    close_devices(matcher);
  if (process.rank != earlier->rank || process.size != earlier->size || process.local_size != earlier->local_size)
    unplace(matcher);
  matcher->process = process;
  matcher->exchange.rank = process.rank;
  matcher->exchange.size = process.size;
}

void matcher_set_exchange(RiffleMatcher *matcher, RiffleSendFunc send, RiffleReceiveFunc receive, gpointer data) {
  matcher->exchange.send = send;
  matcher->exchange.receive = receive;
  matcher->exchange.data = data;
}

static void warn(const RiffleMatcher *matcher, const char *text) {
  if (text && matcher->on_warning)
    matcher->on_warning(text, matcher->warning_data);
}

gboolean matcher_open_devices(RiffleMatcher *matcher, const char *device, GError **error) {
  if (matcher->device_set && g_strcmp0(device, matcher->device) == 0)
    return TRUE;
  gint64 begin = clock_now();
  close_devices(matcher);
  g_free(matcher->device);
  matcher->device = g_strdup(device);
  fork_guard_arm();
  matcher->device_set = device_set_open(device, matcher->process.local_rank, matcher->trace, error);
  matcher->open_seconds = seconds_since(begin);
  return matcher->device_set != NULL;
}

static gboolean place_anew(RiffleMatcher *matcher, RiffleGallery *gallery, const PlaceOptions *place,
                           GCancellable *cancellable, GError **error) {
  unplace(matcher);
  matcher->planned_passes = place_options_get_passes(place);
  matcher->records = riffle_gallery_get_records(gallery);
  if (place->has_limit)
    matcher->records = MIN(matcher->records, place->limit);
  guint64 shares = MAX(matcher->process.size, 1), share = matcher->process.rank;
  guint64 each = matcher->records / shares, longer = matcher->records % shares;
  PlaceRequest request = {.gallery = gallery,
                          .options = place,
                          .first = share * each + MIN(share, longer),
                          .records = each + (share < longer),
                          .processes = MAX(matcher->process.local_size, 1),
                          .updates = gallery == matcher->updated ? matcher->updates : NULL};
  Filling filling = {.progress = matcher->progress, .cancellable = cancellable};
  if (!device_set_place(matcher->device_set, &request, filling, error))
    return FALSE;
  if (!request.updates)
    forget_updates(matcher);
  else if (!device_set_update(matcher->device_set, request.updates, request.updates, error))
    return FALSE;
  matcher->gallery = riffle_gallery_ref(gallery);
  return TRUE;
}

/* The query has been checked against the gallery. */
static Scoring scoring_for(const RiffleMatcher *matcher, const QueryOptions *query, const RiffleGallery *probes) {
  const Metric *metric = query_options_get_metric(query, matcher->gallery, NULL);
  return scoring_of(metric, gallery_get_shape(matcher->gallery), gallery_get_shape(probes).type);
}

gboolean matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const PlaceOptions *place,
                       const QueryOptions *query, GCancellable *cancellable, GError **error) {
  g_autoptr(RiffleGallery) held = riffle_gallery_ref(gallery);
  g_auto(QueryOptions) loaded = query_options_copy(query);
  if (!query_options_get_metric(query, gallery, error))
    return FALSE;
  if (gallery != matcher->gallery && !gallery_check(gallery, error))
    return FALSE;
  QueryTarget target = {.gallery = gallery, .cancellable = cancellable};
  if (!query_options_load(&loaded, &target, error))
    return FALSE;
  if (!matcher_open_devices(matcher, place->device, error))
    return FALSE;
  if (!device_set_check_request(matcher->device_set, place, query, error)) {
    if (!matcher->gallery)
      close_devices(matcher);
    return FALSE;
  }

  gint64 begin = clock_now();
  matcher->reused = gallery == matcher->gallery && place_options_agree(place, &matcher->place) &&
                    place_options_get_passes(place) <= matcher->planned_passes;
  gboolean placed = matcher->reused ? device_set_set_readback(matcher->device_set, place->readback, error)
                                    : place_anew(matcher, gallery, place, cancellable, error);
  if (!placed) {
    close_devices(matcher);
    return FALSE;
  }
  matcher->place = *place;
  matcher->place.device = matcher->device;
  query_options_clear(&matcher->query);
  matcher->query = query_options_copy(&loaded);
  matcher->scoring = scoring_for(matcher, query, gallery);
  matcher->setup_seconds = matcher->open_seconds + seconds_since(begin);
  matcher->open_seconds = 0;
  return TRUE;
}

gboolean matcher_check_placed(const RiffleMatcher *matcher, GError **error) {
  if (!matcher->gallery || matcher->has_failed)
    return fail(error, RIFFLE_ERROR_USAGE, "no gallery is placed; call riffle_matcher_place first");
  return TRUE;
}

const RiffleGallery *matcher_get_gallery(const RiffleMatcher *matcher) {
  return matcher->gallery;
}

const PlaceOptions *matcher_get_place_options(const RiffleMatcher *matcher) {
  return &matcher->place;
}

const QueryOptions *matcher_get_query_options(const RiffleMatcher *matcher) {
  return &matcher->query;
}

static guint64 count_probe_rows(const OpenSearch *open) {
  return open->query.self ? open->matcher->records : riffle_gallery_get_records(open->probes);
}

static RiffleGallery *pair_probes(RiffleMatcher *matcher, RiffleGallery *probes, GError **error) {
  if (!probes)
    return gallery_check_self(matcher->gallery, error) ? riffle_gallery_ref(matcher->gallery) : NULL;
  g_autofree char *doubt = NULL;
  return gallery_new_paired(probes, matcher->gallery, &doubt, error);
}

/* Checks a search, and fills in the rest of `open`, which has its matcher and recipient. */
static gboolean open_search(OpenSearch *open, RiffleGallery *probes, const QueryOptions *query, GError **error) {
  RiffleMatcher *matcher = open->matcher;
  open->query = query_options_copy(query);
  open->query.self |= !probes;
  if (!query_options_get_metric(query, matcher->gallery, error) ||
      !device_set_check_request(matcher->device_set, &matcher->place, query, error))
    return FALSE;
  open->probes = pair_probes(matcher, open->query.self ? NULL : probes, error);
  QueryTarget target = {.gallery = matcher->gallery,
                        .probes = open->query.self ? NULL : open->probes,
                        .cancellable = open->recipient.cancellable};
  if (!open->probes || !query_options_load(&open->query, &target, error))
    return FALSE;
  if (open->query.rotations.shifts == 0)
    return TRUE;
  open->rotator = rotator_new(matcher->gallery, open->query.rotations, error);
  return open->rotator != NULL;
}

/* The programs of the search that delivers the query's pairs. */
static gboolean choose_programs(const OpenSearch *open, GError **error) {
  RiffleMatcher *matcher = open->matcher;
  matcher->scoring = scoring_for(matcher, &open->query, open->probes);
  ProgramRequest request = {.kernel = open->query.kernel,
                            .scoring = matcher->scoring,
                            .records = matcher->records,
                            .probes = count_probe_rows(open) * rotator_count(open->rotator),
                            .on_warning = matcher->on_warning,
                            .warning_data = matcher->warning_data};
  request.scoring.has_subset = open->query.subset != NULL;
  if (device_set_choose_programs(matcher->device_set, &request, error))
    return TRUE;
  close_devices(matcher);
  return FALSE;
}

gboolean matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, const QueryOptions *query, GError **error) {
  gint64 begin = clock_now();
  g_auto(OpenSearch) open = {.matcher = matcher};
  if (!open_search(&open, probes, query, error))
    return FALSE;
  progress_start(matcher->progress, "Building kernels", 0);
  gboolean prepared = choose_programs(&open, error);
  matcher->setup_seconds += seconds_since(begin);
  return prepared;
}

gboolean matcher_update(RiffleMatcher *matcher, const Updates *updates, GError **error) {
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
  if (!updated)
    close_devices(matcher);
  return updated;
}

static gboolean check_ranges(const UpdateRanges *ranges, const RiffleGallery *gallery, GError **error) {
  guint64 size = riffle_gallery_get_records(gallery) * gallery_get_shape(gallery).record_bytes;
  for (gsize i = 0; i < ranges->count; i++) {
    if (ranges->offsets[i] > size || ranges->lengths[i] > size - ranges->offsets[i])
      return fail(error, RIFFLE_ERROR_USAGE, "update %zu ends past the gallery's %s bytes", i, count_text(size).text);
    if (ranges->lengths[i] > 0 && !ranges->bytes)
      return fail(error, RIFFLE_ERROR_USAGE, "update %zu has a length, but bytes is NULL", i);
  }
  return TRUE;
}

static gboolean add_ranges(Updates *updates, const UpdateRanges *ranges, GError **error) {
  guint64 taken = 0;
  for (gsize i = 0; i < ranges->count; i++) {
    if (ranges->lengths[i] == 0)
      continue;
    if (!updates_add(updates, ranges->offsets[i], ranges->bytes + taken, ranges->lengths[i], error))
      return FALSE;
    taken += ranges->lengths[i];
  }
  return TRUE;
}

gboolean matcher_update_ranges(RiffleMatcher *matcher, const UpdateRanges *ranges, GError **error) {
  if (!check_ranges(ranges, matcher->gallery, error))
    return FALSE;
  g_autoptr(Updates) updates = updates_new();
  if (!updates_set_allowance(updates, device_set_get_update_allowance(matcher->device_set), error))
    return FALSE;
  return add_ranges(updates, ranges, error) && matcher_update(matcher, updates, error);
}

gboolean matcher_update_unplaced(RiffleMatcher *matcher, RiffleGallery *gallery, const PlaceOptions *place,
                                 const UpdateRanges *ranges, GError **error) {
  g_autoptr(RiffleGallery) held = riffle_gallery_ref(gallery);
  if (!check_ranges(ranges, gallery, error))
    return FALSE;
  gboolean has_allowance = gallery == matcher->updated && !matcher->gallery;
  unplace(matcher);
  if (gallery != matcher->updated) {
    forget_updates(matcher);
    matcher->updates = updates_new();
    matcher->updated = riffle_gallery_ref(gallery);
  }
  if (!has_allowance) {
    guint64 memory_bytes = place->host_memory ? place->host_memory : host_memory_bytes();
    if (!updates_set_allowance(matcher->updates, memory_bytes / UNPLACED_UPDATES_SHARE, error))
      return FALSE;
  }
  return add_ranges(matcher->updates, ranges, error);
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

static gboolean call_recipient(const RiffleBatch *batch, gpointer data, GError **error) {
  const OpenSearch *open = data;
  RiffleMatcher *matcher = open->matcher;
  g_autoptr(GError) cause = NULL;
  matcher->delivering = open;
  gboolean goes_on = open->recipient.func(batch, open->recipient.data, &cause);
  matcher->delivering = NULL;
  if (matcher->has_failed)
    return fail(error, RIFFLE_ERROR_DEVICE, "a device failed in a search that the results function made");
  if (!cause)
    return goes_on;
  g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

/* Makes the devices fit for the next search, if they can be, and reports `cause`, which it takes and may be NULL. */
static void end_unfinished_search(RiffleMatcher *matcher, GError *cause, GError **error) {
  gboolean device_failed = g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE) ||
                           g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  if (device_failed || !device_set_reset(matcher->device_set, NULL))
    close_devices(matcher);
  if (cause)
    g_propagate_error(error, cause);
  else
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the search was ended by its results function");
}

static gboolean run_search(RiffleMatcher *matcher, RiffleGallery *probes, const QueryOptions *query,
                           Recipient recipient, GError **error) {
  gint64 begin = clock_now();
  g_auto(OpenSearch) open = {.matcher = matcher, .recipient = recipient};
  if (!open_search(&open, probes, query, error))
    return FALSE;
  matcher->scoring = scoring_for(matcher, &open.query, open.probes);
  Feed feed =
      open.query.self ? *placement_get_feed(matcher->device_set->shards[0]->placement) : feed_of_gallery(open.probes);
  matcher->pass = (RifflePassStats){.begin = begin, .probes = count_probe_rows(&open)};
  Reduction reduction = {.search = {.device_set = matcher->device_set,
                                    .probes = &feed,
                                    .probe_rows = matcher->pass.probes,
                                    .recipient = {.func = recipient.func ? call_recipient : NULL,
                                                  .data = &open,
                                                  .cancellable = recipient.cancellable},
                                    .progress = matcher->progress,
                                    .report = &matcher->pass},
                         .options = &open.query,
                         .scoring = matcher->scoring,
                         .records = matcher->records,
                         .probe_shape = gallery_get_shape(open.probes),
                         .rotator = open.rotator,
                         .exchange = matcher->exchange,
                         .on_warning = matcher->on_warning,
                         .warning_data = matcher->warning_data};
  GError *cause = NULL;
  gboolean searched = reduction_run(&reduction, &cause);
  matcher->pass.end = clock_now();
  trace_phase(matcher->trace, searched ? "search" : "unfinished search", begin);
  matcher->pass.matches = reduction.search.recipient.matches;
  if (!searched) {
    end_unfinished_search(matcher, cause, error);
    return FALSE;
  }

  warn_of_unscored(matcher, &reduction.search);
  /* The devices' flag for unscored records stays set until they are reset. */
  if (matcher->pass.met_unscored && !device_set_reset(matcher->device_set, error)) {
    close_devices(matcher);
    return FALSE;
  }
  return TRUE;
}

gboolean matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, const QueryOptions *query, Recipient recipient,
                        GError **error) {
  const OpenSearch *outer = g_steal_pointer(&matcher->delivering);
  if (!outer)
    return run_search(matcher, probes, query, recipient, error);

  /* A results function makes this search. The outer one goes on afterwards, and needs its kernel and stats back. */
  RifflePassStats outer_pass = matcher->pass;
  gboolean searched = run_search(matcher, probes, query, recipient, error);
  if (matcher->device_set && !matcher->has_failed)
    choose_programs(outer, NULL);
  matcher->pass = outer_pass;
  matcher->delivering = outer;
  return searched;
}

const RifflePlacementStats *matcher_get_placement(RiffleMatcher *matcher) {
  matcher->placement = (RifflePlacementStats){.metric = matcher->scoring.metric->choice.name,
                                              .reused = matcher->reused,
                                              .records = matcher->records,
                                              .record_bytes = gallery_get_shape(matcher->gallery).record_bytes,
                                              .setup_seconds = matcher->setup_seconds};
  device_set_report(matcher->device_set, &matcher->placement);
  return &matcher->placement;
}

const RifflePassStats *matcher_get_pass(const RiffleMatcher *matcher) {
  return &matcher->pass;
}
