/* The extension module riffle._native: riffle.h as Python objects. riffle/_native.pyi gives its contract.
 *
 * Every call that may take long releases the GIL. The library's callbacks never enter Python, and only fill C memory.
 */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "riffle.h"

typedef struct {
  PyObject base;
  RiffleOptions *options;
} OptionsObject;

/* One piece of work, which another thread may watch and cancel. */
typedef struct {
  PyObject base;
  GCancellable *cancellable;
  RiffleProgress *progress;
  GAsyncQueue *warnings; /* of strings */
} TaskObject;

typedef struct {
  PyObject base;
  RiffleGallery *gallery;
} GalleryObject;

extern PyTypeObject options_type, task_type, gallery_type, matcher_type, column_type;

/* Raises the exception for `error`, which it frees, and returns NULL. */
PyObject *raise_error(GError *error);
/* Text that is not UTF-8 keeps its bytes, as Python's file names do. NULL gives None. */
PyObject *text_to_python(const char *text);
/* A RiffleWarningFunc, whose data is a TaskObject. */
void task_note_warning(const char *text, gpointer task);

PyObject *open_files(PyObject *module, PyObject *arguments);
PyObject *open_array(PyObject *module, PyObject *arguments);

#define SUBSET_CAPSULE "riffle.Subset"
#define GROUPS_CAPSULE "riffle.Groups"

PyObject *new_subset(PyObject *module, PyObject *arguments);
PyObject *new_groups(PyObject *module, PyObject *argument);
PyObject *open_groups(PyObject *module, PyObject *arguments);
PyObject *read_group_label(PyObject *module, PyObject *arguments);

/* Memory that grows without the GIL. Starts as zeros. */
typedef struct {
  char *bytes;
  gsize length, capacity;
} Column;

/* All the matches of a search. Those of probe i run from `offsets[i]` up to `offsets[i + 1]`. Starts as zeros. */
typedef struct {
  Column offsets, scores, records, shifts, reverse_scores;
  gboolean has_shifts, has_reverse_scores;
} Matches;

/* A RiffleBatchFunc, whose data is a Matches. */
gboolean matches_add(const RiffleBatch *batch, gpointer data, GError **error);
/* A tuple of buffers, which take over the columns' memory. */
PyObject *matches_to_python(Matches *matches);
void matches_clear(Matches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matches, matches_clear)
