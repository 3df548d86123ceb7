/* A benchmark's figures, sorted into plots of rate against size with a curve for each method. */
#pragma once

#include "bench/report.h"

typedef struct {
  const char *method;
  GArray *points;         /* of BenchResult, by size */
  gboolean moves_nothing; /* so its rates are those of no link, and are left off the plot */
  gboolean is_hidden;
  guint style; /* which colour and dashes it has, the same in every plot */
} Curve;

typedef struct {
  char *title;
  BenchSuite suite;
  BenchDirection direction;
  guint64 count;
  GPtrArray *curves; /* of Curve */
} Plot;

/* An array of Plot. */
GPtrArray *plots_new(void);
/* Returns the plot that took the figure, or NULL for one of a suite that is not plotted. */
Plot *plots_add(GPtrArray *plots, const BenchResult *result);

static inline const BenchResult *curve_get_point(const Curve *curve, guint index) {
  return &g_array_index(curve->points, BenchResult, index);
}

/* At its largest size. */
double curve_get_rate(const Curve *curve);
