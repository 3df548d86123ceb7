/* Jobs as lines for a POSIX shell. */
#pragma once

#include "job/job.h"

/* Adds a space where the line has begun, and quotes the word where a shell would read anything into it. */
void command_line_append(GString *line, const char *word);
/* The arguments of `riffle match`, with absolute paths. */
void command_line_append_job(GString *line, const JobSpec *spec);
/* A copy that writes no file. */
JobSpec *job_spec_copy_without_outputs(const JobSpec *spec);
/* "gallery.npy with probes.npy". The job must have a gallery. */
char *job_spec_dup_title(const JobSpec *spec);
