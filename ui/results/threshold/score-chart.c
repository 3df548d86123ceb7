#include "results/threshold/score-chart.h"

#include "results/result-colours.h"
#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

#define LEAST_HEIGHT 104
#define LEFT_MARGIN 48
#define RIGHT_MARGIN 12
#define TEXT_HEIGHT 18
#define GAP 6
#define BIN_PIXELS 5
#define TICK_PIXELS 72
#define LOWEST_BAR 2
#define HANDLE_RADIUS 5
/* About how many thresholds a drag can reach. */
#define DRAG_STEPS 200

struct _ScoreChart {
  GtkDrawingArea parent;
  ScoreChartKind kind;
  MatchIndex *index;
  const Distribution *scores; /* NULL where there are none */
  double lowest, highest;     /* the ends of the axis */
  double threshold;
};

G_DEFINE_FINAL_TYPE(ScoreChart, score_chart, GTK_TYPE_DRAWING_AREA)

/* The plot within its labels. */
typedef struct {
  double top, bottom, right;
} Frame;

static gboolean has_whole_scores(ScoreChart *self) {
  return self->index->list->spec.score_type == SCORES_WHOLE;
}

static double get_plot_width(ScoreChart *self) {
  return MAX(gtk_widget_get_width(GTK_WIDGET(self)) - LEFT_MARGIN - RIGHT_MARGIN, 1);
}

double score_chart_get_x(ScoreChart *self, double score) {
  double share = (score - self->lowest) / (self->highest - self->lowest);
  return LEFT_MARGIN + get_plot_width(self) * CLAMP(share, 0, 1);
}

static double score_at(ScoreChart *self, double x) {
  return self->lowest + (self->highest - self->lowest) * CLAMP((x - LEFT_MARGIN) / get_plot_width(self), 0, 1);
}

/* The least of 1, 2 or 5 times a power of ten that cuts the axis into at most `parts`. */
static double choose_step(ScoreChart *self, double parts) {
  double least = (self->highest - self->lowest) / MAX(parts, 1), power = pow(10, floor(log10(least)));
  double step = least <= power ? power : least <= 2 * power ? 2 * power : least <= 5 * power ? 5 * power : 10 * power;
  return has_whole_scores(self) ? MAX(step, 1) : step;
}

static guint count_between(ScoreChart *self, const KeySet *set, double low, double high) {
  guint one = key_set_count_passing(set, match_index_turn(self->index, low));
  guint other = key_set_count_passing(set, match_index_turn(self->index, high));
  return MAX(one, other) - MIN(one, other);
}

static void write_level(const Pen *pen, const Frame *frame, const char *text, double y) {
  pen_set_ink(pen, INK_GRID);
  pen_fill(pen, LEFT_MARGIN, y, frame->right - LEFT_MARGIN, 1);
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, text, LEFT_MARGIN - GAP, y, 1);
}

/* Returns where the next may start. */
static double write_legend(const Pen *pen, const char *text, const GdkRGBA *colour, double x) {
  pen_set_colour(pen, colour, 1);
  pen_fill(pen, x, TEXT_HEIGHT / 2.0 - 4, 8, 8);
  pen_set_ink(pen, 0.9);
  pen_write(pen, text, x + 12, TEXT_HEIGHT / 2.0, 0);
  return x + 12 + pen_measure(pen, text) + 2 * GAP;
}

/* Heights are logarithmic, since a few right matches must show beside a million wrong ones. */
static double height_of(const Frame *frame, guint count, guint fullest) {
  return count > 0 ? MAX((frame->bottom - frame->top) * log1p(count) / log1p(fullest), LOWEST_BAR) : 0;
}

static ShortText level_text(guint64 count) {
  return count < 10000 ? count_text(count) : rate_text((double)count, "");
}

static void draw_histogram(ScoreChart *self, const Pen *pen, const Frame *frame) {
  gboolean has_truth = self->index->list->truth != NULL;
  const KeySet *sets[] = {&self->scores->others, &self->scores->right};
  const GdkRGBA colours[] = {has_truth ? RESULT_ORANGE : RESULT_BLUE, RESULT_BLUE};
  double step = choose_step(self, get_plot_width(self) / BIN_PIXELS);
  /* A whole score lies in the middle of its bar. */
  double start = floor(self->lowest / step) * step - (has_whole_scores(self) ? 0.5 : 0);
  int bins = (int)ceil((self->highest - start) / step);
  guint fullest = 1;
  for (int bin = 0; bin < bins; bin++) {
    for (gsize set = 0; set < G_N_ELEMENTS(sets); set++)
      fullest = MAX(fullest, count_between(self, sets[set], start + bin * step, start + (bin + 1) * step));
  }
  write_level(pen, frame, level_text(fullest).text, frame->top);
  double written = frame->bottom + TEXT_HEIGHT;
  for (guint64 level = 1; level <= fullest; level *= 10) {
    double y = frame->bottom - height_of(frame, (guint)level, fullest);
    if (MIN(written - y, y - frame->top) < TEXT_HEIGHT * 0.75)
      continue;
    write_level(pen, frame, level_text(level).text, y);
    written = y;
  }
  for (int bin = 0; bin < bins; bin++) {
    double low = start + bin * step, high = start + (bin + 1) * step;
    double left = round(score_chart_get_x(self, low)), width = MAX(round(score_chart_get_x(self, high)) - left - 1, 1);
    guint counts[] = {count_between(self, sets[0], low, high), count_between(self, sets[1], low, high)};
    /* The shorter bar stands in front, so that both show. */
    gsize taller = counts[1] > counts[0];
    for (gsize turn = 0; turn < G_N_ELEMENTS(sets); turn++) {
      gsize set = turn ^ taller;
      double bar = round(height_of(frame, counts[set], fullest));
      pen_set_colour(pen, &colours[set], 1);
      pen_fill(pen, left, frame->bottom - bar, turn > 0 && counts[0] == counts[1] ? width / 2 : width, bar);
    }
  }
  g_autofree char *title = match_list_dup_score_title(self->index->list);
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, title, frame->right, TEXT_HEIGHT / 2.0, 1);
  if (has_truth)
    write_legend(pen, "Wrong", &RESULT_ORANGE, write_legend(pen, "Right", &RESULT_BLUE, LEFT_MARGIN));
  else
    write_legend(pen, "Matches", &RESULT_BLUE, LEFT_MARGIN);
}

/* Plots the share of `total` that passes each threshold, or with `counts_failures` the rest. */
static void stroke_share(ScoreChart *self, const Pen *pen, const Frame *frame, const KeySet *set, guint64 total,
                         gboolean counts_failures) {
  for (int x = LEFT_MARGIN; total > 0 && x <= frame->right; x++) {
    double share = key_set_count_passing(set, match_index_turn(self->index, score_at(self, x))) / (double)total;
    cairo_line_to(pen->cairo, x, frame->bottom - (frame->bottom - frame->top) * (counts_failures ? 1 - share : share));
  }
  cairo_set_line_width(pen->cairo, 2);
  cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(pen->cairo);
}

static void draw_errors(ScoreChart *self, const Pen *pen, const Frame *frame) {
  const Distribution *scores = self->scores;
  write_level(pen, frame, "100%", frame->top);
  write_level(pen, frame, "50%", (frame->top + frame->bottom) / 2);
  write_level(pen, frame, "0%", frame->bottom);
  pen_set_colour(pen, &RESULT_BLUE, 1);
  stroke_share(self, pen, frame, &scores->right, scores->known, TRUE);
  pen_set_colour(pen, &RESULT_ORANGE, 1);
  stroke_share(self, pen, frame, &scores->others, scores->others.count, FALSE);
  write_legend(pen, "Wrong that pass", &RESULT_ORANGE, write_legend(pen, "Answers missed", &RESULT_BLUE, LEFT_MARGIN));
}

static void draw_axis(ScoreChart *self, const Pen *pen, const Frame *frame) {
  double step = choose_step(self, get_plot_width(self) / TICK_PIXELS), first = ceil(self->lowest / step);
  pen_set_ink(pen, INK_DIM);
  pen_fill(pen, LEFT_MARGIN, frame->bottom, frame->right - LEFT_MARGIN, 1);
  for (int tick = 0; (first + tick) * step <= self->highest; tick++) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.10g", (first + tick) * step + 0.0);
    double x = score_chart_get_x(self, (first + tick) * step);
    pen_fill(pen, x, frame->bottom, 1, 4);
    if (x + pen_measure(pen, text) / 2 <= frame->right + RIGHT_MARGIN)
      pen_write(pen, text, x, frame->bottom + TEXT_HEIGHT / 2.0 + 2, 0.5);
  }
}

static gboolean passes_on_the_left(ScoreChart *self) {
  return self->index->scoring->metric->direction > 0;
}

/* With no threshold, the handle waits at the end of the worst scores. */
static double get_handle_score(ScoreChart *self) {
  if (isnan(self->threshold))
    return passes_on_the_left(self) ? self->highest : self->lowest;
  return CLAMP(self->threshold, self->lowest, self->highest);
}

static void draw_threshold(ScoreChart *self, const Pen *pen, const Frame *frame) {
  /* The line clears the bar of a whole score that just passes. */
  double clearance = has_whole_scores(self) ? match_index_turn(self->index, 0.5) : 0;
  double x = round(score_chart_get_x(self, get_handle_score(self) + clearance));
  double height = frame->bottom - frame->top;
  if (self->kind == SCORE_CHART_HISTOGRAM) {
    pen_set_colour(pen, &pen->paper, 0.55);
    if (passes_on_the_left(self))
      pen_fill(pen, x, frame->top, frame->right - x, height);
    else
      pen_fill(pen, LEFT_MARGIN, frame->top, x - LEFT_MARGIN, height);
  }
  pen_set_ink(pen, 1);
  pen_fill(pen, x - 1, frame->top, 2, height);
  cairo_arc(pen->cairo, x, frame->top + HANDLE_RADIUS, HANDLE_RADIUS, 0, 2 * G_PI);
  cairo_fill(pen->cairo);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer unused) {
  ScoreChart *self = RIFFLE_SCORE_CHART(area);
  if (!self->scores)
    return;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  Frame frame = {.top = TEXT_HEIGHT + GAP, .bottom = height - TEXT_HEIGHT - 2, .right = width - RIGHT_MARGIN};
  if (self->kind == SCORE_CHART_HISTOGRAM)
    draw_histogram(self, &pen, &frame);
  else
    draw_errors(self, &pen, &frame);
  draw_axis(self, &pen, &frame);
  draw_threshold(self, &pen, &frame);
}

static void move_to(ScoreChart *self, double score, int steps) {
  const Metric *metric = self->index->scoring->metric;
  double step = choose_step(self, DRAG_STEPS), rounded = (round(score / step) + steps) * step;
  g_signal_emit_by_name(self, "moved", CLAMP(rounded, metric->lowest_score, metric->highest_score) + 0.0);
}

static void on_dragged(GtkGestureDrag *drag, double unused_x, double unused_y, ScoreChart *self) {
  double start = 0, offset = 0;
  gtk_gesture_drag_get_start_point(drag, &start, NULL);
  gtk_gesture_drag_get_offset(drag, &offset, NULL);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (self->scores)
    move_to(self, score_at(self, start + offset), 0);
}

static gboolean on_arrow(GtkWidget *widget, GVariant *steps, gpointer unused) {
  ScoreChart *self = RIFFLE_SCORE_CHART(widget);
  if (self->scores)
    move_to(self, get_handle_score(self), g_variant_get_int32(steps));
  return TRUE;
}

static void score_chart_init(ScoreChart *self) {
  self->threshold = NAN;
  g_object_set(self, "content-height", LEAST_HEIGHT, "hexpand", TRUE, "vexpand", TRUE, "focusable", TRUE, NULL);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "col-resize");
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  GtkGesture *drag = gtk_gesture_drag_new();
  g_object_connect(drag, "signal::drag-begin", on_dragged, self, "signal::drag-update", on_dragged, self, NULL);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_SCORE_CHART(object)->index, match_index_unref);
  G_OBJECT_CLASS(score_chart_parent_class)->finalize(object);
}

static void score_chart_class_init(ScoreChartClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(widget, "scorechart");
  gtk_widget_class_add_binding(widget, GDK_KEY_Left, 0, on_arrow, "i", -1);
  gtk_widget_class_add_binding(widget, GDK_KEY_Right, 0, on_arrow, "i", 1);
  g_signal_new("moved", score_chart_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

ScoreChart *score_chart_new(ScoreChartKind kind) {
  ScoreChart *self = g_object_new(score_chart_get_type(), NULL);
  self->kind = kind;
  widget_set_accessible_name(GTK_WIDGET(self), kind == SCORE_CHART_HISTOGRAM ? "Histogram of Scores" : "Error Curve");
  return self;
}

void score_chart_set_scores(ScoreChart *self, MatchIndex *index, MatchScope scope) {
  g_autoptr(MatchIndex) old = self->index;
  self->index = index ? match_index_ref(index) : NULL;
  self->scores = NULL;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  double best = 0, worst = 0;
  if (!index || !distribution_get_range(&index->distributions[scope], &best, &worst))
    return;
  /* The margin keeps the axis long enough to divide, even where all scores are equal or differ in their last digits. */
  double size = MAX(fabs(best), fabs(worst));
  double margin = MAX((worst - best) / 50, size > 1e-290 ? size * (best == worst ? 0.01 : 1e-9) : 0.01);
  margin = has_whole_scores(self) ? MAX(margin, 1) : margin;
  self->lowest = match_index_turn(index, passes_on_the_left(self) ? best : worst) - margin;
  self->highest = match_index_turn(index, passes_on_the_left(self) ? worst : best) + margin;
  if (isfinite(self->highest - self->lowest))
    self->scores = &index->distributions[scope];
}

void score_chart_set_threshold(ScoreChart *self, double threshold) {
  self->threshold = threshold;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}
