/* An array in a program's memory, which is read by the rules of a .npy file. */
#pragma once

#include "gallery/gallery.h"

typedef struct {
  GBytes *values;
  const char *name; /* for messages */
  const char *type; /* as NumPy spells it, such as "<f4"; or "bfloat16" */
  gsize axes;
  const guint64 *shape;
  gboolean fortran_order;
} MemoryArray;

/* Keeps a reference to the values. The options that describe text or raw files have no effect. */
RiffleGallery *gallery_open_array(const MemoryArray *array, const ReadOptions *options, GError **error);
