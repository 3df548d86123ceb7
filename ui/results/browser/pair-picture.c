#include "results/browser/pair-picture.h"

#include "results/result-colours.h"
#include "support/units.h"

#include <math.h>

#define TEXT_HEIGHT 18
#define GAP 12
#define STRIP_GAP 4
#define LARGEST_CELL 14
/* From this size up, a line parts each bit from the next. */
#define RULED_CELL 5
/* Cairo makes no larger image. */
#define MAX_STENCIL_SIDE 32767
#define CLEAR_OPACITY 28
#define HIDDEN_OPACITY 0.6

typedef enum {
  PANEL_PROBE,
  PANEL_RECORD,
  PANEL_DIFFERENCE,
  PANEL_COUNT
} Panel;

typedef enum {
  BIT_CLEAR,
  BIT_SET,
  BIT_HIDDEN,
} BitState;

typedef struct {
  gsize columns;
  double cell_width, cell_height;
} Grid;

gboolean pair_picture_hides(const PairPicture *picture, gsize index) {
  return picture->shape.is_masked && (picture->values.probe[index] == 0 || picture->values.record[index] == 0);
}

gboolean pair_picture_differs(const PairPicture *picture, gsize index) {
  return picture->values.probe[index] != picture->values.record[index] && !pair_picture_hides(picture, index);
}

static BitState get_state(const PairPicture *picture, Panel panel, gsize bit) {
  if (panel == PANEL_DIFFERENCE && pair_picture_hides(picture, bit))
    return BIT_HIDDEN;
  if (panel == PANEL_DIFFERENCE)
    return pair_picture_differs(picture, bit) ? BIT_SET : BIT_CLEAR;
  double value = (panel == PANEL_PROBE ? picture->values.probe : picture->values.record)[bit];
  if (picture->shape.is_masked && value == 0)
    return BIT_HIDDEN;
  return value > 0 ? BIT_SET : BIT_CLEAR;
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

/* A stencil with a pixel for each bit costs the same to paint however many there are. */
static void paint_states(const Pen *pen, const PairPicture *picture, Panel panel, Grid grid, const guint8 *opacities) {
  gsize count = picture->values.count;
  cairo_surface_t *stencil =
      cairo_image_surface_create(CAIRO_FORMAT_A8, (int)grid.columns, (int)divide_up(count, grid.columns));
  guint8 *pixels = cairo_image_surface_get_data(stencil);
  gsize stride = (gsize)cairo_image_surface_get_stride(stencil);
  for (gsize bit = 0; bit < count; bit++)
    pixels[bit / grid.columns * stride + bit % grid.columns] = opacities[get_state(picture, panel, bit)];
  cairo_surface_mark_dirty(stencil);
  cairo_pattern_t *pattern = cairo_pattern_create_for_surface(stencil);
  cairo_matrix_t scale;
  cairo_matrix_init_scale(&scale, 1 / grid.cell_width, 1 / grid.cell_height);
  cairo_pattern_set_matrix(pattern, &scale);
  cairo_pattern_set_filter(pattern,
                           MAX(grid.cell_width, grid.cell_height) < 1 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
  cairo_mask(pen->cairo, pattern);
  cairo_pattern_destroy(pattern);
  cairo_surface_destroy(stencil);
}

static void paint_bits(const Pen *pen, const PairPicture *picture, Panel panel, Grid grid) {
  if (panel == PANEL_DIFFERENCE)
    pen_set_colour(pen, &RESULT_ORANGE, 1);
  paint_states(pen, picture, panel, grid,
               (const guint8[]){[BIT_CLEAR] = CLEAR_OPACITY, [BIT_SET] = 255, [BIT_HIDDEN] = 0});
  pen_set_colour(pen, &RESULT_BLUE, HIDDEN_OPACITY);
  if (picture->shape.is_masked)
    paint_states(pen, picture, panel, grid, (const guint8[]){[BIT_HIDDEN] = 255});
  if (MIN(grid.cell_width, grid.cell_height) < RULED_CELL)
    return;
  gsize rows = divide_up(picture->values.count, grid.columns);
  pen_set_colour(pen, &pen->paper, 1);
  for (gsize column = 1; column <= grid.columns; column++)
    pen_fill(pen, (double)column * grid.cell_width - 1, 0, 1, (double)rows * grid.cell_height);
  for (gsize row = 1; row <= rows; row++)
    pen_fill(pen, 0, (double)row * grid.cell_height - 1, (double)grid.columns * grid.cell_width, 1);
}

static const char *get_title(const PairPicture *picture, Panel panel) {
  const char *titles[PANEL_COUNT] = {picture->probe_title, picture->record_title, "Differing"};
  return titles[panel];
}

/* Whole pixels keep the cells even. */
static double round_cell(double size) {
  return size < 1 ? size : floor(MIN(size, LARGEST_CELL));
}

static void draw_side_by_side(const Pen *pen, const PairPicture *picture, int width, int height) {
  double room = MAX(floor((width - (PANEL_COUNT - 1) * GAP) / (double)PANEL_COUNT), 1);
  gsize columns = choose_columns(picture->values.count, room, height - TEXT_HEIGHT);
  double cell = round_cell(measure_cell(picture->values.count, columns, room, height - TEXT_HEIGHT));
  for (Panel panel = 0; panel < PANEL_COUNT; panel++) {
    cairo_save(pen->cairo);
    cairo_translate(pen->cairo, panel * (room + GAP), TEXT_HEIGHT);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, get_title(picture, panel), 0, -TEXT_HEIGHT / 2.0, 0);
    paint_bits(pen, picture, panel, (Grid){columns, cell, cell});
    cairo_restore(pen->cairo);
  }
}

/* Rows that rotate are long, so the panels are strips above each other, in which a column lines up. */
static void draw_strips(const Pen *pen, const PairPicture *picture, int width, int height) {
  double left = 0;
  for (Panel panel = 0; panel < PANEL_COUNT; panel++)
    left = MAX(left, ceil(pen_measure(pen, get_title(picture, panel))) + GAP / 2.0);
  double room = floor((height - (PANEL_COUNT - 1) * STRIP_GAP) / (double)PANEL_COUNT);
  double rows = (double)divide_up(picture->values.count, picture->row_bits);
  double across = MAX(width - left, 1) / (double)picture->row_bits;
  Grid grid = {picture->row_bits, across < RULED_CELL ? across : round_cell(across), round_cell(room / rows)};
  double strip = MAX(ceil(rows * grid.cell_height), TEXT_HEIGHT);
  for (Panel panel = 0; panel < PANEL_COUNT; panel++) {
    cairo_save(pen->cairo);
    cairo_translate(pen->cairo, left, panel * (strip + STRIP_GAP));
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, get_title(picture, panel), -left, TEXT_HEIGHT / 2.0, 0);
    paint_bits(pen, picture, panel, grid);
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

static void draw_vectors(const Pen *pen, const PairPicture *picture, int width, int height) {
  const PairValues *values = &picture->values;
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
  pen_write(pen, picture->probe_title, plot.left, TEXT_HEIGHT / 2.0, 0);
  stroke_vector(pen, &plot, values->probe, values->count);
  pen_set_colour(pen, &RESULT_ORANGE, 0.85);
  pen_write(pen, picture->record_title, plot.left + pen_measure(pen, picture->probe_title) + GAP, TEXT_HEIGHT / 2.0, 0);
  stroke_vector(pen, &plot, values->record, values->count);
}

void pair_picture_draw(const PairPicture *picture, const Pen *pen, int width, int height) {
  gsize row_bits = picture->row_bits, count = picture->values.count;
  if (picture->shape.type != ELEMENT_BITS)
    draw_vectors(pen, picture, width, height);
  else if (row_bits > 0 && row_bits < count && MAX(row_bits, count / row_bits) <= MAX_STENCIL_SIDE)
    draw_strips(pen, picture, width, height);
  else
    draw_side_by_side(pen, picture, width, height);
}
