/* With a million events and 100,000 buffers: how long a frame takes to lay out at each zoom, and the longest that the
 * main loop stalls while the real view loads them, is used, and takes them live. Exits with 1 where a target is missed.
 */
#include "../tests/trace/script.h"
#include "../tests/ui/screen.h"
#include "results/match-table.h"
#include "support/units.h"
#include "trace-view/panes/event-query.h"
#include "trace-view/panes/events-pane.h"
#include "trace-view/trace-view.h"
#include "widgets/labels.h"

#include <time.h>

#define CHUNKS 200000 /* of five events each */
#define CHUNK_NANOSECONDS 30000
#define BUFFERS 100000
#define MATCHES 1000000
#define FRAMES 100
#define MAX_LAYOUT_MS 8
#define MAX_STALL_MS 100

static gboolean missed;

/* The main thread's own time, which other programs on the machine do not add to. */
static double thread_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void script_chunk(Trace *trace, gint64 chunk) {
  ChunkTag tag = {
      .first_record = chunk * 8192, .records = 8192, .buffer = 1 + chunk % 2, .number = chunk, .load = chunk + 1};
  g_auto(ChunkScope) scope = chunk_scope_open(trace, 0, &tag);
  gint64 start = chunk * CHUNK_NANOSECONDS;
  gint64 uploaded = start + g_random_int_range(5000, 12000);
  script_span(trace, RECORD_WORK, "stage", start, start + 1500);
  script_command(trace, (ScriptedCommand){2 * chunk + 1, 0, 1, TRAFFIC_UPLOAD, 256 * KIB, start + 2000,
                                          .begin = start + 3000, .end = uploaded});
  script_command(trace, (ScriptedCommand){2 * chunk + 2, 0, 2 + chunk % 2, TRAFFIC_SCAN, 256 * KIB, start + 2500,
                                          .begin = uploaded, .end = uploaded + g_random_int_range(9000, 17000)});
}

static void script_buffer(Trace *trace, gint64 chunk) {
  gint64 begin = trace_get_origin(trace) + chunk * CHUNK_NANOSECONDS + 20000;
  guint64 id = 2L * CHUNKS + chunk + 1;
  trace_append(trace, &(TraceRecord){.activity = ACTIVITY_ALLOCATE,
                                     .name = "clCreateBuffer",
                                     .memory = MEMORY_DEVICE,
                                     .id = id,
                                     .buffer = id,
                                     .bytes = g_random_int_range(1, 4096),
                                     .begin = begin,
                                     .end = begin + 500});
}

static void time_frames(TimelineView *view, gint64 length) {
  Span whole = timeline_view_get_whole(view);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, gtk_widget_get_width(GTK_WIDGET(view)),
                                                        gtk_widget_get_height(GTK_WIDGET(view)));
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(view), cairo_create(surface));
  double layout = 0, slowest = 0, paint = 0;
  for (int frame = 0; frame < FRAMES; frame++) {
    gint64 begin = whole.begin + (span_length(whole) - length) / FRAMES * frame;
    timeline_view_show_span(view, (Span){begin, begin + length});
    double start = thread_milliseconds();
    g_auto(Chart) chart = timeline_view_lay_out(view);
    double laid_out = thread_milliseconds();
    chart_paint(&chart, &pen);
    paint += thread_milliseconds() - laid_out;
    layout += laid_out - start;
    slowest = MAX(slowest, laid_out - start);
  }
  g_print("%-22s %9.2f %9.2f %9.2f\n", duration_text((double)length / NS_PER_SECOND).text, layout / FRAMES, slowest,
          paint / FRAMES);
  missed |= slowest >= MAX_LAYOUT_MS;
  cairo_destroy(pen.cairo);
  cairo_surface_destroy(surface);
}

typedef struct {
  double own, wall;
} Stall;

static Stall longest;
static gint64 stage_start;

/* One turn of the main loop, in which no input could be answered. */
static void turn(void) {
  Stall start = {thread_milliseconds(), (double)clock_now() / 1e6};
  gboolean was_busy = g_main_context_iteration(NULL, FALSE);
  longest = (Stall){MAX(longest.own, thread_milliseconds() - start.own),
                    MAX(longest.wall, (double)clock_now() / 1e6 - start.wall)};
  if (!was_busy)
    g_usleep(1000);
}

/* Does `act` in the main loop, and runs that until the view is done and has been drawn. */
static void time_stage(TraceView *view, const char *name, GSourceOnceFunc act, gboolean (*is_done)(TraceView *)) {
  longest = (Stall){0};
  stage_start = clock_now();
  guint source = g_idle_add_once(act, view);
  while (g_main_context_find_source_by_id(NULL, source) || (is_done && !is_done(view)))
    turn();
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(view));
  for (gint64 last = gdk_frame_clock_get_frame_counter(clock) + 2; gdk_frame_clock_get_frame_counter(clock) < last;
       turn())
    gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_PAINT);
  g_print("%-22s %9.1f %9.1f %9.0f\n", name, longest.own, longest.wall, seconds_since(stage_start) * 1e3);
  missed |= longest.own >= MAX_STALL_MS;
}

static Trace *stored;
static EventsPane *events;

static TraceModel *model_of(TraceView *view) {
  return timeline_view_get_model(trace_view_get_timeline(view));
}

static void load(gpointer view) {
  trace_view_set_trace(view, stored);
  trace_view_finish(view);
}

static gboolean is_loaded(TraceView *view) {
  return trace_model_is_complete(model_of(view)) && trace_view_get_diagnosis(view);
}

static void measure_all(gpointer view) {
  trace_view_show_pane(view, "selection");
  trace_model_select(model_of(view), 0, timeline_view_get_whole(trace_view_get_timeline(view)));
}

static void diagnose_range(gpointer view) {
  g_action_group_activate_action(trace_view_get_actions(view), "diagnose-range", NULL);
}

static gboolean is_range_diagnosed(TraceView *view) {
  return g_action_group_get_action_enabled(trace_view_get_actions(view), "export-findings");
}

static void list_buffers(gpointer view) {
  trace_view_show_pane(view, "buffers");
}

/* A table fills over several frames. */
static gboolean is_a_second_later(TraceView *view) {
  return seconds_since(stage_start) > 1;
}

static void list_events(gpointer view) {
  trace_model_select(model_of(view), 1, (Span){0});
  trace_view_show_pane(view, "events");
}

static gboolean has_selected_row(TraceView *view) {
  return events_pane_get_chosen(events) == trace_model_get_selection(model_of(view))->event;
}

static void jump(gpointer view) {
  trace_model_select(model_of(view), (EventNumber)CHUNKS * 3, (Span){0});
}

static void sort(gpointer view) {
  data_table_choose(events_pane_get_table(events), NO_ROW);
  data_table_sort(events_pane_get_table(events), FIELD_DURATION);
}

static void search(gpointer view) {
  trace_view_show_pane(view, "findings");
  gtk_editable_set_text(events_pane_get_filter(events), "command duration > 10 us");
}

static void end_search(gpointer view) {
  gtk_editable_set_text(events_pane_get_filter(events), "");
}

static MatchTable *matches;

static MatchTable *full_match_table(void) {
  g_autoptr(GBytes) rows = g_bytes_new_take(g_malloc0(MATCHES), MATCHES);
  g_autoptr(RiffleGallery) gallery = riffle_gallery_new_bits(rows, 1, NULL);
  g_autoptr(MatchList) list = match_list_new(&(ResultsSpec){.gallery = gallery, .probes = gallery, .k = 1}, MATCHES);
  for (gint64 probe = 0; probe < MATCHES; probe++)
    match_list_append(list, &(RiffleBatch){(guint64)probe, 1, (guint64[]){0, 1}, &probe, (double[]){0}});
  MatchTable *full = g_object_new(match_table_get_type(), NULL);
  match_table_set_list(full, list);
  return full;
}

static void list_matches(gpointer view) {
  trace_view_show_pane(view, "matches");
}

static void scroll_matches(gpointer view) {
  GtkWidget *scroller = adw_bin_get_child(ADW_BIN(adw_bin_get_child(ADW_BIN(matches))));
  GtkAdjustment *place = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
  gtk_adjustment_set_value(place, gtk_adjustment_get_upper(place) / 2);
}

static gint is_recorded;

static gpointer record(gpointer trace) {
  for (gint64 chunk = 0; chunk < CHUNKS; chunk++) {
    script_chunk(trace, chunk);
    if (chunk % 100 == 0)
      g_usleep(100 * CHUNK_NANOSECONDS / 1000);
  }
  g_atomic_int_set(&is_recorded, TRUE);
  return NULL;
}

static void go_live(gpointer view) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  trace_view_set_trace(view, trace);
  g_thread_unref(g_thread_new("record", record, trace));
}

static gboolean has_ended(TraceView *view) {
  if (g_atomic_int_get(&is_recorded))
    trace_view_finish(view);
  return is_loaded(view);
}

static void show(gpointer view) {
  GtkWindow *window = g_object_new(GTK_TYPE_WINDOW, "child", view, "default-width", 1280, "default-height", 720, NULL);
  gtk_window_present(window);
  wait_until(gtk_widget_get_width(view) > 0);
  events = RIFFLE_EVENTS_PANE(gtk_widget_get_template_child(view, trace_view_get_type(), "events"));
}

int main(void) {
  screen_start();
  adw_init();
  stored = trace_new(TRACE_DEFAULT_CAPACITY);
  for (gint64 chunk = 0; chunk < CHUNKS; chunk++) {
    script_chunk(stored, chunk);
    if (chunk < BUFFERS)
      script_buffer(stored, chunk);
  }
  TraceView *view = g_object_new(trace_view_get_type(), NULL);
  matches = full_match_table();
  trace_view_add_pane(view, GTK_WIDGET(matches), "matches", "Matches");
  show(view);

  g_print("%-22s %9s %9s %9s\n", "Longest stall, ms", "own", "wall", "stage");
  time_stage(view, "load and diagnose", load, is_loaded);
  time_stage(view, "measure everything", measure_all, NULL);
  time_stage(view, "diagnose the range", diagnose_range, is_range_diagnosed);
  time_stage(view, "list the buffers", list_buffers, is_a_second_later);
  time_stage(view, "list the events", list_events, has_selected_row);
  time_stage(view, "jump in the table", jump, has_selected_row);
  time_stage(view, "sort the table", sort, has_selected_row);
  time_stage(view, "search the events", search, is_a_second_later);
  time_stage(view, "end the search", end_search, is_a_second_later);
  time_stage(view, "take them live", go_live, has_ended);
  time_stage(view, "list the matches", list_matches, is_a_second_later);
  time_stage(view, "jump in the matches", scroll_matches, NULL);

  TimelineView *timeline = trace_view_get_timeline(view);
  g_print("\n%-22s %9s %9s %9s\n", "A frame, ms", "layout", "slowest", "paint");
  for (gint64 length = span_length(timeline_view_get_whole(timeline)); length >= 20; length /= 10)
    time_frames(timeline, length);
  return missed;
}
