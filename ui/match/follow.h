#pragma once

#include "chart/span.h"
#include "match/run.h"

/* What to show of a run until the user moves: its live edge, or its latest pass. */
Span span_follow(const RunFacts *facts);
