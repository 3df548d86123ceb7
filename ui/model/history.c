#include "model/history.h"

#include "chart/words.h"

/* The start is given to this part of what is shown. */
#define START_PRECISION 100

static guint capacity = TRACE_DEFAULT_CAPACITY;

guint history_get_capacity(void) {
  return capacity;
}

void history_set_capacity(guint records) {
  capacity = records;
}

/* A record makes one event at most, so a timeline forgets nothing before its trace does. */
char *history_dup_loss(Trace *trace, const Timeline *timeline) {
  guint64 dropped = trace_get_dropped(trace);
  if (dropped == 0)
    return NULL;
  gint64 begin = timeline_get_begin(timeline);
  return g_strdup_printf("%s records dropped; the timeline starts at %s", count_text(dropped).text,
                         instant_text(begin, (timeline_get_end(timeline) - begin) / START_PRECISION).text);
}
