/* Opens a job's files as a run would, but with no device, to say how they are understood or what stands in the way. */
#pragma once

#include "job/job.h"
#include "page/array-question.h"

/* Each text is valid UTF-8, or NULL where nothing is known. */
typedef struct {
  char *detail;  /* "33,044 rows of 256 bits" */
  char *reading; /* "Read as npy, for hamming", and any warnings */
  char *rows;    /* the first few, a line each */
} FilePreview;

typedef struct {
  FilePreview gallery, probes;
  GError *problem;         /* or NULL */
  ArrayQuestion *question; /* where that is the problem, else NULL */
} FileCheck;

/* Either side may be missing. Pipes are left alone, since reading would empty them. Blocks. */
FileCheck *file_check_new(const JobSpec *spec, GCancellable *cancellable);
void file_check_free(FileCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileCheck, file_check_free)

/* "33,044 rows of 256 bits" */
char *gallery_dup_detail(const RiffleGallery *gallery);
