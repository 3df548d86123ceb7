/* The module itself, its exceptions, and the list of devices. */
#include "native.h"

#include <string.h>

PyObject *text_to_python(const char *text) {
  if (!text)
    Py_RETURN_NONE;
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
}

PyObject *raise_error(GError *error) {
  gboolean blames_argument = g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE) ||
                             g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_INPUT);
  PyObject *errors = PyImport_ImportModule("riffle._errors"), *exception = NULL;
  if (errors)
    exception = PyObject_CallMethod(errors, "from_library", "Ni", text_to_python(error->message), blames_argument);
  if (exception)
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
  Py_XDECREF(exception);
  Py_XDECREF(errors);
  g_error_free(error);
  return NULL;
}

static PyObject *names_to_python(const char *const *names) {
  PyObject *tuple = PyTuple_New(g_strv_length((char **)names));
  for (Py_ssize_t i = 0; tuple && names[i]; i++) {
    PyObject *name = text_to_python(names[i]);
    if (name)
      PyTuple_SET_ITEM(tuple, i, name);
    else
      Py_CLEAR(tuple);
  }
  return tuple;
}

static PyObject *device_to_python(const RiffleDevice *device) {
  /* clang-format off */
  return Py_BuildValue("{sI sN sN sN sN sN sN sN sI sK sK sN sN sN sN}",
                       "index", device->index,
                       "name", text_to_python(device->name),
                       "type", text_to_python(device->type),
                       "platform", text_to_python(device->platform),
                       "version", text_to_python(device->version),
                       "driver", text_to_python(device->driver),
                       "is_default", PyBool_FromLong(device->is_default),
                       "shares_host_memory", PyBool_FromLong(device->shares_host_memory),
                       "compute_units", device->compute_units,
                       "memory_bytes", (unsigned long long)device->memory_bytes,
                       "largest_buffer_bytes", (unsigned long long)device->largest_buffer_bytes,
                       "transfers", names_to_python(device->transfers),
                       "readbacks", names_to_python(device->readbacks),
                       "updates", names_to_python(device->updates),
                       "kernels", names_to_python(device->kernels));
  /* clang-format on */
}

static PyObject *list_devices(PyObject *module, PyObject *unused) {
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  g_autoptr(GPtrArray) devices = riffle_devices_list(&error);
  PyEval_RestoreThread(thread);
  if (!devices)
    return raise_error(error);
  PyObject *list = PyList_New(devices->len);
  for (guint i = 0; list && i < devices->len; i++) {
    PyObject *device = device_to_python(devices->pdata[i]);
    if (device)
      PyList_SET_ITEM(list, i, device);
    else
      Py_CLEAR(list);
  }
  return list;
}

static PyMethodDef functions[] = {
    {"list_devices", list_devices, METH_NOARGS},
    {"new_groups", new_groups, METH_O},
    {"new_subset", new_subset, METH_VARARGS},
    {"open_array", open_array, METH_VARARGS},
    {"open_files", open_files, METH_VARARGS},
    {"open_groups", open_groups, METH_VARARGS},
    {"read_group_label", read_group_label, METH_VARARGS},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "riffle._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
  PyTypeObject *types[] = {&options_type, &task_type, &gallery_type, &matcher_type, &column_type};
  PyObject *module = PyModule_Create(&definition);
  if (module && PyModule_AddStringConstant(module, "version", RIFFLE_VERSION) < 0)
    Py_CLEAR(module);
  for (gsize i = 0; module && i < G_N_ELEMENTS(types); i++)
    if (PyModule_AddType(module, types[i]) < 0)
      Py_CLEAR(module);
  return module;
}
