/* Galleries of files, and of arrays that stay where Python holds them. */
#include "native.h"

/* Takes over `gallery`, or else raises `error`. */
static PyObject *gallery_to_python(RiffleGallery *gallery, GError *error) {
  if (!gallery)
    return raise_error(error);
  GalleryObject *self = PyObject_New(GalleryObject, &gallery_type);
  if (self)
    self->gallery = gallery;
  else
    riffle_gallery_unref(gallery);
  return (PyObject *)self;
}

/* A converter for PyArg_ParseTuple: a Gallery, or None for NULL. */
static int take_partner(PyObject *object, RiffleGallery **partner) {
  GalleryObject *gallery = NULL;
  if (object != Py_None && !PyArg_Parse(object, "O!", &gallery_type, &gallery))
    return FALSE;
  *partner = gallery ? gallery->gallery : NULL;
  return TRUE;
}

PyObject *open_files(PyObject *module, PyObject *arguments) {
  PyObject *names = NULL;
  RiffleGallery *partner = NULL;
  OptionsObject *options = NULL;
  TaskObject *task = NULL;
  if (!PyArg_ParseTuple(arguments, "O!O&O!O!", &PyTuple_Type, &names, take_partner, &partner, &options_type, &options,
                        &task_type, &task))
    return NULL;
  g_autofree const char **paths = g_new0(const char *, PyTuple_GET_SIZE(names) + 1);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++)
    if (!PyArg_Parse(PyTuple_GET_ITEM(names, i), "y", &paths[i]))
      return NULL;

  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  RiffleGallery *gallery =
      riffle_gallery_open_files(paths, partner, options->options, task_note_warning, task, task->cancellable, &error);
  PyEval_RestoreThread(thread);
  return gallery_to_python(gallery, error);
}

/* The library lets go of an array when its last user does, which may be on a thread that does not hold the GIL. */
static void release_view(gpointer view) {
  PyGILState_STATE state = PyGILState_Ensure();
  PyBuffer_Release(view);
  PyGILState_Release(state);
  g_free(view);
}

PyObject *open_array(PyObject *module, PyObject *arguments) {
  PyObject *array = NULL;
  const char *type = NULL, *name = NULL;
  RiffleGallery *partner = NULL;
  OptionsObject *options = NULL;
  if (!PyArg_ParseTuple(arguments, "OssO&O!", &array, &type, &name, take_partner, &partner, &options_type, &options))
    return NULL;
  Py_buffer *view = g_new0(Py_buffer, 1);
  if (PyObject_GetBuffer(array, view, PyBUF_ANY_CONTIGUOUS) < 0) {
    g_free(view);
    return NULL;
  }
  g_autoptr(GBytes) values = g_bytes_new_with_free_func(view->buf, (gsize)view->len, release_view, view);
  g_autofree guint64 *shape = g_new(guint64, view->ndim);
  for (int axis = 0; axis < view->ndim; axis++)
    shape[axis] = (guint64)view->shape[axis];
  gboolean fortran_order = !PyBuffer_IsContiguous(view, 'C');

  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  RiffleGallery *gallery = riffle_gallery_open_array(values, type, (gsize)view->ndim, shape, fortran_order, name,
                                                     partner, options->options, &error);
  PyEval_RestoreThread(thread);
  return gallery_to_python(gallery, error);
}

static void gallery_dealloc(PyObject *self) {
  riffle_gallery_unref(((GalleryObject *)self)->gallery);
  Py_TYPE(self)->tp_free(self);
}

static PyObject *gallery_get_records(PyObject *self, PyObject *unused) {
  return PyLong_FromUnsignedLongLong(riffle_gallery_get_records(((GalleryObject *)self)->gallery));
}

static PyObject *gallery_is_cut_short(PyObject *self, PyObject *unused) {
  return PyBool_FromLong(riffle_gallery_is_cut_short(((GalleryObject *)self)->gallery));
}

static PyObject *gallery_read_id(PyObject *self, PyObject *argument) {
  unsigned long long record = 0;
  if (!PyArg_Parse(argument, "K", &record))
    return NULL;
  g_autofree char *id = riffle_gallery_dup_id(((GalleryObject *)self)->gallery, record);
  return text_to_python(id);
}

static PyObject *gallery_with_masks(PyObject *self, PyObject *argument) {
  GalleryObject *masks = NULL;
  if (!PyArg_Parse(argument, "O!", &gallery_type, &masks))
    return NULL;
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  RiffleGallery *masked = riffle_gallery_new_masked(((GalleryObject *)self)->gallery, masks->gallery, &error);
  PyEval_RestoreThread(thread);
  return gallery_to_python(masked, error);
}

static PyMethodDef methods[] = {
    {"get_records", gallery_get_records, METH_NOARGS},
    {"is_cut_short", gallery_is_cut_short, METH_NOARGS},
    {"read_id", gallery_read_id, METH_O},
    {"with_masks", gallery_with_masks, METH_O},
    {NULL},
};

PyTypeObject gallery_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Gallery",
    .tp_basicsize = sizeof(GalleryObject),
    .tp_dealloc = gallery_dealloc,
    .tp_methods = methods,
};
