/* Following a chunk through a real search, in the real window. */
#include "test-window.h"

#include "chart/words.h"
#include "trace-view/trace-view.h"

#define RECORDS 5000
#define CHUNK_RECORDS 1024
#define CHUNKS 5
#define SEARCH "gallery.npy probes.npy --metric hamming --chunk 32K --run "

static TraceView *view;
static TimelineView *timeline;
static TraceModel *model;

static void open_and_read(const char *arguments) {
  test_window_open(arguments);
  wait_until(test_window_find_type(trace_view_get_type()));
  view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  timeline = trace_view_get_timeline(view);
  model = timeline_view_get_model(timeline);
  wait_until(trace_model_is_complete(model) && trace_view_get_diagnosis(view) &&
             gtk_widget_get_width(GTK_WIDGET(timeline)) > 0);
}

static const Strip *find_strip(const Chart *chart, const char *title) {
  for (guint i = 0; i < chart->strips->len; i++) {
    if (g_str_equal(chart_get_strip(chart, i)->title, title))
      return chart_get_strip(chart, i);
  }
  return NULL;
}

static void assert_load(const ChunkLoad *load, guint32 buffer) {
  guint64 first = (guint64)load->tag.number * CHUNK_RECORDS;
  g_assert_cmpuint(load->tag.first_record, ==, first);
  g_assert_cmpuint(load->tag.records, ==, MIN(CHUNK_RECORDS, RECORDS - first));
  g_assert_cmpuint(load->tag.buffer, ==, buffer);
  for (ChunkStep step = 0; step < STEP_COUNT; step++) {
    const Event *event = timeline_get_event(trace_model_get_timeline(model), load->steps[step].longest);
    g_assert_cmpuint(event->chunk.load, ==, load->tag.load);
    if (step != STEP_SCAN)
      g_assert_cmpuint(event->bytes, ==, load->tag.records * 32);
  }
}

static void assert_two_staged_passes(void) {
  const GArray *lanes = timeline_get_chunk_log(trace_model_get_timeline(model));
  g_assert_cmpuint(lanes->len, ==, 2);
  guint passes_of[CHUNKS] = {0};
  for (guint i = 0; i < lanes->len; i++) {
    const BufferLane *lane = &g_array_index(lanes, BufferLane, i);
    for (guint j = 0; j < lane->loads->len; j++) {
      assert_load(buffer_lane_get(lane, j), i + 1);
      passes_of[buffer_lane_get(lane, j)->tag.number]++;
    }
  }
  for (guint i = 0; i < CHUNKS; i++)
    g_assert_cmpuint(passes_of[i], ==, 2);
}

static void assert_only_the_chunk_is_lit(guint32 load) {
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  /* A lane that is scrolled out of sight has no blocks. */
  chart_lay_out(&chart, 1280, 2000);
  static const char *const lanes[] = {"Host", "Upload", "Compute"};
  guint faded = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(lanes); i++) {
    const GArray *blocks = find_strip(&chart, lanes[i])->blocks;
    guint lit = 0;
    for (guint j = 0; j < blocks->len; j++) {
      const Block *block = &g_array_index(blocks, Block, j);
      g_assert_cmpint(block->is_faded, ==, timeline_get_event(chart.timeline, block->longest)->chunk.load != load);
      lit += !block->is_faded;
      faded += block->is_faded;
    }
    g_assert_cmpuint(lit, >, 0);
  }
  g_assert_cmpuint(faded, >, 0);
}

static void test_a_chunk_is_followed_and_stored(void) {
  open_and_read(SEARCH "--transfer staged --repeat 2 --trace run.json");
  test_window_expect(RUN_FINISHED);
  assert_two_staged_passes();
  g_assert_false(trace_view_reveal_record(view, RECORDS));
  g_assert_true(trace_view_reveal_record(view, 3 * CHUNK_RECORDS - 1));
  test_window_wait_for(
      "Chunk 2: records 2,048 to 3,071, in Buffer ?. Staged in *, filled in *, scanned in *, waited *");
  ChunkLoad load = *trace_model_get_selected_chunk(model);
  g_assert_cmpint(load.begin, >=, run_get_facts(test_window_get_run())->pass.begin);
  assert_only_the_chunk_is_lit(load.tag.load);

  test_window_press("Escape");
  wait_until(!trace_model_get_selection(model)->chunk);
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  test_window_click_at(GTK_WIDGET(timeline), chart_x_of(&chart, (load.begin + load.end) / 2),
                       band_middle(find_strip(&chart, buffer_text(load.tag.buffer).text)->band));
  wait_until(trace_model_get_selection(model)->load == load.tag.load);
  test_window_close();

  open_and_read("run.json");
  assert_two_staged_passes();
  test_window_close();
}

static void test_a_resident_gallery_has_chunks_but_no_buffers(void) {
  open_and_read(SEARCH "--transfer resident");
  g_assert_true(trace_view_reveal_record(view, RECORDS - 1));
  test_window_wait_for("Chunk *: records * to 4,999, in place. Scanned in *");
  g_auto(Chart) chart = timeline_view_lay_out(timeline);
  for (guint i = 0; i < chart.strips->len; i++)
    g_assert_null(chart_get_strip(&chart, i)->buffer);
  test_window_close();
}

static void test_a_trace_from_before_chunks_has_none(void) {
  g_autofree char *path = g_build_filename(g_getenv("RIFFLE_TEST_DATA"), "trace-format-1.json", NULL);
  g_autofree char *quoted = g_shell_quote(path);
  open_and_read(quoted);
  g_assert_cmpuint(timeline_get_lane_count(trace_model_get_timeline(model)), >, 0);
  g_assert_false(trace_view_reveal_record(view, 0));
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(RECORDS);
  g_test_add_func("/chunks/a-chunk-is-followed-and-stored", test_a_chunk_is_followed_and_stored);
  g_test_add_func("/chunks/a-resident-gallery-has-no-buffers", test_a_resident_gallery_has_chunks_but_no_buffers);
  g_test_add_func("/chunks/a-trace-from-before-chunks-has-none", test_a_trace_from_before_chunks_has_none);
  return harness_run();
}
