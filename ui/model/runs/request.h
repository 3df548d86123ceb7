/* A change to the folder of runs, as the store hands it to its thread and gets it back. */
#pragma once

#include "model/recording.h"
#include "model/runs/folder.h"

typedef enum {
  REQUEST_LIST,
  REQUEST_ADD,
  REQUEST_RENAME,
  REQUEST_SET_BASELINE,
  REQUEST_DELETE,
  REQUEST_DELETE_UNPROTECTED,
} RunRequestKind;

typedef struct {
  RunRequestKind kind;
  char *id, *name;
  /* Of a run to add. Only the main thread may touch the recording. */
  json_object *document;
  Trace *trace;
  Recording *recording;

  /* These are set once it has been carried out. */
  char *failure;      /* a sentence, or NULL */
  RunEntry *unkept;   /* the run, where it was not added */
  GPtrArray *entries; /* all that the folder then held */
} RunRequest;

/* Copies `id`, which may be NULL. */
RunRequest *run_request_new(RunRequestKind kind, const char *id);
void run_request_free(RunRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunRequest, run_request_free)

/* Blocks. */
void run_request_execute(RunRequest *request, const RunFolder *folder);
