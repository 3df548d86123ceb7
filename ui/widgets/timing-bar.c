#include "widgets/timing-bar.h"

#include "chart/palette.h"
#include "widgets/labels.h"

#include <math.h>

#define BAR_HEIGHT 14
#define MIN_BAR_WIDTH 60
#define KEY_SIZE 10
#define WHISKER_HEIGHT 8

struct _TimingBar {
  GtkDrawingArea parent;
  Timing timing;
  double longest;
};

G_DEFINE_FINAL_TYPE(TimingBar, timing_bar, GTK_TYPE_DRAWING_AREA)

/* Not "host" alone, which would pass for the figure Host time. That also counts the host's work beside the device's. */
static const char *label_of(TimingPart part) {
  return part == TIMING_HOST ? "host only" : timing_part_name(part);
}

static void paint_activity(const Pen *pen, Activity activity, double x, double y, double width, double height) {
  pen_set_swatch(pen, palette_get(activity), 1);
  pen_fill(pen, x, y, width, height);
}

/* Where a transfer ran beside a kernel, each has half of the height, as their lanes do in the timeline. */
static void paint_part(const Pen *pen, TimingPart part, double x, double width, double height) {
  static const Activity halves[TIMING_PART_COUNT][2] = {[TIMING_TRANSFER] = {ACTIVITY_WRITE, ACTIVITY_WRITE},
                                                        [TIMING_BOTH] = {ACTIVITY_WRITE, ACTIVITY_KERNEL},
                                                        [TIMING_KERNEL] = {ACTIVITY_KERNEL, ACTIVITY_KERNEL},
                                                        [TIMING_HOST] = {ACTIVITY_WAIT, ACTIVITY_WAIT}};
  paint_activity(pen, halves[part][0], x, 0, width, height / 2);
  paint_activity(pen, halves[part][1], x, height / 2, width, height / 2);
}

/* An edge in the colour of the paper keeps it legible over the bar. */
static void paint_whisker(const Pen *pen, double from, double to, double middle) {
  for (int edge = 1; edge >= 0; edge--) {
    pen_set_colour(pen, edge ? &pen->paper : &pen->ink, edge ? 0.7 : 1);
    pen_fill(pen, from, middle - 1 - edge, to - from, 2 + 2 * edge);
    pen_fill(pen, from - edge, middle - WHISKER_HEIGHT / 2.0, 1 + 2 * edge, WHISKER_HEIGHT);
    pen_fill(pen, to - edge, middle - WHISKER_HEIGHT / 2.0, 1 + 2 * edge, WHISKER_HEIGHT);
  }
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer unused) {
  const TimingBar *self = RIFFLE_TIMING_BAR(area);
  const Timing *timing = &self->timing;
  if (!(timing->typical > 0))
    return;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  double scale = (width - 2) / MAX(self->longest, timing->typical), length = MAX(round(timing->typical * scale), 1);
  /* A time whose parts are unknown is hollow, since any colour would name one. */
  if (!timing_is_split(timing)) {
    pen_set_ink(&pen, INK_FAINT);
    pen_fill(&pen, 0, 0, length, height);
    pen_set_ink(&pen, INK_DIM);
    pen_outline(&pen, 0, 0, length, height, 1);
  }
  double share = 0;
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++) {
    double x = round(share * length);
    share = MIN(share + timing->shares[part], 1);
    paint_part(&pen, part, x, round(share * length) - x, height);
  }
  if (timing->count > 1)
    paint_whisker(&pen, round(timing->low * scale), round(timing->high * scale), height / 2.0);
}

static void timing_bar_init(TimingBar *self) {
  g_object_set(self, "content-width", MIN_BAR_WIDTH, "content-height", BAR_HEIGHT, "hexpand", TRUE, "valign",
               GTK_ALIGN_CENTER, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
}

static void timing_bar_class_init(TimingBarClass *class) {
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static char *dup_description(const Timing *timing) {
  GString *text = g_string_new(duration_text(timing->typical).text);
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++) {
    if (timing->shares[part] > 0)
      g_string_append_printf(text, "\n%s: %s", label_of(part),
                             duration_text(timing->shares[part] * timing->typical).text);
  }
  return g_string_free(text, FALSE);
}

GtkWidget *timing_bar_new(const Timing *timing, double longest) {
  TimingBar *self = g_object_new(timing_bar_get_type(), NULL);
  self->timing = *timing;
  self->longest = longest;
  g_autofree char *description = timing->typical > 0 ? dup_description(timing) : g_strdup("Not measured");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self), description);
  widget_set_accessible_name(GTK_WIDGET(self), description);
  return GTK_WIDGET(self);
}

static void draw_key(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer part) {
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  paint_part(&pen, GPOINTER_TO_UINT(part), 0, width, height);
}

GtkWidget *timing_legend_new(void) {
  GtkWidget *legend = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++) {
    GtkWidget *key = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", KEY_SIZE, "content-height", KEY_SIZE,
                                  "valign", GTK_ALIGN_CENTER, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(key), draw_key, GUINT_TO_POINTER(part), NULL);
    gtk_box_append(GTK_BOX(legend),
                   box_new(GTK_ORIENTATION_HORIZONTAL, 4, key, label_new(label_of(part), "caption"), NULL));
  }
  gtk_widget_set_tooltip_text(legend, "“Both” is a transfer beside a kernel. In “host only” neither ran.\n"
                                      "A whisker spans the passes, less the fastest and the slowest tenth.");
  return legend;
}
