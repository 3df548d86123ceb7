/* A benchmark's plots, one at a time, with a legend whose boxes hide and show each curve. */
#pragma once

#include "link/curves.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(RateView, rate_view, RIFFLE, RATE_VIEW, GtkBox)

void rate_view_clear(RateView *self);
void rate_view_add(RateView *self, const BenchResult *result);
/* Drawn as a line on plots of that direction. */
void rate_view_set_link(RateView *self, LinkRate link);
/* An array of Plot. Each lasts until the view is cleared. */
const GPtrArray *rate_view_get_plots(RateView *self);
void rate_view_pick(RateView *self, const Plot *plot);
