/* The matcher, with typed arguments. src/api/matcher.c checks a program's calls and passes them on to these. */
#pragma once

#include "engine/delivery.h"
#include "engine/request.h"
#include "support/progress.h"
#include "trace/store.h"
#include "transfer/updates.h"

/* Where this process stands among several that share a gallery. All zeros means that it is alone. */
typedef struct {
  guint rank, size;
  guint local_rank, local_size; /* among those on this machine */
} ProcessPlace;

/* The arguments of `riffle_matcher_update`. */
typedef struct {
  gsize count;
  const guint64 *offsets, *lengths;
  const guint8 *bytes;
} UpdateRanges;

RiffleMatcher *matcher_new(void);
/* The caller has entered the matcher, and does not leave it. */
void matcher_free(RiffleMatcher *matcher);

typedef enum {
  CALL_ALONE,  /* no other call to the matcher may be under way */
  CALL_NESTED, /* a results function may make it too */
} MatcherCall;

/* Every public call stands between these two. Entering fails where the call would disturb another, or after a fork. */
gboolean matcher_enter(RiffleMatcher *matcher, MatcherCall call, GError **error);
void matcher_leave(RiffleMatcher *matcher);
/* For a public function that has no GError: a failure is a critical that names it. */
gboolean matcher_enter_or_complain(RiffleMatcher *matcher, MatcherCall call, const char *function);

/* NULL removes each of these three. The matcher keeps a reference to the trace. */
void matcher_set_trace(RiffleMatcher *matcher, Trace *trace);
void matcher_set_progress(RiffleMatcher *matcher, Progress *progress);
void matcher_set_warning_func(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer data);
/* Takes the gallery off the devices if that changes which records are this process's. */
void matcher_set_process(RiffleMatcher *matcher, ProcessPlace process);
void matcher_set_exchange(RiffleMatcher *matcher, RiffleSendFunc send, RiffleReceiveFunc receive, gpointer data);

gboolean matcher_open_devices(RiffleMatcher *matcher, const char *device, GError **error);
/* `query` is for searches that bring none. */
gboolean matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const PlaceOptions *place,
                       const QueryOptions *query, GCancellable *cancellable, GError **error);
/* Makes the next `matcher_place` start anew, with no updates. */
void matcher_forget_gallery(RiffleMatcher *matcher);
/* As `riffle_matcher_update_unplaced`. */
gboolean matcher_update_unplaced(RiffleMatcher *matcher, RiffleGallery *gallery, const PlaceOptions *place,
                                 const UpdateRanges *ranges, GError **error);

/* Everything below needs a placed gallery, and this says whether there is one. */
gboolean matcher_check_placed(const RiffleMatcher *matcher, GError **error);
const RiffleGallery *matcher_get_gallery(const RiffleMatcher *matcher);
const PlaceOptions *matcher_get_place_options(const RiffleMatcher *matcher);
const QueryOptions *matcher_get_query_options(const RiffleMatcher *matcher);

/* Builds and tests the kernel for these probes, which their first search would otherwise do. */
gboolean matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, const QueryOptions *query, GError **error);
gboolean matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, const QueryOptions *query, Recipient recipient,
                        GError **error);
/* The updates must lie within the gallery. */
gboolean matcher_update(RiffleMatcher *matcher, const Updates *updates, GError **error);
/* As `riffle_matcher_update`. It refuses a range that ends past the gallery. */
gboolean matcher_update_ranges(RiffleMatcher *matcher, const UpdateRanges *ranges, GError **error);

const RifflePlacementStats *matcher_get_placement(RiffleMatcher *matcher);
const RifflePassStats *matcher_get_pass(const RiffleMatcher *matcher);
