/* Seeded random galleries, with probes planted in them. */
#pragma once

#include "gallery/shape.h"
#include "support/progress.h"

#include <gio/gio.h>

typedef struct {
  const char *gallery_path;
  const char *probes_path, *truth_path; /* or NULL */
  Shape shape;
  guint64 records, probe_count, seed;
  /* For bits: the probes run from near copies to ones that chance can beat, as real ones do. */
  gboolean has_hard_probes;
} GenerateSpec;

/* The same spec gives the same bytes on any machine. `progress` may be NULL. */
gboolean generate_files(const GenerateSpec *spec, Progress *progress, GCancellable *cancellable, GError **error);
