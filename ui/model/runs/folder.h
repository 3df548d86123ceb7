/* The folder in which runs are kept: ID.json for each entry, and ID.trace.json.gz for its trace.
 *
 * Every function blocks, and any number of threads and processes may call them at once. Those that write take turns
 * under a lock. An entry's file appears whole, and after its trace, so reading needs no lock. */
#pragma once

#include "model/runs/entry.h"

typedef struct {
  const char *path;
  guint64 max_bytes;
  guint max_unprotected; /* entries */
} RunFolder;

char *run_folder_new_id(void);
char *run_folder_dup_trace_path(const RunFolder *folder, const char *id);
/* Of RunEntry, the newest first. A folder that does not exist has none. */
GPtrArray *run_folder_list(const RunFolder *folder);

/* Once the entry is whole, the oldest that are not protected make room for it. If it fails, no other is touched. */
gboolean run_folder_add(const RunFolder *folder, const char *id, json_object *document, Trace *trace, GError **error);
/* NULL takes the name away. */
gboolean run_folder_rename(const RunFolder *folder, const char *id, const char *name, GError **error);
/* NULL leaves no baseline. */
gboolean run_folder_set_baseline(const RunFolder *folder, const char *id, GError **error);
gboolean run_folder_delete(const RunFolder *folder, const char *id, GError **error);
gboolean run_folder_delete_unprotected(const RunFolder *folder, GError **error);
