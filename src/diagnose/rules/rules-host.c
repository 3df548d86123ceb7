/* The rules about what the host does while the device idles. */
#include "diagnose/dataflow.h"
#include "diagnose/rules/rules.h"

/* A fault must recur this often before it is reported. */
#define FEW_TURNS 3
/* Work in so few gaps would not fill a pipeline. */
#define FEW_TURNS_TO_OVERLAP 8
/* Work of this length outlasts its turn on a busy core, so the waits for the next belong to its cost. */
#define LONG_WORK (2000 * NS_PER_MICROSECOND)
/* A call that waits takes this long to return, too. */
#define WAKE_TIME (10 * NS_PER_MICROSECOND)
/* The most that loading a freshly built kernel adds to its first launch. */
#define LONGEST_LOAD (2000 * NS_PER_MICROSECOND)

void inquire_rebuilds(RuleContext *context) {
  g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
  Sum builds = {0};
  gint64 building = 0;
  FOR_EACH_OPERATION(build, context->table) {
    if (!build->is_rebuild || !build->in_run)
      continue;
    sum_add(&builds, build);
    g_hash_table_add(sources, GSIZE_TO_POINTER(build->operands->content));
    building += build->call_end - build->call_begin;
    gint64 loss = operation_take(build, build->overhead);
    /* The remedy also saves making the kernel anew, and loading it. */
    Operation *next = build + 1, *end = table_get_operation(context->table, context->table->operations->len);
    for (; next < end && next->activity != ACTIVITY_KERNEL && next->activity != ACTIVITY_BUILD; next++) {
      if (next->activity == ACTIVITY_SETUP && g_strrstr(next->name, "Kernel"))
        loss += operation_take(next, next->overhead);
    }
    if (next < end && next->activity == ACTIVITY_KERNEL)
      loss += operation_take(next, MIN(next->overhead - ENQUEUE_TIME, LONGEST_LOAD));
    rule_note(context, build, loss);
  }
  if (builds.count == 0)
    return;
  guint programs = g_hash_table_size(sources);
  rule_set_evidence(context,
                    "%s build%s of %s program%s repeated an earlier one, with the same source, options and devices. "
                    "Each took %s.",
                    count_text(builds.count).text, builds.count == 1 ? "" : "s",
                    programs == 1 ? "one" : count_text(programs).text, programs == 1 ? "" : "s",
                    duration_text(to_seconds((double)building) / (double)builds.count).text);
  g_autofree char *calls = sum_dup_calls(&builds);
  g_autofree char *remedy = g_strdup_printf("Call %s once for each source, before the loop, and keep the program and "
                                            "its kernels. If the context is made anew as well, keep that too.",
                                            calls);
  rule_set_remedy(context, remedy);
}

typedef struct {
  const Operation *command;
  gboolean was_awaited;            /* a poll began before it ended, and none has seen its end yet */
  gint64 asked_at, on_core_before; /* the start of that poll, and the host's time on a core until then */
} Polled;

typedef struct {
  RuleContext *context;
  guint next_gap; /* the first that ends after the poll in hand */
  gint64 counted_until;
  gint64 on_core;                    /* the host's, so far */
  double awaiting, awaiting_on_core; /* from the first poll of each command to the last */
} Polling;

static guint64 find_polled_id(const OperationTable *table, const Operation *poll) {
  guint count = 0;
  const Dependency *dependencies = poll->activity == ACTIVITY_POLL ? table_get_dependencies(table, poll, &count) : NULL;
  return count > 0 ? dependencies[0].awaited : 0;
}

/* A thread that spins loses nothing, and one that works between its polls would gain nothing by waiting. */
static gboolean mostly_sleeps(gint64 on_core, gint64 length) {
  return 5 * on_core < length;
}

/* Takes the idle time from `from` to the end of `poll` in which the host slept. It stops at a call that enqueued,
 * because the host was not waiting then. */
static gint64 take_lateness(Polling *polling, Operation *poll, gint64 from) {
  const Ledger *ledger = polling->context->ledger;
  gint64 loss = 0;
  for (Operation *call = poll + 1; call-- > table_get_operation(ledger->table, 0) && call->call_end > from;) {
    if (is_command(call))
      from = call->call_end;
    else if (call->activity == ACTIVITY_POLL && mostly_sleeps(call->processor_time, call->call_end - call->call_begin))
      loss += operation_take(call, spans_length_between(ledger->idle, MAX(from, call->call_begin), call->call_end));
  }
  while (polling->next_gap < ledger->gaps->len && gaps_get(ledger->gaps, polling->next_gap)->closer <= poll)
    polling->next_gap++;
  for (guint i = polling->next_gap; i-- > 0 && gap_span(gaps_get(ledger->gaps, i)).end > from;) {
    Gap *gap = gaps_get(ledger->gaps, i);
    Span span = gap_span(gap);
    if (gap->idle >= LONG_PAUSE || !mostly_sleeps(gap_time_on_core(ledger->table, gap), span_length(span)))
      continue;
    gint64 taken = MIN(gap->idle, spans_length_between(ledger->idle, MAX(from, span.begin), span.end));
    gap->idle -= taken;
    loss += taken;
  }
  return loss;
}

static void follow_poll(Polling *polling, Operation *poll, Polled *polled) {
  if (!polled->command || !polled->command->has_stamps)
    return;
  /* The poll's own answer is surer than the device's clock. */
  gboolean came_early = !(poll->flags & TRACE_POLL_SAW_END) || poll->call_begin < polled->command->end;
  if (!polled->was_awaited && came_early) {
    polled->was_awaited = TRUE;
    polled->asked_at = poll->call_begin;
    polled->on_core_before = polling->on_core - poll->processor_time;
  }
  if (!polled->was_awaited || !(poll->flags & TRACE_POLL_SAW_END))
    return;
  polled->was_awaited = FALSE;
  polling->awaiting += (double)(poll->call_end - polled->asked_at);
  polling->awaiting_on_core += (double)(polling->on_core - polled->on_core_before);
  gint64 loss = take_lateness(polling, poll, MAX(polled->command->end + WAKE_TIME, polling->counted_until));
  polling->counted_until = MAX(polling->counted_until, poll->call_end);
  if (loss > 0)
    rule_note(polling->context, poll, loss);
}

/* Of a call and the pause before it. What is too brief to have been measured was spent on a core. */
static gint64 time_on_core(const OperationTable *table, const Operation *call) {
  gint64 pause = call > table_get_operation(table, 0) ? call->call_begin - call[-1].call_end : 0;
  gint64 in_pause = pause >= MEASURED_PAUSE ? MIN(call->pause_processor_time, pause) : MAX(pause, 0);
  if (call->activity == ACTIVITY_POLL)
    return in_pause + call->processor_time;
  return in_pause + MIN(call->call_end - call->call_begin, BRIEF_PAUSE);
}

/* On a busy host a thread that spins, or takes short naps, is off its core for long too, and would be as late if it
 * waited. It still uses far more of a core than one that sleeps long. */
static gboolean may_only_lack_a_core(const Polling *polling) {
  return polling->context->ledger->calm_share < 0.8 && polling->awaiting_on_core > 0.015 * polling->awaiting;
}

void inquire_polling(RuleContext *context) {
  g_autoptr(GHashTable) all_polled = g_hash_table_new_full(NULL, NULL, NULL, g_free); /* id -> Polled */
  FOR_EACH_OPERATION(operation, context->table) {
    guint64 id = find_polled_id(context->table, operation);
    if (id)
      g_hash_table_insert(all_polled, GSIZE_TO_POINTER(id), g_new0(Polled, 1));
  }
  Polling polling = {.context = context, .counted_until = G_MININT64};
  FOR_EACH_OPERATION(operation, context->table) {
    polling.on_core += time_on_core(context->table, operation);
    guint64 id = operation->enqueued ? operation->id : find_polled_id(context->table, operation);
    Polled *polled = g_hash_table_lookup(all_polled, GSIZE_TO_POINTER(id));
    if (polled && operation->enqueued)
      polled->command = operation;
    else if (polled)
      follow_poll(&polling, operation, polled);
  }
  guint count = context->finding.events->len;
  if (count < FEW_TURNS || may_only_lack_a_core(&polling))
    return;
  rule_set_evidence(context,
                    "%s times the host slept between its questions whether a command had ended, and the device stood "
                    "idle until it asked again: for %s on average.",
                    count_text(count).text, duration_text(context->finding.seconds_lost / count).text);
  rule_set_remedy(context,
                  "Wait with clWaitForEvents in place of the loop that asks and sleeps. A thread that must not "
                  "block can have clSetEventCallback wake it.");
}

/* The gaps between the same two calls. */
typedef struct {
  const Gap *first;
  guint count;
  gint64 idle, on_core;
  guint worked_count; /* of those that the host worked through */
  guint charged_count;
  gint64 loss;
  guint held_count; /* of those in which the host held results that the device needed back */
  GArray *off_core; /* spans of those, for as long as the thread was off a core */
  gboolean sleeps;  /* waiting for a core does not explain those spans */
} GapPlace;

static void gap_place_free(gpointer data) {
  GapPlace *place = data;
  g_array_unref(place->off_core);
  g_free(place);
}

/* A walk through the operations, from gap to gap. */
typedef struct {
  const OperationTable *table;
  const Operation *next;
  const Operation *download; /* the last, unless a kernel has been launched since */
  gint64 unhidden;           /* the time of the latest commands that no gap has been set against */
  gboolean is_overlapped;    /* the host has not waited since it enqueued, so it already works beside the device */
} GapWalk;

static void walk_to(GapWalk *walk, const Gap *gap) {
  gint64 exposed = 0;
  for (; walk->next < gap->closer; walk->next++) {
    exposed += walk->next->exposed;
    if (walk->next->blocking || walk->next->activity == ACTIVITY_POLL)
      walk->is_overlapped = FALSE;
    else if (walk->next->activity == ACTIVITY_KERNEL || is_host_transfer(walk->next))
      walk->is_overlapped = TRUE;
    if (walk->next->activity == ACTIVITY_READ)
      walk->download = walk->next;
    else if (walk->next->activity == ACTIVITY_KERNEL)
      walk->download = NULL;
  }
  if (exposed > 0)
    walk->unhidden = exposed;
}

/* Whether the gap is a step of the device's own work that runs on the host. */
static gboolean holds_results(const GapWalk *walk, const Gap *gap) {
  const Operation *closer = gap->closer;
  if (closer->activity == ACTIVITY_UNMAP && closer->map) {
    const Operation *map = table_get_operation(walk->table, closer->map - 1);
    return !map->is_setup && (map->map_flags & TRACE_MAP_READ);
  }
  return closer->traffic == TRAFFIC_UPLOAD && walk->download && dataflow_feeds_back(walk->download, closer);
}

static void add_to_place(GHashTable *places, const GapWalk *walk, const Gap *gap) {
  GapPlace *place = g_hash_table_lookup(places, gap);
  if (!place) {
    place = g_new(GapPlace, 1);
    *place = (GapPlace){.first = gap, .off_core = spans_new()};
    g_hash_table_insert(places, (gpointer)gap, place);
  }
  gint64 on_core = gap_idle_time_on_core(walk->table, gap);
  place->count++;
  place->idle += gap->idle;
  place->on_core += on_core;
  place->worked_count += 20 * on_core >= 19 * gap->idle;
  if (holds_results(walk, gap) && gap->idle < LONG_PAUSE + on_core) {
    place->held_count++;
    spans_add(place->off_core, gap_span(gap).end - (gap->idle - on_core), gap_span(gap).end);
  }
}

static gboolean is_step_on_host(const GapPlace *place) {
  return place->held_count >= FEW_TURNS && 2 * place->held_count > place->count;
}

/* A loop that sleeps in most turns keeps to a rate, and would only sleep longer. A busy host leaves some turns alone.
 */
static gboolean is_filled_with_work(const GapPlace *place) {
  return 2 * place->on_core >= place->idle && 4 * place->worked_count >= place->count;
}

/* On a very busy host no turn is left alone, so that work looks like work and sleep. */
static gboolean may_be_filled_with_work(const Ledger *ledger, const GapPlace *place) {
  return ledger->calm_share < 0.8 && place->count >= FEW_TURNS_TO_OVERLAP && !is_filled_with_work(place) &&
         (double)place->on_core >= ledger->options->min_share_lost * (double)spans_length(ledger->run);
}

/* A thread that only waited for a core did no work in the gap, and did not choose to sleep. One that
 * sleeps between a read and an upload may be waiting for its next input, which it puts in the same memory. */
static void judge_time_off_core(gpointer key, gpointer value, gpointer data) {
  GapPlace *place = value;
  const OperationTable *table = data;
  if (is_step_on_host(place) && place->first->closer->activity == ACTIVITY_UNMAP && table->core_waits->len > 0)
    place->sleeps = 2 * core_wait_within(table, place->off_core) < spans_length(place->off_core);
}

/* Moving a step to the device saves the whole gap. Other work must stay on the host, and can at best hide the device's.
 * A thread that sleeps there waits for input, a timer or other threads, and nothing would come sooner. */
static gint64 price_gap(GapWalk *walk, const Gap *gap, const GapPlace *place) {
  gint64 on_core = gap_idle_time_on_core(walk->table, gap);
  gboolean is_whole = (place->sleeps || on_core >= LONG_WORK) && gap->idle < LONG_PAUSE + on_core;
  if (is_step_on_host(place))
    return is_whole ? gap->idle : on_core;
  if (walk->is_overlapped || place->count < FEW_TURNS_TO_OVERLAP || !is_filled_with_work(place))
    return 0;
  gint64 loss = MIN(on_core, walk->unhidden);
  walk->unhidden -= loss;
  return loss;
}

static void describe_gaps(RuleContext *context, const GapPlace *place) {
  guint others = context->finding.events->len - place->charged_count;
  g_autofree char *more = g_strdup_printf(" There are %s more such gaps elsewhere.", count_text(others).text);
  rule_set_evidence(context,
                    "The device stood idle %s times between %s and %s, for %s on average, and the host was on a core "
                    "for %d%% of that. %s%s",
                    count_text(place->count).text, place->first->opener->name, place->first->closer->name,
                    duration_text(to_seconds((double)place->idle) / place->count).text,
                    (int)(100.0 * (double)place->on_core / (double)place->idle + 0.5),
                    is_step_on_host(place) ? "It held the device's results meanwhile."
                                           : "The loss is the device's work that could run meanwhile.",
                    others > 0 ? more : "");
  rule_set_remedy(context,
                  is_step_on_host(place)
                      ? "Do the step that follows this call in a kernel, so that the data stays on the device. A "
                        "library may have fallen back to the processor here. If the step must stay on the host, "
                        "enqueue other work on another buffer before it, which saves less."
                      : "Where one turn does not need the last one's result, enqueue its commands and clFlush them "
                        "before the host's work that follows this call, and wait for them after it. That takes a "
                        "second set of buffers.");
}

void inquire_host_gap(RuleContext *context) {
  const GArray *gaps = context->ledger->gaps;
  if (gaps->len == 0 || !context->table->facts.has_details)
    return;
  g_autoptr(GHashTable) places = g_hash_table_new_full(gap_hash_place, gap_equal_places, NULL, gap_place_free);
  const GapWalk start = {.table = context->table, .next = table_get_operation(context->table, 0)};
  GapWalk walk = start;
  for (guint i = 0; i < gaps->len; i++) {
    walk_to(&walk, gaps_get(gaps, i));
    if (gaps_get(gaps, i)->idle >= BRIEF_PAUSE)
      add_to_place(places, &walk, gaps_get(gaps, i));
  }
  g_hash_table_foreach(places, judge_time_off_core, context->table);

  const GapPlace *costliest = NULL;
  walk = start;
  for (guint i = 0; i < gaps->len; i++) {
    Gap *gap = gaps_get(gaps, i);
    walk_to(&walk, gap);
    GapPlace *place = gap->idle >= BRIEF_PAUSE ? g_hash_table_lookup(places, gap) : NULL;
    gint64 loss = place ? price_gap(&walk, gap, place) : 0;
    if (loss <= 0 && place && place->first == gap && may_be_filled_with_work(context->ledger, place))
      context->unchecked = "threads were waiting for a core, which hides whether the host slept between its calls";
    if (loss <= 0)
      continue;
    rule_note(context, gap->opener, loss);
    gap->idle -= loss;
    place->loss += loss;
    place->charged_count++;
    if (!costliest || place->loss > costliest->loss)
      costliest = place;
  }
  if (costliest)
    describe_gaps(context, costliest);
}
