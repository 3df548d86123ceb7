#pragma once

#include "diagnose/figures.h"
#include "timeline/timeline.h"

/* The figures of a range of a timeline, which may still be growing. It visits every command in the range. */
Figures range_figures_measure(const Timeline *timeline, Span range);
