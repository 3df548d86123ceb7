#include "results/browser/pair-view.h"

#include "results/result-colours.h"
#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

#define LEAST_HEIGHT 72
#define TEXT_HEIGHT 18
#define GAP 12
#define LARGEST_CELL 14
/* From this size up, a line parts each bit from the next. */
#define RULED_CELL 5

typedef enum {
  PANEL_PROBE,
  PANEL_RECORD,
  PANEL_DIFFERENCE,
  PANEL_COUNT
} Panel;

struct _PairView {
  GtkBox parent;
  GtkLabel *caption;
  GtkWidget *picture;
  PairValues values;
  gboolean holds_bits;
};

G_DEFINE_FINAL_TYPE(PairView, pair_view, GTK_TYPE_BOX)

static gboolean is_lit(const PairValues *values, Panel panel, gsize bit) {
  if (panel == PANEL_DIFFERENCE)
    return values->probe[bit] != values->record[bit];
  return (panel == PANEL_PROBE ? values->probe : values->record)[bit] != 0;
}

static double measure_cell(gsize bits, gsize columns, double width, double height) {
  return MIN(width / (double)columns, height / (double)divide_up(bits, columns));
}

/* Rows hold whole bytes, in the power of two that makes the cells largest. */
static gsize choose_columns(gsize bits, double width, double height) {
  gsize columns = 8;
  while (columns < bits && measure_cell(bits, 2 * columns, width, height) > measure_cell(bits, columns, width, height))
    columns *= 2;
  return columns;
}

/* A mask with a pixel for each bit costs the same to paint however many there are. */
static void paint_bits(const Pen *pen, const PairValues *values, Panel panel, gsize columns, double cell) {
  int rows = (int)divide_up(values->count, columns);
  cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)columns, rows);
  guint8 *pixels = cairo_image_surface_get_data(mask);
  gsize stride = (gsize)cairo_image_surface_get_stride(mask);
  for (gsize bit = 0; bit < values->count; bit++)
    pixels[bit / columns * stride + bit % columns] = is_lit(values, panel, bit) ? 255 : 28;
  cairo_surface_mark_dirty(mask);
  cairo_pattern_t *pattern = cairo_pattern_create_for_surface(mask);
  cairo_matrix_t scale;
  cairo_matrix_init_scale(&scale, 1 / cell, 1 / cell);
  cairo_pattern_set_matrix(pattern, &scale);
  cairo_pattern_set_filter(pattern, cell < 1 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
  cairo_mask(pen->cairo, pattern);
  cairo_pattern_destroy(pattern);
  cairo_surface_destroy(mask);
  if (cell < RULED_CELL)
    return;
  pen_set_colour(pen, &pen->paper, 1);
  for (gsize column = 1; column <= columns; column++)
    pen_fill(pen, (double)column * cell - 1, 0, 1, rows * cell);
  for (int row = 1; row <= rows; row++)
    pen_fill(pen, 0, row * cell - 1, (double)columns * cell, 1);
}

static void draw_bits(const Pen *pen, const PairValues *values, int width, int height) {
  static const char *const titles[PANEL_COUNT] = {"Probe", "Record", "Differing"};
  double room = MAX(floor((width - (PANEL_COUNT - 1) * GAP) / (double)PANEL_COUNT), 1);
  gsize columns = choose_columns(values->count, room, height - TEXT_HEIGHT);
  double cell = MIN(measure_cell(values->count, columns, room, height - TEXT_HEIGHT), LARGEST_CELL);
  for (Panel panel = 0; panel < PANEL_COUNT; panel++) {
    cairo_save(pen->cairo);
    cairo_translate(pen->cairo, panel * (room + GAP), TEXT_HEIGHT);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, titles[panel], 0, -TEXT_HEIGHT / 2.0, 0);
    if (panel == PANEL_DIFFERENCE)
      pen_set_colour(pen, &RESULT_ORANGE, 1);
    paint_bits(pen, values, panel, columns, cell < 1 ? cell : floor(cell));
    cairo_restore(pen->cairo);
  }
}

typedef struct {
  double left, width, bottom, height;
  double lowest, highest;
} Plot;

/* Halving first keeps the differences of the largest doubles finite. */
static double y_of(const Plot *plot, double value) {
  double span = plot->highest / 2 - plot->lowest / 2;
  return plot->bottom - plot->height * (span > 0 ? (value / 2 - plot->lowest / 2) / span : 0.5);
}

/* Where several values share a pixel, the line visits the lowest and the highest of them. */
static void stroke_vector(const Pen *pen, const Plot *plot, const double *values, gsize count) {
  gsize group = divide_up(count, (guint64)MAX(plot->width, 1));
  for (gsize first = 0; first < count; first += group) {
    double lowest = values[first], highest = lowest;
    for (gsize i = first; i < MIN(first + group, count); i++) {
      lowest = MIN(lowest, values[i]);
      highest = MAX(highest, values[i]);
    }
    double x = plot->left + plot->width * ((double)first + 0.5) / (double)count;
    cairo_line_to(pen->cairo, x, y_of(plot, lowest));
    cairo_line_to(pen->cairo, x, y_of(plot, highest));
  }
  cairo_set_line_width(pen->cairo, count == 1 ? 6 : 1.25);
  cairo_set_line_cap(pen->cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(pen->cairo);
}

static void draw_vectors(const Pen *pen, const PairValues *values, int width, int height) {
  Plot plot = {.bottom = height - TEXT_HEIGHT / 2.0, .height = height - 2 * TEXT_HEIGHT};
  for (gsize i = 0; i < values->count; i++) {
    plot.lowest = MIN(plot.lowest, MIN(values->probe[i], values->record[i]));
    plot.highest = MAX(plot.highest, MAX(values->probe[i], values->record[i]));
  }
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(low, sizeof low, "%.3g", plot.lowest);
  g_ascii_formatd(high, sizeof high, "%.3g", plot.highest);
  plot.left = MAX(pen_measure(pen, low), pen_measure(pen, high)) + GAP / 2.0;
  plot.width = width - plot.left;
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, low, plot.left - GAP / 2.0, plot.bottom, 1);
  pen_write(pen, high, plot.left - GAP / 2.0, plot.bottom - plot.height, 1);
  pen_set_ink(pen, 2 * INK_GRID);
  pen_fill(pen, plot.left, y_of(&plot, 0), plot.width, 1);
  pen_set_colour(pen, &RESULT_BLUE, 1);
  pen_write(pen, "Probe", plot.left, TEXT_HEIGHT / 2.0, 0);
  stroke_vector(pen, &plot, values->probe, values->count);
  pen_set_colour(pen, &RESULT_ORANGE, 0.85);
  pen_write(pen, "Record", plot.left + pen_measure(pen, "Probe") + GAP, TEXT_HEIGHT / 2.0, 0);
  stroke_vector(pen, &plot, values->record, values->count);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer view) {
  PairView *self = view;
  if (!self->values.record)
    return;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  if (self->holds_bits)
    draw_bits(&pen, &self->values, width, height);
  else
    draw_vectors(&pen, &self->values, width, height);
}

static void pair_view_init(PairView *self) {
  self->caption = GTK_LABEL(label_new_wrapping("", "caption"));
  self->picture = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", LEAST_HEIGHT, "vexpand", TRUE,
                               "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_accessible_update_relation(GTK_ACCESSIBLE(self->picture), GTK_ACCESSIBLE_RELATION_LABELLED_BY, self->caption,
                                 NULL, -1);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->picture), draw, self, NULL);
}

static void finalize(GObject *object) {
  pair_values_clear(&RIFFLE_PAIR_VIEW(object)->values);
  G_OBJECT_CLASS(pair_view_parent_class)->finalize(object);
}

static void pair_view_class_init(PairViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "pairview");
}

PairView *pair_view_new(GtkWidget *button) {
  PairView *self = g_object_new(pair_view_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  gtk_box_append(GTK_BOX(self), box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->caption, button, NULL));
  gtk_box_append(GTK_BOX(self), self->picture);
  return self;
}

static char *dup_difference(const PairValues *values, Shape shape) {
  gsize differing = 0;
  for (gsize i = 0; i < values->count; i++)
    differing += values->probe[i] != values->record[i];
  return g_strdup_printf("%s of %s %s differ", count_text(differing).text, count_text(shape.dimension).text,
                         shape.type == ELEMENT_BITS ? "bits" : "values");
}

void pair_view_show(PairView *self, const PairReader *reader, guint64 probe, guint64 record) {
  g_autoptr(GError) error = NULL;
  pair_view_clear(self);
  if (!pair_reader_read(reader, probe, record, &self->values, &error)) {
    label_set(self->caption, error->message);
    return;
  }
  self->holds_bits = reader->scoring.shape.type == ELEMENT_BITS;
  g_autofree char *difference = dup_difference(&self->values, reader->scoring.shape);
  g_autofree char *caption = g_strdup_printf("Record %" G_GUINT64_FORMAT ": %s", record, difference);
  label_set(self->caption, caption);
}

void pair_view_clear(PairView *self) {
  pair_values_clear(&self->values);
  label_set(self->caption, "");
  gtk_widget_queue_draw(self->picture);
}
