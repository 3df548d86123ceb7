/* The plain C scan that every fast path is held to. It shares no code with the engine. */
#pragma once

#include "gallery/gallery.h"

typedef struct {
  Shape shape;
  guint64 count;
  guint8 *bytes;
  RiffleGallery *gallery; /* over `bytes`, so changes to them show until it is placed */
} ReferenceTable;

/* Numbers are small, of both signs where the type has them. */
ReferenceTable *table_new_random(Shape shape, guint64 count, guint32 seed);
void table_free(ReferenceTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReferenceTable, table_free)

static inline guint8 *table_row(const ReferenceTable *table, guint64 row) {
  return table->bytes + row * table->shape.record_bytes;
}

static inline float *table_floats(const ReferenceTable *table, guint64 row) {
  return (float *)table_row(table, row);
}

static inline double *table_doubles(const ReferenceTable *table, guint64 row) {
  return (double *)table_row(table, row);
}

typedef struct {
  guint64 probe;
  gint64 record;
  double score;
} Hit;

/* Checks an array of Hit against what the options ask for: exactly, or within the stated error where scores are
 * floats. NULL probes mean --self. */
void assert_hits(const GArray *hits, const ReferenceTable *gallery, const ReferenceTable *probes,
                 const RiffleOptions *options);
void assert_same_hits(const GArray *hits, const GArray *others);
