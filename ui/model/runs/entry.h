/* One row of Runs: a run of a job, or a recording of a program, without its trace. It is stored as a JSON document,
 * which docs/formats.md describes. */
#pragma once

#include "device/link-rate.h"
#include "job/job.h"
#include "model/timing.h"
#include "support/json.h"

#define RUN_ENTRY_FORMAT 1

/* The command and the environment are as the user typed them. */
typedef struct {
  char *command, *folder, *environment;
  gboolean hashes_contents;
} RecordedProgram;

typedef enum {
  ENTRY_KEPT,
  ENTRY_BEING_KEPT,
  ENTRY_NOT_KEPT,   /* only this window has it */
  ENTRY_UNREADABLE, /* its file is damaged, or is a later release's. Only `id`, `problem` and `bytes` hold */
} EntryState;

G_DECLARE_FINAL_TYPE(RunEntry, run_entry, RIFFLE, RUN_ENTRY, GObject)

/* Texts are never NULL unless they say so. */
struct _RunEntry {
  GObject parent;
  char *id; /* names its files. A later entry's sorts after an earlier one's */
  EntryState state;
  char *problem; /* why it is not kept or is unreadable; else NULL */
  guint64 bytes; /* of its files */

  guint number;
  char *name;            /* that the user gave it, or NULL */
  gint64 baseline_since; /* in microseconds since 1970, or 0. Of several, the latest is the baseline */
  gint64 made;           /* in seconds since 1970 */
  char *title;           /* of its recording */
  char *devices, *verdict;
  gboolean is_partial; /* its time is not that of a whole pass or program */
  Timing timing;       /* of a pass, or of a program's run */
  LinkRate link;

  RecordedProgram program; /* its `command` is NULL in a run of a job */
  JobSpec *spec;           /* NULL in a recording, and where this release refuses one of its options */
};

/* Never fails: a document that cannot be understood gives an unreadable entry. */
RunEntry *run_entry_new(const char *id, json_object *document);
RunEntry *run_entry_new_unreadable(const char *id, const char *problem);
/* Whether it stays when older runs make room for new ones. */
gboolean run_entry_is_protected(const RunEntry *self);
/* Whether the two times are of the same whole work. */
gboolean run_entries_compare(const RunEntry *self, const RunEntry *other);
/* Its name, or else "Run 7" or "Recording 8". */
char *run_entry_dup_heading(const RunEntry *self);

/* These build a document, or change one and keep what they do not know of it. */
json_object *run_document_new(guint number, const char *title, LinkRate link);
void run_document_set_job(json_object *document, const JobSpec *spec);
void run_document_set_program(json_object *document, const RecordedProgram *program);
void run_document_set_outcome(json_object *document, const char *devices, const char *verdict, gboolean is_partial);
void run_document_set_timing(json_object *document, const Timing *timing);
/* NULL takes the name away. */
void run_document_set_name(json_object *document, const char *name);
void run_document_set_baseline(json_object *document, gint64 since);
