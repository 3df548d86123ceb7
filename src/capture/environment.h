/* The environment in which a program loads Riffle's layers. */
#pragma once

#include <glib.h>

typedef struct {
  GStrv variables;
  gboolean has_loader; /* one that supports layers now comes first on the library path */
} Environment;

typedef struct {
  const char *file;
  const char *source_folder; /* where a build tree has it */
} LayerFile;

/* Fails if the layer is not installed. */
gboolean layer_file_check(const LayerFile *layer, GError **error);

/* Starts from `base`, or from our own where that is NULL. Links to the loader go into `scratch`. */
gboolean environment_prepare(Environment *environment, const char *const *base, const char *scratch, GError **error);
void environment_clear(Environment *environment);

/* A NULL value removes the variable. */
void environment_set(Environment *environment, const char *name, const char *value);
/* Lists the layer above all the others, so that it is called first. Any other copy of it leaves the list. */
gboolean environment_add_layer(Environment *environment, const LayerFile *layer, GError **error);
void environment_remove_layer(Environment *environment, const LayerFile *layer);
