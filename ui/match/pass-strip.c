#include "match/pass-strip.h"

#include "chart/words.h"
#include "widgets/labels.h"

#include <math.h>

#define HEIGHT 44
#define CAPTION_HEIGHT 16
#define MARK_ROOM 6
#define NARROWEST_BAR 4
#define WIDEST_BAR 14
/* The scale reaches this far above the usual passes, so that one stall does not flatten them all. */
#define HEADROOM 1.15

struct _PassStrip {
  GtkDrawingArea parent;
  const Tuning *tuning;
  Span picked;
};

G_DEFINE_FINAL_TYPE(PassStrip, pass_strip, GTK_TYPE_DRAWING_AREA)

/* Each stretch has an equal part of the width, and shows as many of its last passes as fit there. So a mark stays in
 * view however fast the passes come. */
typedef struct {
  const Stretch *stretch;
  double left, width, step;
  guint first, count;
} Section;

static guint count_sections(PassStrip *self) {
  return self->tuning ? self->tuning->stretches->len : 0;
}

static Section lay_out_section(PassStrip *self, guint index) {
  const Stretch *stretch = self->tuning->stretches->pdata[index];
  double share = floor((double)gtk_widget_get_width(GTK_WIDGET(self)) / count_sections(self));
  Section section = {.stretch = stretch, .left = index * share + MARK_ROOM, .width = MAX(share - 2 * MARK_ROOM, 1)};
  section.step = CLAMP(floor(section.width / MAX(stretch->passes->len, 1)), NARROWEST_BAR, WIDEST_BAR);
  section.count = MIN(stretch->passes->len, (guint)(section.width / section.step));
  section.first = stretch->passes->len - section.count;
  return section;
}

static Span pass_of(const Section *section, guint bar) {
  return g_array_index(section->stretch->passes, Span, section->first + bar);
}

/* The pass nearest to `x` in the section that lies there; empty if it has none. */
static Span find_pass(PassStrip *self, double x) {
  for (guint i = count_sections(self); i-- > 0;) {
    Section section = lay_out_section(self, i);
    if (x < section.left - MARK_ROOM)
      continue;
    if (section.count == 0)
      break;
    return pass_of(&section, (guint)CLAMP((x - section.left) / section.step, 0, section.count - 1));
  }
  return (Span){0};
}

static double find_top_seconds(PassStrip *self) {
  double top = 0;
  for (guint i = 0; i < count_sections(self); i++)
    top = MAX(top, ((const Stretch *)self->tuning->stretches->pdata[i])->timing.high);
  return top * HEADROOM;
}

static char *dup_caption(PassStrip *self, guint index) {
  const Stretch *stretch = self->tuning->stretches->pdata[index];
  GString *text = g_string_new(stretch->timing.count > 0 ? duration_text(stretch->timing.typical).text : "…");
  if (count_sections(self) > 1 && stretch == tuning_get_best(self->tuning))
    g_string_append(text, ", best");
  if (stretch->change)
    g_string_append_printf(text, " · %s", stretch->change);
  return g_string_free(text, FALSE);
}

static void paint_section(PassStrip *self, const Pen *pen, guint index, const GdkRGBA *accent) {
  Section section = lay_out_section(self, index);
  double height = gtk_widget_get_height(GTK_WIDGET(self)), room = height - CAPTION_HEIGHT;
  double scale = room / (find_top_seconds(self) * NS_PER_SECOND);
  for (guint bar = 0; bar < section.count; bar++) {
    Span pass = pass_of(&section, bar);
    double length = CLAMP(round((double)span_length(pass) * scale), 1, room);
    if (pass.end == self->picked.end)
      pen_set_ink(pen, 1);
    else
      pen_set_colour(pen, accent, index + 1 == count_sections(self) ? 0.9 : 0.45);
    pen_fill(pen, section.left + bar * section.step, height - length, section.step - 1, length);
  }
  pen_set_ink(pen, INK_DIM);
  if (index > 0)
    pen_fill(pen, section.left - MARK_ROOM, 0, 1, height);
  g_autofree char *caption = dup_caption(self, index);
  pen_set_ink(pen, 1);
  pen_write_within(pen, caption, section.left, CAPTION_HEIGHT / 2.0, 0, section.width);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer unused) {
  PassStrip *self = RIFFLE_PASS_STRIP(area);
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(self), cairo);
  GdkRGBA accent = pen.ink;
  gtk_style_context_lookup_color(gtk_widget_get_style_context(GTK_WIDGET(self)), "accent_color", &accent);
  for (guint i = 0; i < count_sections(self); i++)
    paint_section(self, &pen, i, &accent);
}

static void pick(PassStrip *self, Span pass) {
  self->picked = pass;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "picked");
}

static void on_pressed(PassStrip *self, int presses, double x, double y) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  pick(self, find_pass(self, x));
}

/* Picks the bar before or after the picked one, or else the last. */
static gboolean on_step(GtkWidget *widget, GVariant *direction, gpointer unused) {
  PassStrip *self = RIFFLE_PASS_STRIP(widget);
  Span before = {0}, after = {0};
  for (guint i = 0; i < count_sections(self); i++) {
    Section section = lay_out_section(self, i);
    for (guint bar = 0; bar < section.count; bar++) {
      Span pass = pass_of(&section, bar);
      if (!self->picked.end || pass.end < self->picked.end)
        before = pass;
      else if (pass.end > self->picked.end && !after.end)
        after = pass;
    }
  }
  Span next = g_variant_get_int32(direction) < 0 || !self->picked.end ? before : after;
  if (next.end)
    pick(self, next);
  return TRUE;
}

static gboolean on_escape(GtkWidget *widget, GVariant *arguments, gpointer unused) {
  if (!RIFFLE_PASS_STRIP(widget)->picked.end)
    return FALSE;
  pick(RIFFLE_PASS_STRIP(widget), (Span){0});
  return TRUE;
}

static const Stretch *find_stretch(PassStrip *self, Span pass) {
  for (guint i = 0; pass.end && i < count_sections(self); i++) {
    const Stretch *stretch = self->tuning->stretches->pdata[i];
    guint count = stretch->passes->len;
    if (count > 0 && pass.end <= g_array_index(stretch->passes, Span, count - 1).end)
      return stretch;
  }
  return NULL;
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  PassStrip *self = RIFFLE_PASS_STRIP(widget);
  Span pass = find_pass(self, x);
  const Stretch *stretch = find_stretch(self, pass);
  if (!stretch)
    return FALSE;
  g_autofree char *spread = timing_dup_spread(&stretch->timing);
  g_autofree char *text = g_strdup_printf(
      "A pass of %s. Click to show it.\n%s: typically %s (%s)", length_text(span_length(pass)).text,
      stretch->change ? stretch->change : "These passes", duration_text(stretch->timing.typical).text, spread);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void pass_strip_init(PassStrip *self) {
  g_object_set(self, "content-height", HEIGHT, "hexpand", TRUE, "focusable", TRUE, "has-tooltip", TRUE, NULL);
  widget_set_accessible_name(GTK_WIDGET(self), "Pass times; the arrow keys pick a pass");
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}

static void pass_strip_class_init(PassStripClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->query_tooltip = query_tooltip;
  gtk_widget_class_set_css_name(widget, "passstrip");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_add_binding(widget, GDK_KEY_Left, 0, on_step, "i", -1);
  gtk_widget_class_add_binding(widget, GDK_KEY_Right, 0, on_step, "i", 1);
  gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, on_escape, NULL);
  g_signal_new("picked", pass_strip_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void pass_strip_show(PassStrip *self, const Tuning *tuning) {
  if (tuning != self->tuning)
    self->picked = (Span){0};
  self->tuning = tuning;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

Span pass_strip_get_pass(PassStrip *self) {
  return self->picked;
}

const Stretch *pass_strip_get_stretch(PassStrip *self) {
  return find_stretch(self, self->picked);
}

void pass_strip_let_go(PassStrip *self) {
  self->picked = (Span){0};
  gtk_widget_queue_draw(GTK_WIDGET(self));
}
