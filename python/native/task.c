/* What one piece of work shares with the thread that waits for it: cancelling, progress and warnings. */
#include "native.h"

void task_note_warning(const char *text, gpointer task) {
  g_async_queue_push(((TaskObject *)task)->warnings, g_strdup(text));
}

static PyObject *task_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  TaskObject *self = (TaskObject *)type->tp_alloc(type, 0);
  if (!self)
    return NULL;
  self->cancellable = g_cancellable_new();
  self->progress = riffle_progress_new();
  self->warnings = g_async_queue_new_full(g_free);
  return (PyObject *)self;
}

static void task_dealloc(PyObject *object) {
  TaskObject *self = (TaskObject *)object;
  g_object_unref(self->cancellable);
  riffle_progress_free(self->progress);
  g_async_queue_unref(self->warnings);
  Py_TYPE(object)->tp_free(object);
}

static PyObject *task_cancel(PyObject *self, PyObject *unused) {
  g_cancellable_cancel(((TaskObject *)self)->cancellable);
  Py_RETURN_NONE;
}

static PyObject *task_get_progress(PyObject *self, PyObject *unused) {
  RiffleProgress *progress = ((TaskObject *)self)->progress;
  return Py_BuildValue("zd", riffle_progress_get_stage(progress), riffle_progress_get_fraction(progress));
}

static PyObject *task_take_warnings(PyObject *self, PyObject *unused) {
  PyObject *list = PyList_New(0);
  while (list) {
    g_autofree char *text = g_async_queue_try_pop(((TaskObject *)self)->warnings);
    if (!text)
      break;
    PyObject *warning = text_to_python(text);
    if (!warning || PyList_Append(list, warning) < 0)
      Py_CLEAR(list);
    Py_XDECREF(warning);
  }
  return list;
}

static PyMethodDef methods[] = {
    {"cancel", task_cancel, METH_NOARGS},
    {"get_progress", task_get_progress, METH_NOARGS},
    {"take_warnings", task_take_warnings, METH_NOARGS},
    {NULL},
};

PyTypeObject task_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Task",
    .tp_basicsize = sizeof(TaskObject),
    .tp_new = task_new,
    .tp_dealloc = task_dealloc,
    .tp_methods = methods,
};
