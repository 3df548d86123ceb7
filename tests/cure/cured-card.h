/* What tests of the cure layer share: the layer over the simulated card, and its tally. */
#pragma once

#include "card-context.h"

#include "cure/cures.h"

extern CureTally *tally;

/* Does what `harness_init` does, and loads both layers. */
void cured_card_init(int *argc, char ***argv);
/* The same, for a test that goes on to use `cured_card_fork`, and that makes no queue outside it. */
void cured_card_init_for_forks(int *argc, char ***argv);
/* Runs the function in a child process, since the layer never forgets that memory has run out. Returns what the
 * function does, or -1 if it crashed or hung. */
int cured_card_fork(int (*run)(const void *data), const void *data);

static inline guint64 count_of(CureId cure) {
  return tally->cures[cure].count;
}
