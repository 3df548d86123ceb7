/* How one job's settings differ from another's, in the words of the sidebar's rows. */
#pragma once

#include "job/job.h"

/* What `after` has in place of `before`: "other files, Chunk 16 MiB, Buffers 3". NULL where they agree.
 * Here and in the next, output files do not count. */
char *job_dup_changes(const JobSpec *before, const JobSpec *after);
/* The options that are not at their defaults, after any that differ from those of `earlier`, which may be NULL. May be
 * empty. */
char *job_dup_settings(const JobSpec *spec, const JobSpec *earlier);

gboolean jobs_read_same_files(const JobSpec *spec, const JobSpec *other);
/* Whether they seek the same matches, so that they differ at most in how fast they find them. */
gboolean jobs_do_same_work(const JobSpec *spec, const JobSpec *other);
/* Whether they are the same in everything, their output files included. */
gboolean jobs_agree(const JobSpec *spec, const JobSpec *other);
