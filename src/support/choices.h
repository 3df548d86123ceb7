/* One view of the tables that users pick from: modes, metrics, kernels and formats. */
#pragma once

#include <glib.h>

/* The first member of every row. */
typedef struct {
  const char *name;
  const char *summary;
} Choice;

typedef struct {
  const char *noun;
  const void *rows;
  gsize row_bytes;
  gsize count;
} Choices;

#define CHOICES(noun, rows)                                                                                            \
  { noun, rows, sizeof(rows)[0], G_N_ELEMENTS(rows) }

/* These return a row, which starts with its Choice. Names match in any letter case. */
const void *choices_get(const Choices *choices, gsize index);
const void *choices_find(const Choices *choices, const char *name, GError **error);
/* "a, b, c" */
char *choices_dup_names(const Choices *choices);
