/* Draws a probe beside a record: their bits and those that differ, or a plot of the two vectors. */
#pragma once

#include "chart/pen.h"
#include "job/pair-reader.h"

typedef struct {
  PairValues values;
  Shape shape;
  gsize row_bits; /* 0 where the bits may wrap anywhere */
  const char *probe_title, *record_title;
} PairPicture;

/* Whether a mask on either side hides this value. */
gboolean pair_picture_hides(const PairPicture *picture, gsize index);
gboolean pair_picture_differs(const PairPicture *picture, gsize index);
void pair_picture_draw(const PairPicture *picture, const Pen *pen, int width, int height);
