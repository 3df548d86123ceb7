/* A table of text, whose columns are as wide as their cells. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct Grid Grid;

Grid *grid_new(void);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

void grid_start_row(Grid *grid);
void grid_add(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Every row must have as many cells. Columns that do not fit go in further blocks, each after the first column. */
void grid_print(const Grid *grid, FILE *stream);
