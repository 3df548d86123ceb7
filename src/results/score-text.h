/* Prints the numbers of results. With printf, that would take most of a large run's time. */
#pragma once

#include <glib.h>

/* What a search's scores were computed in, which decides how many digits they are printed with. */
typedef enum {
  SCORES_FLOAT32,
  SCORES_WHOLE,
  SCORES_FLOAT64,
} ScoreType;

/* Writes enough digits to read the same score back, in at most G_ASCII_DTOSTR_BUF_SIZE bytes with the final NUL.
 * Returns the place of that NUL. */
char *score_print(char *text, double score, ScoreType type);
/* Returns the end of what it wrote, and adds no NUL. It may also overwrite the next seven bytes. */
char *count_print(char *text, guint64 count);
