#include "link/rate-view.h"

#include "link/rate-chart.h"
#include "support/units.h"
#include "widgets/labels.h"

#define SAMPLE_WIDTH 22
#define LEGEND_COLUMNS 3

struct _RateView {
  GtkBox parent;
  GPtrArray *plots;
  LinkRate link;
  GtkStringList *titles;
  GtkDropDown *picker;
  GtkWidget *area;
  GtkGrid *legend;
  GPtrArray *rates; /* the legend's labels, by curve */
};

G_DEFINE_FINAL_TYPE(RateView, rate_view, GTK_TYPE_BOX)

static Plot *get_plot(RateView *self) {
  guint index = gtk_drop_down_get_selected(self->picker);
  return index < self->plots->len ? self->plots->pdata[index] : NULL;
}

static RateChart chart_of(RateView *self) {
  const Plot *plot = get_plot(self);
  BenchDirection direction = plot && plot->suite != BENCH_UPDATES ? plot->direction : BENCH_NO_DIRECTION;
  double ceiling = direction == BENCH_UPLOAD     ? self->link.upload
                   : direction == BENCH_DOWNLOAD ? self->link.download
                                                 : 0;
  return (RateChart){plot, ceiling, gtk_widget_get_width(self->area), gtk_widget_get_height(self->area)};
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer self) {
  RateChart chart = chart_of(self);
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(GTK_WIDGET(area), NULL);
  Pen pen = {cairo, text};
  gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(area)), &pen.ink);
  if (chart.plot)
    rate_chart_draw(&chart, &pen);
}

static gboolean on_query_tooltip(RateView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  RateChart chart = chart_of(self);
  const BenchResult *point = chart.plot ? rate_chart_pick(&chart, x, y) : NULL;
  if (!point)
    return FALSE;
  g_autofree char *text = g_strdup_printf(
      "%s, %s: %s\n%s, the median of %u runs", point->method, size_text(point->bytes).text,
      rate_text(bench_result_get_rate(point), "B/s").text, duration_text(point->median_seconds).text, point->runs);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void draw_sample(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer style) {
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  rate_chart_draw_sample(&pen, GPOINTER_TO_UINT(style), width, height);
}

static void on_toggled(GtkCheckButton *box, Curve *curve) {
  curve->is_hidden = !gtk_check_button_get_active(box);
  gtk_widget_queue_draw(RIFFLE_RATE_VIEW(gtk_widget_get_ancestor(GTK_WIDGET(box), rate_view_get_type()))->area);
}

static void add_to_legend(RateView *self, Curve *curve) {
  GtkWidget *sample = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SAMPLE_WIDTH, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(sample), draw_sample, GUINT_TO_POINTER(curve->style), NULL);
  GtkWidget *rate = label_new("", "caption dim-label numeric");
  GtkWidget *line = box_new(GTK_ORIENTATION_HORIZONTAL, 6, sample, label_new_shrinking(curve->method, ""), rate, NULL);
  GtkWidget *box = g_object_new(GTK_TYPE_CHECK_BUTTON, "active", !curve->is_hidden, "child", line, NULL);
  widget_set_accessible_name(box, curve->method);
  g_signal_connect(box, "toggled", G_CALLBACK(on_toggled), curve);
  int place = (int)self->rates->len;
  gtk_grid_attach(self->legend, box, place % LEGEND_COLUMNS, place / LEGEND_COLUMNS, 1, 1);
  g_ptr_array_add(self->rates, rate);
}

static void show_plot(RateView *self) {
  const Plot *plot = get_plot(self);
  for (guint i = 0; plot && i < plot->curves->len; i++) {
    Curve *curve = plot->curves->pdata[i];
    if (i == self->rates->len)
      add_to_legend(self, curve);
    GtkWidget *rate = self->rates->pdata[i];
    gtk_label_set_label(GTK_LABEL(rate),
                        curve->moves_nothing ? "no copy" : rate_text(curve_get_rate(curve), "B/s").text);
    gtk_widget_set_sensitive(gtk_widget_get_ancestor(rate, GTK_TYPE_CHECK_BUTTON), !curve->moves_nothing);
  }
  gtk_widget_queue_draw(self->area);
}

static void on_picked(RateView *self) {
  for (GtkWidget *box = NULL; (box = gtk_widget_get_first_child(GTK_WIDGET(self->legend)));)
    gtk_grid_remove(self->legend, box);
  g_ptr_array_set_size(self->rates, 0);
  show_plot(self);
}

static void rate_view_init(RateView *self) {
  g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, "spacing", 6, NULL);
  self->plots = plots_new();
  self->rates = g_ptr_array_new();
  self->titles = gtk_string_list_new(NULL);
  self->picker = GTK_DROP_DOWN(gtk_drop_down_new(G_LIST_MODEL(self->titles), NULL));
  widget_set_accessible_name(GTK_WIDGET(self->picker), "Plot");
  g_signal_connect_swapped(self->picker, "notify::selected", G_CALLBACK(on_picked), self);
  self->area = g_object_new(GTK_TYPE_DRAWING_AREA, "vexpand", TRUE, "has-tooltip", TRUE, "accessible-role",
                            GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_widget_add_css_class(self->area, "caption");
  widget_set_accessible_name(self->area, "Rate against size");
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->area), draw, self, NULL);
  g_signal_connect_swapped(self->area, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
  self->legend = g_object_new(GTK_TYPE_GRID, "column-homogeneous", TRUE, "column-spacing", 18, NULL);
  GtkWidget *hint =
      label_new_shrinking("Rate against size. The legend has each rate at the largest size.", "caption dim-label");
  gtk_box_append(GTK_BOX(self), box_new(GTK_ORIENTATION_HORIZONTAL, 12, self->picker, hint, NULL));
  gtk_box_append(GTK_BOX(self), self->area);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->legend));
}

static void finalize(GObject *object) {
  RateView *self = RIFFLE_RATE_VIEW(object);
  g_ptr_array_unref(self->plots);
  g_ptr_array_unref(self->rates);
  G_OBJECT_CLASS(rate_view_parent_class)->finalize(object);
}

static void rate_view_class_init(RateViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "rateview");
}

void rate_view_clear(RateView *self) {
  gtk_string_list_splice(self->titles, 0, self->plots->len, NULL);
  g_ptr_array_set_size(self->plots, 0);
  self->link = (LinkRate){0};
  on_picked(self);
}

void rate_view_add(RateView *self, const BenchResult *result) {
  guint before = self->plots->len;
  const Plot *plot = plots_add(self->plots, result);
  if (self->plots->len > before)
    gtk_string_list_append(self->titles, plot->title);
  if (plot == get_plot(self))
    show_plot(self);
}

void rate_view_set_link(RateView *self, LinkRate link) {
  self->link = link;
  gtk_widget_queue_draw(self->area);
}

const GPtrArray *rate_view_get_plots(RateView *self) {
  return self->plots;
}

void rate_view_pick(RateView *self, const Plot *plot) {
  guint index = 0;
  if (g_ptr_array_find(self->plots, plot, &index))
    gtk_drop_down_set_selected(self->picker, index);
}
