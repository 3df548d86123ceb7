/* A generated gallery, probes and truth, kept in the user's cache, that stream through two buffers on any device. */
#pragma once

#include "job/job.h"

/* Names the demo's files, and sets its options where `spec` has the defaults. */
void demo_fill_spec(JobSpec *spec);
gboolean demo_is_read_by(const JobSpec *spec);
/* Whether `path` is one of the demo's files. */
gboolean demo_has_file(const char *path);
/* The value that the demo gives an option, or NULL. */
const char *demo_get_option(const char *name);
/* Generates the files if `spec` reads them and they are missing. Blocks. */
gboolean demo_prepare(const JobSpec *spec, Progress *progress, GCancellable *cancellable, GError **error);
