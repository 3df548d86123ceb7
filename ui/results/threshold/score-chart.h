/* A chart over the scores, with a threshold to drag: their histogram, or the errors that each threshold makes.
 *
 * Signal: "moved" (ScoreChart *, double threshold), when the user drags the threshold or presses an arrow key. The
 * value is a round one that the metric can score. The chart shows it only once it is set. */
#pragma once

#include "results/match-index.h"

#include <gtk/gtk.h>

typedef enum {
  SCORE_CHART_HISTOGRAM,
  SCORE_CHART_ERRORS,
} ScoreChartKind;

G_DECLARE_FINAL_TYPE(ScoreChart, score_chart, RIFFLE, SCORE_CHART, GtkDrawingArea)

ScoreChart *score_chart_new(ScoreChartKind kind);
/* Keeps a reference to `index`, which may be NULL. */
void score_chart_set_scores(ScoreChart *self, MatchIndex *index, MatchScope scope);
/* NAN is none, so that every match passes. */
void score_chart_set_threshold(ScoreChart *self, double threshold);
/* Where a score lies, in the widget's pixels. */
double score_chart_get_x(ScoreChart *self, double score);
