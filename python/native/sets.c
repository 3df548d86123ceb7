/* Subsets and groups. Python only passes them on, so each is a capsule. */
#include "native.h"

static void free_subset(PyObject *capsule) {
  riffle_subset_unref(PyCapsule_GetPointer(capsule, SUBSET_CAPSULE));
}

static void free_groups(PyObject *capsule) {
  riffle_groups_unref(PyCapsule_GetPointer(capsule, GROUPS_CAPSULE));
}

static gsize count_numbers(const Py_buffer *view) {
  return (gsize)view->len / sizeof(gint64);
}

PyObject *new_subset(PyObject *module, PyObject *arguments) {
  unsigned long long records = 0;
  int starts_full = FALSE;
  Py_buffer added, removed;
  if (!PyArg_ParseTuple(arguments, "Kpy*y*", &records, &starts_full, &added, &removed))
    return NULL;
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  g_autoptr(RiffleSubset) subset = riffle_subset_new(records, starts_full, &error);
  if (subset && riffle_subset_set(subset, count_numbers(&added), added.buf, TRUE, &error))
    riffle_subset_set(subset, count_numbers(&removed), removed.buf, FALSE, &error);
  PyEval_RestoreThread(thread);
  PyBuffer_Release(&added);
  PyBuffer_Release(&removed);
  return error ? raise_error(error) : PyCapsule_New(g_steal_pointer(&subset), SUBSET_CAPSULE, free_subset);
}

PyObject *new_groups(PyObject *module, PyObject *argument) {
  Py_buffer labels;
  if (!PyArg_Parse(argument, "y*", &labels))
    return NULL;
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  RiffleGroups *groups = riffle_groups_new(count_numbers(&labels), labels.buf, &error);
  PyEval_RestoreThread(thread);
  PyBuffer_Release(&labels);
  return groups ? PyCapsule_New(groups, GROUPS_CAPSULE, free_groups) : raise_error(error);
}

PyObject *open_groups(PyObject *module, PyObject *arguments) {
  const char *source = NULL;
  GalleryObject *rows = NULL;
  if (!PyArg_ParseTuple(arguments, "yO!", &source, &gallery_type, &rows))
    return NULL;
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  RiffleGroups *groups = riffle_groups_open(source, rows->gallery, &error);
  PyEval_RestoreThread(thread);
  return groups ? PyCapsule_New(groups, GROUPS_CAPSULE, free_groups) : raise_error(error);
}

PyObject *read_group_label(PyObject *module, PyObject *arguments) {
  PyObject *capsule = NULL;
  unsigned long long group = 0;
  if (!PyArg_ParseTuple(arguments, "OK", &capsule, &group))
    return NULL;
  const RiffleGroups *groups = PyCapsule_GetPointer(capsule, GROUPS_CAPSULE);
  if (!groups)
    return NULL;
  g_autofree char *label = riffle_groups_dup_label(groups, group);
  return text_to_python(label);
}
