/* The stretch of time that a chart shows, and how zooming and panning move it. */
#pragma once

#include "diagnose/spans.h"
#include "timeline/timeline.h"

/* In nanoseconds. */
#define SHORTEST_SPAN 20

static inline Span span_shift(Span span, gint64 by) {
  return (Span){span.begin + by, span.end + by};
}

/* A `factor` above 1 zooms in. What lies at `anchor`, from 0 at the left to 1 at the right, stays there. */
Span span_zoom(Span span, double factor, double anchor, Span limits);
/* Moves later by a share of the span's length. */
Span span_pan(Span span, double share, Span limits);

/* The least span that holds both. */
Span span_join(Span span, Span other);
/* Of `length`, with the same middle. */
Span span_resize(Span span, gint64 length, Span limits);

/* The least of 1, 2, 5, 10, 20... times a power of ten that reaches `value`. */
double round_step(double value);
