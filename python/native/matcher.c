/* The matcher and its watch. */
#include "native.h"

typedef struct {
  PyObject base;
  RiffleMatcher *matcher; /* NULL once it is closed */
  RiffleWatch *watch;     /* NULL unless it records a trace */
  /* A call is under way. That can outlast the wait for it, if a second Ctrl+C ended the wait. The GIL guards this. */
  gboolean is_busy;
} MatcherObject;

/* A call into the library, from `call_begin` to `call_end`, during which this thread does not hold the GIL. */
typedef struct {
  MatcherObject *owner;
  RiffleMatcher *matcher;
  TaskObject *task; /* may be NULL */
  PyThreadState *thread;
  GError *error;
} Call;

static gboolean check_usable(const MatcherObject *self) {
  if (self->matcher && !self->is_busy)
    return TRUE;
  const char *why =
      self->is_busy ? "this matcher is in another call, perhaps one that was interrupted" : "this matcher is closed";
  raise_error(g_error_new_literal(RIFFLE_ERROR, RIFFLE_ERROR_USAGE, why));
  return FALSE;
}

static gboolean call_begin(Call *call, PyObject *object, TaskObject *task) {
  MatcherObject *self = (MatcherObject *)object;
  if (!check_usable(self))
    return FALSE;
  self->is_busy = TRUE;
  *call = (Call){.owner = self, .matcher = self->matcher, .task = task, .thread = PyEval_SaveThread()};
  if (task) {
    riffle_matcher_on_warning(call->matcher, task_note_warning, task);
    riffle_matcher_set_progress(call->matcher, task->progress);
  }
  return TRUE;
}

/* Raises the call's error, if it has one. */
static gboolean call_end(Call *call) {
  if (call->task) {
    riffle_matcher_on_warning(call->matcher, NULL, NULL);
    riffle_matcher_set_progress(call->matcher, NULL);
  }
  PyEval_RestoreThread(call->thread);
  call->owner->is_busy = FALSE;
  if (!call->error)
    return TRUE;
  raise_error(call->error);
  return FALSE;
}

static PyObject *none_if(gboolean succeeded) {
  return succeeded ? Py_NewRef(Py_None) : NULL;
}

static PyObject *matcher_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  MatcherObject *self = (MatcherObject *)type->tp_alloc(type, 0);
  if (self)
    self->matcher = riffle_matcher_new();
  return (PyObject *)self;
}

static void free_matcher(MatcherObject *self) {
  RiffleMatcher *matcher = g_steal_pointer(&self->matcher);
  PyThreadState *thread = PyEval_SaveThread();
  riffle_matcher_free(matcher);
  PyEval_RestoreThread(thread);
}

static void matcher_dealloc(PyObject *object) {
  MatcherObject *self = (MatcherObject *)object;
  free_matcher(self);
  riffle_watch_free(self->watch);
  Py_TYPE(object)->tp_free(object);
}

static PyObject *matcher_close(PyObject *object, PyObject *unused) {
  MatcherObject *self = (MatcherObject *)object;
  if (!self->is_busy)
    free_matcher(self);
  Py_RETURN_NONE;
}

static PyObject *matcher_open_devices(PyObject *self, PyObject *arguments) {
  OptionsObject *options = NULL;
  int records_trace = FALSE;
  Call call;
  if (!PyArg_ParseTuple(arguments, "O!p", &options_type, &options, &records_trace) || !call_begin(&call, self, NULL))
    return NULL;
  if (riffle_matcher_open_devices(call.matcher, options->options, &call.error) && records_trace && !call.owner->watch)
    call.owner->watch = riffle_watch_new(call.matcher);
  return none_if(call_end(&call));
}

static PyObject *matcher_place(PyObject *self, PyObject *arguments) {
  GalleryObject *gallery = NULL;
  OptionsObject *options = NULL;
  TaskObject *task = NULL;
  Call call;
  if (!PyArg_ParseTuple(arguments, "O!O!O!", &gallery_type, &gallery, &options_type, &options, &task_type, &task) ||
      !call_begin(&call, self, task))
    return NULL;
  riffle_matcher_place(call.matcher, gallery->gallery, options->options, task->cancellable, &call.error);
  return none_if(call_end(&call));
}

static PyObject *matcher_prepare(PyObject *self, PyObject *arguments) {
  GalleryObject *probes = NULL;
  OptionsObject *query = NULL;
  TaskObject *task = NULL;
  Call call;
  if (!PyArg_ParseTuple(arguments, "O!O!O!", &gallery_type, &probes, &options_type, &query, &task_type, &task) ||
      !call_begin(&call, self, task))
    return NULL;
  riffle_matcher_prepare(call.matcher, probes->gallery, query->options, &call.error);
  return none_if(call_end(&call));
}

static PyObject *matcher_query(PyObject *self, PyObject *arguments) {
  GalleryObject *probes = NULL;
  OptionsObject *query = NULL;
  TaskObject *task = NULL;
  Call call;
  if (!PyArg_ParseTuple(arguments, "O!O!O!", &gallery_type, &probes, &options_type, &query, &task_type, &task) ||
      !call_begin(&call, self, task))
    return NULL;
  g_auto(Matches) matches = {0};
  riffle_matcher_query(call.matcher, probes->gallery, query->options, matches_add, &matches, task->cancellable,
                       &call.error);
  return call_end(&call) ? matches_to_python(&matches) : NULL;
}

static PyObject *matcher_replace(PyObject *self, PyObject *arguments) {
  Py_buffer view;
  GalleryObject *records = NULL;
  if (!PyArg_ParseTuple(arguments, "y*O!", &view, &gallery_type, &records))
    return NULL;
  Call call;
  gboolean replaced = FALSE;
  if (call_begin(&call, self, NULL)) {
    riffle_matcher_replace(call.matcher, (gsize)view.len / sizeof(guint64), view.buf, records->gallery, &call.error);
    replaced = call_end(&call);
  }
  PyBuffer_Release(&view);
  return none_if(replaced);
}

static PyObject *matcher_save_trace(PyObject *object, PyObject *argument) {
  MatcherObject *self = (MatcherObject *)object;
  const char *path = NULL;
  if (!PyArg_Parse(argument, "y", &path))
    return NULL;
  if (!self->watch)
    return raise_error(g_error_new_literal(RIFFLE_ERROR, RIFFLE_ERROR_USAGE,
                                           "this matcher has recorded no trace; make it with trace=True"));
  GError *error = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  gboolean saved = riffle_watch_save(self->watch, path, &error);
  PyEval_RestoreThread(thread);
  return saved ? Py_NewRef(Py_None) : raise_error(error);
}

static PyObject *matcher_get_placement(PyObject *object, PyObject *unused) {
  MatcherObject *self = (MatcherObject *)object;
  if (!check_usable(self))
    return NULL;
  const RifflePlacementStats *stats = riffle_matcher_get_placement_stats(self->matcher);
  if (!stats)
    Py_RETURN_NONE;
  /* clang-format off */
  return Py_BuildValue("{sN sz sz sz sz sK sK sK sK sK}",
                       "device", text_to_python(stats->device),
                       "metric", stats->metric,
                       "transfer", stats->transfer,
                       "readback", stats->readback,
                       "kernel", stats->kernel,
                       "records", (unsigned long long)stats->records,
                       "record_bytes", (unsigned long long)stats->record_bytes,
                       "resident_records", (unsigned long long)stats->resident_records,
                       "device_bytes_peak", (unsigned long long)stats->device_bytes_peak,
                       "host_bytes_peak", (unsigned long long)stats->host_bytes_peak);
  /* clang-format on */
}

static PyObject *matcher_get_last_search(PyObject *object, PyObject *unused) {
  MatcherObject *self = (MatcherObject *)object;
  if (!check_usable(self))
    return NULL;
  const RifflePassStats *stats = riffle_matcher_get_pass_stats(self->matcher);
  /* clang-format off */
  return Py_BuildValue("{sd sK sK sK}",
                       "seconds", (double)(stats->end - stats->begin) / 1e9,
                       "probes", (unsigned long long)stats->probes,
                       "matches", (unsigned long long)stats->matches,
                       "uploaded_bytes", (unsigned long long)stats->uploaded_bytes);
  /* clang-format on */
}

static PyMethodDef methods[] = {
    {"close", matcher_close, METH_NOARGS},
    {"get_last_search", matcher_get_last_search, METH_NOARGS},
    {"get_placement", matcher_get_placement, METH_NOARGS},
    {"open_devices", matcher_open_devices, METH_VARARGS},
    {"place", matcher_place, METH_VARARGS},
    {"prepare", matcher_prepare, METH_VARARGS},
    {"query", matcher_query, METH_VARARGS},
    {"replace", matcher_replace, METH_VARARGS},
    {"save_trace", matcher_save_trace, METH_O},
    {NULL},
};

PyTypeObject matcher_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Matcher",
    .tp_basicsize = sizeof(MatcherObject),
    .tp_new = matcher_new,
    .tp_dealloc = matcher_dealloc,
    .tp_methods = methods,
};
