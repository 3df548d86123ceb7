/* Options by name. They are set once, when the object is made, so any thread may use them without the GIL. */
#include "native.h"

static gboolean set_option(RiffleOptions *options, PyObject *pair) {
  const char *name = NULL;
  PyObject *value = NULL;
  if (!PyArg_Parse(pair, "(sO&)", &name, PyUnicode_FSConverter, &value))
    return FALSE;
  GError *error = NULL;
  gboolean is_set = riffle_options_set(options, name, PyBytes_AS_STRING(value), &error);
  Py_DECREF(value);
  if (!is_set)
    raise_error(error);
  return is_set;
}

/* NULL for None. */
static void *open_capsule(PyObject *object, const char *name) {
  return PyCapsule_IsValid(object, name) ? PyCapsule_GetPointer(object, name) : NULL;
}

static PyObject *options_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  PyObject *pairs = NULL, *subset = Py_None, *record_groups = Py_None, *probe_groups = Py_None;
  if (!PyArg_ParseTuple(arguments, "O!|OOO", &PyTuple_Type, &pairs, &subset, &record_groups, &probe_groups))
    return NULL;
  OptionsObject *self = (OptionsObject *)type->tp_alloc(type, 0);
  if (!self)
    return NULL;
  self->options = riffle_options_new();
  riffle_options_set_subset(self->options, open_capsule(subset, SUBSET_CAPSULE));
  riffle_options_set_groups(self->options, open_capsule(record_groups, GROUPS_CAPSULE),
                            open_capsule(probe_groups, GROUPS_CAPSULE));
  for (Py_ssize_t i = 0; self && i < PyTuple_GET_SIZE(pairs); i++)
    if (!set_option(self->options, PyTuple_GET_ITEM(pairs, i)))
      Py_CLEAR(self);
  return (PyObject *)self;
}

static void options_dealloc(PyObject *self) {
  riffle_options_free(((OptionsObject *)self)->options);
  Py_TYPE(self)->tp_free(self);
}

static PyObject *options_accept(PyObject *unused, PyObject *arguments) {
  const char *name = NULL, *value = NULL;
  if (!PyArg_ParseTuple(arguments, "sz", &name, &value))
    return NULL;
  g_autoptr(RiffleOptions) options = riffle_options_new();
  return PyBool_FromLong(riffle_options_set(options, name, value, NULL));
}

static PyMethodDef methods[] = {
    {"accept", options_accept, METH_VARARGS | METH_STATIC},
    {NULL},
};

PyTypeObject options_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Options",
    .tp_basicsize = sizeof(OptionsObject),
    .tp_new = options_new,
    .tp_dealloc = options_dealloc,
    .tp_methods = methods,
};
