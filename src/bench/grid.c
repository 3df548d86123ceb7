#include "bench/grid.h"

#define LINE_WIDTH 116
#define GAP 2

struct Grid {
  GPtrArray *cells; /* row by row */
  guint rows;
};

Grid *grid_new(void) {
  Grid *grid = g_new(Grid, 1);
  *grid = (Grid){g_ptr_array_new_with_free_func(g_free)};
  return grid;
}

void grid_free(Grid *grid) {
  g_ptr_array_unref(grid->cells);
  g_free(grid);
}

void grid_start_row(Grid *grid) {
  grid->rows++;
}

void grid_add(Grid *grid, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(grid->cells, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

static guint count_columns(const Grid *grid) {
  return grid->cells->len / grid->rows;
}

static const char *cell_at(const Grid *grid, guint row, guint column) {
  return grid->cells->pdata[row * count_columns(grid) + column];
}

static int width_of(const Grid *grid, guint column) {
  glong width = 0;
  for (guint row = 0; row < grid->rows; row++)
    width = MAX(width, g_utf8_strlen(cell_at(grid, row, column), -1));
  return (int)width;
}

static int padding_of(const Grid *grid, guint row, guint column) {
  return width_of(grid, column) - (int)g_utf8_strlen(cell_at(grid, row, column), -1);
}

void grid_print(const Grid *grid, FILE *stream) {
  for (guint first = 1, end = 1; first < count_columns(grid); first = end) {
    int width = GAP + width_of(grid, 0);
    do
      width += GAP + width_of(grid, end++);
    while (end < count_columns(grid) && width + GAP + width_of(grid, end) <= LINE_WIDTH);
    for (guint row = 0; row < grid->rows; row++) {
      fprintf(stream, "%*s%s%*s", GAP, "", cell_at(grid, row, 0), padding_of(grid, row, 0), "");
      for (guint column = first; column < end; column++)
        fprintf(stream, "%*s%s", GAP + padding_of(grid, row, column), "", cell_at(grid, row, column));
      fputc('\n', stream);
    }
    fputc('\n', stream);
  }
}
