/* The plain C scan that every fast path is held to. It shares no code with the engine. */
#pragma once

#include "gallery/gallery.h"

typedef struct {
  Shape shape;
  guint64 count;
  guint8 *bytes;
  RiffleGallery *gallery; /* over `bytes`, so changes to them show until it is placed */
} Table;

/* Numbers are small, of both signs where the type has them. */
Table *table_new_random(Shape shape, guint64 count, guint32 seed);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

static inline guint8 *table_row(const Table *table, guint64 row) {
  return table->bytes + row * table->shape.record_bytes;
}

static inline float *table_floats(const Table *table, guint64 row) {
  return (float *)table_row(table, row);
}

static inline double *table_doubles(const Table *table, guint64 row) {
  return (double *)table_row(table, row);
}

typedef struct {
  guint64 probe;
  gint64 record;
  double score;
} Hit;

/* Checks an array of Hit against what the options ask for: exactly, or within the stated error where scores are
 * floats. NULL probes mean --self. */
void assert_hits(const GArray *hits, const Table *gallery, const Table *probes, const RiffleOptions *options);
void assert_same_hits(const GArray *hits, const GArray *others);
