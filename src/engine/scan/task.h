/* What a worker has still to scan, or is scanning. */
#pragma once

#include "engine/bulk/space.h"
#include "engine/scan/pace.h"
#include "engine/select/collector.h"
#include "transfer/stream.h"

/* Each method is slower than the one before, and takes over where that one fails. */
typedef enum {
  METHOD_TRUSTING, /* the device selects, with only the samples that the host's bounds call for */
  METHOD_SAMPLING, /* the device selects, as if the host had no bounds */
  METHOD_MERGING,  /* the host gets every candidate */
} Method;

/* Some of a batch's probes, which must meet some records again. */
typedef struct {
  Pace pace;
  guint8 wanted[]; /* a flag for each probe of the task's span */
} Retry;

/* Part of a chunk against one batch of probes. */
typedef struct {
  Chunk **chunk; /* counted; the chunk is released with its last task */
  Part part;
  guint64 part_first; /* the part's first record */
  PairRange span;
  Method method;
  Pace *batch_pace;
  Retry *retry;    /* counted, or NULL where the task is for all its probes */
  double expected; /* candidates */
} Task;

Chunk **task_hold_chunk(Chunk *chunk);
void task_drop_chunk(Chunk **held);

Task *task_copy(const Task *task);
void task_free(gpointer task);
/* A copy for the probes that are marked KEY_UNPROVEN among the candidates, of which there must be one. */
Task *task_new_retry(const Task *task, const Candidate *candidates, guint32 count);

Pace *task_get_pace(const Task *task);
/* For a queue of tasks: by part, then batch, then record. */
int task_compare(gconstpointer first, gconstpointer second, gpointer unused);
