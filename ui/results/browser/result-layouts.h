/* The tables and the words with which the Results page shows each kind of results. */
#pragma once

#include "results/browser/result-rows.h"

typedef struct {
  ResultRows probes, matches;
  const char *noun; /* for a row of `probes` */
  const char *search_hint, *copy_probes, *copy_matches;
} ResultLayout;

const ResultLayout *result_layout_get(ResultsKind kind);
