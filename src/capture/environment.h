/* The environment in which a program loads the layer. */
#pragma once

#include <glib.h>

typedef struct {
  GStrv variables;
  gboolean has_loader; /* one that supports layers now comes first on the library path */
} Environment;

/* Adds to `base`, or to our own where that is NULL. The layer's files, and links to the loader, go into `scratch`. */
gboolean environment_prepare(Environment *environment, const char *const *base, const char *scratch, GError **error);
void environment_clear(Environment *environment);
