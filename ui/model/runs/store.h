/* Runs, as one window sees them: the folder's entries, and those that only this window has. For the main thread. What
 * it is asked to change is written in order by a thread of its own, and then shows in the list.
 *
 * Signals:
 *   "changed" (RunStore *)                 the list, the baseline or the size has
 *   "failed" (RunStore *, const char *)    a sentence on what could not be done */
#pragma once

#include "model/recording.h"
#include "model/runs/entry.h"

G_DECLARE_FINAL_TYPE(RunStore, run_store, RIFFLE, RUN_STORE, GObject)

/* With a `max_bytes` of 0 it adds nothing to the folder. `shelf` holds the window's recordings. */
RunStore *run_store_new(const char *path, guint64 max_bytes, GListStore *shelf);
/* Waits until all is written, and stops following the folder. Call it before the last reference goes. */
void run_store_close(RunStore *self);

/* Of RunEntry, the newest first. An entry never changes: another takes its place. */
GListModel *run_store_get_entries(RunStore *self);
/* These return NULL where there is none. The list owns the entry. */
RunEntry *run_store_find(RunStore *self, const char *id);
RunEntry *run_store_get_baseline(RunStore *self);
guint64 run_store_get_bytes(RunStore *self);
guint64 run_store_get_max_bytes(RunStore *self);
/* The number that the next run or recording will have. */
guint run_store_get_next_number(RunStore *self);
gboolean run_store_is_writing(RunStore *self);

/* These shelve the recording too. A run's has its timing. Of a long run, `kept` is the part of its trace to write. */
void run_store_add_run(RunStore *self, Recording *recording, Trace *kept, const JobSpec *spec);
/* Once it is on the disk, the recording no longer counts as unsaved. */
void run_store_add_recording(RunStore *self, Recording *recording, const RecordedProgram *program);

/* NULL takes the name away, or leaves no baseline. */
void run_store_rename(RunStore *self, const char *id, const char *name);
void run_store_set_baseline(RunStore *self, const char *id);
void run_store_delete(RunStore *self, const char *id);
/* Spares those that `run_entry_is_protected`. */
void run_store_delete_unprotected(RunStore *self);

/* Gets an entry's recording from the shelf, or else reads it in another thread. */
void run_store_load(RunStore *self, RunEntry *entry, GAsyncReadyCallback callback, gpointer data);
/* Shelves it, and returns a reference. */
Recording *run_store_load_finish(RunStore *self, GAsyncResult *result, GError **error);
