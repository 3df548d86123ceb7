/* Gathers a search's batches into columns, and hands their memory to NumPy without a copy. */
#include "native.h"

#include <string.h>

typedef struct {
  PyObject base;
  Column column;
} ColumnObject;

/* The length can be anything that a loose threshold lets through, so a lack of memory is an error and no abort. */
static gboolean column_append(Column *column, const void *bytes, gsize length, GError **error) {
  if (length == 0)
    return TRUE;
  if (length > column->capacity - column->length) {
    gsize capacity = MAX(column->length + length, column->capacity + column->capacity / 2);
    char *grown = g_try_realloc(column->bytes, capacity);
    if (!grown) {
      g_set_error_literal(error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY,
                          "there is no host memory for the matches; ask for fewer, or search fewer probes at a time");
      return FALSE;
    }
    column->bytes = grown;
    column->capacity = capacity;
  }
  memcpy(column->bytes + column->length, bytes, length);
  column->length += length;
  return TRUE;
}

/* Appends the batch's part of `values`, which may be NULL. */
static gboolean add_values(Column *column, const RiffleBatch *batch, const void *values, gsize size, GError **error) {
  guint64 first = batch->offsets[0], count = batch->offsets[batch->probe_count] - first;
  return !values || column_append(column, (const char *)values + first * size, count * size, error);
}

/* Notes where each probe starts. One that goes on from the last batch has its start already. */
static gboolean add_starts(Matches *matches, const RiffleBatch *batch, GError **error) {
  guint64 earlier = matches->records.length / sizeof(gint64), end = batch->first_probe + batch->probe_count;
  for (guint64 probe = matches->offsets.length / sizeof(guint64); probe < end; probe++) {
    guint64 start = earlier + batch->offsets[MAX(probe, batch->first_probe) - batch->first_probe] - batch->offsets[0];
    if (!column_append(&matches->offsets, &start, sizeof start, error))
      return FALSE;
  }
  return TRUE;
}

gboolean matches_add(const RiffleBatch *batch, gpointer data, GError **error) {
  Matches *matches = data;
  matches->has_shifts |= batch->shifts != NULL;
  matches->has_reverse_scores |= batch->reverse_scores != NULL;
  return add_starts(matches, batch, error) &&
         add_values(&matches->scores, batch, batch->scores, sizeof(double), error) &&
         add_values(&matches->records, batch, batch->records, sizeof(gint64), error) &&
         add_values(&matches->shifts, batch, batch->shifts, sizeof(gint32), error) &&
         add_values(&matches->reverse_scores, batch, batch->reverse_scores, sizeof(double), error);
}

void matches_clear(Matches *matches) {
  g_free(matches->offsets.bytes);
  g_free(matches->scores.bytes);
  g_free(matches->records.bytes);
  g_free(matches->shifts.bytes);
  g_free(matches->reverse_scores.bytes);
}

static PyObject *column_to_python(Column *column) {
  ColumnObject *self = PyObject_New(ColumnObject, &column_type);
  if (self) {
    self->column = *column;
    *column = (Column){0};
  }
  return (PyObject *)self;
}

PyObject *matches_to_python(Matches *matches) {
  GError *error = NULL;
  guint64 end = matches->records.length / sizeof(gint64);
  if (!column_append(&matches->offsets, &end, sizeof end, &error))
    return raise_error(error);
  PyObject *shifts = matches->has_shifts ? column_to_python(&matches->shifts) : Py_NewRef(Py_None);
  PyObject *reverse = matches->has_reverse_scores ? column_to_python(&matches->reverse_scores) : Py_NewRef(Py_None);
  return Py_BuildValue("NNNNN", column_to_python(&matches->offsets), column_to_python(&matches->scores),
                       column_to_python(&matches->records), shifts, reverse);
}

static int column_get_buffer(PyObject *self, Py_buffer *view, int flags) {
  static guint64 nothing;
  const Column *column = &((ColumnObject *)self)->column;
  return PyBuffer_FillInfo(view, self, column->bytes ? (void *)column->bytes : &nothing, (Py_ssize_t)column->length,
                           FALSE, flags);
}

static void column_dealloc(PyObject *self) {
  g_free(((ColumnObject *)self)->column.bytes);
  Py_TYPE(self)->tp_free(self);
}

PyTypeObject column_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Column",
    .tp_basicsize = sizeof(ColumnObject),
    .tp_dealloc = column_dealloc,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = column_get_buffer},
};
