/* What the matcher offers beyond riffle.h. */
#pragma once

#include "engine/delivery.h"
#include "engine/report.h"
#include "riffle.h"
#include "support/progress.h"
#include "trace/store.h"
#include "transfer/updates.h"

#define UNSCORED_WARNING "some records hold NaN or infinity; they match nothing"

/* Where this process stands among several that share a gallery. All zeros means that it is alone. */
typedef struct {
  guint rank, size;
  guint local_rank, local_size; /* among those on this machine */
} ProcessPlace;

/* Every member may be zero. */
typedef struct {
  Trace *trace;
  Progress *progress;
  RiffleWarningFunc on_warning;
  gpointer data;
  guint64 passes;     /* how many searches `auto` should plan for; 0: as --repeat says, or else many */
  ProcessPlace place; /* places only this rank's share of the gallery */
  void (*on_devices_opened)(gpointer data); /* before any kernel is built */
} MatcherHooks;

/* What the hooks point to, the trace aside, must last until they are replaced. NULL removes them. */
void matcher_set_hooks(RiffleMatcher *matcher, const MatcherHooks *hooks);
/* Replaces the trace alone. Fails, with a critical, unless the matcher is idle. */
gboolean matcher_watch(RiffleMatcher *matcher, Trace *trace);
/* Makes the next `riffle_matcher_place` start anew, with no updates. */
void matcher_forget_gallery(RiffleMatcher *matcher);
/* The same, but `gallery` will be placed with these updates, which it takes. They must lie within the gallery. */
void matcher_start_with_updates(RiffleMatcher *matcher, RiffleGallery *gallery, Updates *updates);
/* As `riffle_matcher_place`, for a job, which sees to the options that name files. */
gboolean matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                       GCancellable *cancellable, GError **error);
/* Builds and tests the kernel for these probes, which their first search would otherwise do. */
gboolean matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, GError **error);
/* The updates must lie within the gallery. */
gboolean matcher_update(RiffleMatcher *matcher, const Updates *updates, GError **error);

/* These need a placed gallery. */
RifflePlacementStats matcher_get_placement(const RiffleMatcher *matcher);
const RifflePassStats *matcher_get_pass(const RiffleMatcher *matcher);
