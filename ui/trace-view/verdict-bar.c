#include "trace-view/verdict-bar.h"

#include "chart/palette.h"
#include "trace-view/findings-text.h"
#include "widgets/labels.h"

#define BAR_WIDTH 240
#define BAR_HEIGHT 20
#define TEXT_PADDING 3

/* No instant lies in two of them. */
typedef enum {
  PART_TRANSFERS,
  PART_BOTH,
  PART_KERNELS,
  PART_IDLE,
  PART_COUNT
} Part;

static const struct {
  const char *name, *meaning;
  Activity colour;
} parts[PART_COUNT] = {
    [PART_TRANSFERS] = {.name = "transfers", .meaning = "Transfers alone", .colour = ACTIVITY_WRITE},
    [PART_BOTH] = {.name = "both", .meaning = "Transfers and kernels at once", .colour = ACTIVITY_KERNEL},
    [PART_KERNELS] = {.name = "kernels", .meaning = "Kernels alone", .colour = ACTIVITY_KERNEL},
    [PART_IDLE] = {.name = "idle", .meaning = "Idle, waiting for the host or the driver", .colour = ACTIVITY_WAIT},
};

struct _VerdictBar {
  GtkBox parent;
  GtkWidget *verdict, *bar;
  double shares[PART_COUNT];
};

G_DEFINE_FINAL_TYPE(VerdictBar, verdict_bar, GTK_TYPE_BOX)

static void write_caption(const Pen *pen, Part part, double share, double x, double width, double height) {
  /* The verdict counts all the time of transfers or of kernels, and so gives a larger share. */
  gboolean is_alone = part == PART_TRANSFERS || part == PART_KERNELS;
  g_autofree char *brief = g_strdup_printf("%.0f%%", 100 * share);
  g_autofree char *full = g_strconcat(parts[part].name, is_alone ? " only " : " ", brief, NULL);
  const char *captions[] = {full, parts[part].name, brief};
  pen_set_ink_over(pen, palette_get(parts[part].colour));
  for (gsize i = 0; i < G_N_ELEMENTS(captions); i++) {
    if (pen_measure(pen, captions[i]) <= width - 2 * TEXT_PADDING) {
      pen_write(pen, captions[i], x + width / 2, height / 2, 0.5);
      return;
    }
  }
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data) {
  const VerdictBar *self = data;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  pen_set_ink(&pen, INK_FAINT);
  pen_fill(&pen, 0, 0, width, height);
  double elapsed = 0;
  for (Part part = 0; part < PART_COUNT; part++) {
    double x = round(elapsed * width);
    elapsed += self->shares[part];
    double part_width = round(elapsed * width) - x;
    pen_set_swatch(&pen, palette_get(parts[part].colour), 1);
    pen_fill(&pen, x, 0, part_width, height);
    /* The colour of transfers goes on along the edges of the kernels that hide them. */
    if (part == PART_BOTH) {
      pen_set_swatch(&pen, palette_get(ACTIVITY_WRITE), 1);
      pen_fill(&pen, x, 0, part_width, TEXT_PADDING);
      pen_fill(&pen, x, height - TEXT_PADDING, part_width, TEXT_PADDING);
    }
    write_caption(&pen, part, self->shares[part], x, part_width, height);
  }
}

static void show_figures(VerdictBar *self, const Figures *figures) {
  const double *of = figures->of;
  double shorter = MIN(of[FIGURE_TRANSFER_TIME], of[FIGURE_KERNEL_TIME]);
  double both = isnan(of[FIGURE_OVERLAP]) ? 0 : of[FIGURE_OVERLAP] * shorter;
  double seconds[PART_COUNT] = {[PART_TRANSFERS] = of[FIGURE_TRANSFER_TIME] - both,
                                [PART_BOTH] = both,
                                [PART_KERNELS] = of[FIGURE_KERNEL_TIME] - both,
                                [PART_IDLE] = of[FIGURE_IDLE_TIME]};
  g_autoptr(GString) text = g_string_new("Where the time went");
  for (Part part = 0; part < PART_COUNT; part++) {
    self->shares[part] = seconds[part] / of[FIGURE_TIME];
    g_string_append_printf(text, "\n%s: %s, %.0f%%", parts[part].meaning, duration_text(seconds[part]).text,
                           100 * self->shares[part]);
  }
  gtk_widget_set_tooltip_text(self->bar, text->str);
  widget_set_accessible_name(self->bar, text->str);
  gtk_widget_queue_draw(self->bar);
}

void verdict_bar_show(VerdictBar *self, const Diagnosis *diagnosis, const char *excuse) {
  g_autofree char *verdict = diagnosis ? findings_dup_verdict(diagnosis) : g_strdup(excuse);
  label_set(GTK_LABEL(self->verdict), verdict);
  gtk_widget_set_tooltip_text(self->verdict, gtk_label_get_text(GTK_LABEL(self->verdict)));
  gtk_widget_set_css_classes(self->verdict, (const char *[]){diagnosis ? "heading" : "dim-label", NULL});
  gboolean has_times = diagnosis && diagnosis->is_timed && diagnosis->figures.of[FIGURE_TIME] > 0;
  gtk_widget_set_visible(self->bar, has_times);
  if (has_times)
    show_figures(self, &diagnosis->figures);
}

static void verdict_bar_init(VerdictBar *self) {
  self->verdict = label_new_shrinking("", "");
  g_object_set(self->verdict, "wrap", TRUE, "lines", 2, NULL);
  gtk_widget_set_size_request(self->verdict, -1, BAR_HEIGHT);
  self->bar = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", BAR_WIDTH, "content-height", BAR_HEIGHT, "overflow",
                           GTK_OVERFLOW_HIDDEN, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->bar), draw, self, NULL);
  gtk_box_set_spacing(GTK_BOX(self), 12);
  gtk_box_append(GTK_BOX(self), self->verdict);
  gtk_box_append(GTK_BOX(self), self->bar);
}

static void verdict_bar_class_init(VerdictBarClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "verdictbar");
}
