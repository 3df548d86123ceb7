/* What the user types to pick events out: words, and conditions such as `duration > 5 ms`. An event must meet them all.
 * docs/timeline.md lists them. */
#pragma once

#include "timeline/event-log.h"

/* Any one thread may use it. */
typedef struct EventMatcher EventMatcher;

/* Fails, with a message for the user, where a condition cannot be understood. */
EventMatcher *event_matcher_new(const char *text, GError **error);
void event_matcher_free(EventMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventMatcher, event_matcher_free)

/* Whether every event passes, since the text is blank. */
gboolean event_matcher_is_empty(const EventMatcher *matcher);
/* `lane_title` must last as long as the matcher. */
gboolean event_matcher_passes(EventMatcher *matcher, const Event *event, const char *lane_title);
