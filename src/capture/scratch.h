/* A run's folder under TMPDIR. One that a killed launcher has left is removed by a later run. */
#pragma once

#include <glib.h>

typedef struct {
  char *path; /* absolute; NULL until it is made */
  int lock;   /* held for as long as the launcher lives */
} Scratch;

gboolean scratch_make(Scratch *scratch, GError **error);
/* The folder is then kept for as long as this process lives too. */
void scratch_set_program(const Scratch *scratch, GPid program);
/* Removes the folder. */
void scratch_clear(Scratch *scratch);
