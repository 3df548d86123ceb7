/* Gathers a search's batches into columns, and hands their memory to NumPy without a copy. */
#include "native.h"

#include <string.h>

#define VALUE_BYTES 8

typedef struct {
  PyObject base;
  Column column;
} ColumnObject;

/* The count can be anything that a loose threshold lets through, so a lack of memory is an error and no abort. */
static gboolean column_reserve(Column *column, gsize count, GError **error) {
  if (count <= column->capacity)
    return TRUE;
  gsize capacity = MAX(count, column->capacity + column->capacity / 2);
  void *values = g_try_realloc_n(column->values, capacity, VALUE_BYTES);
  if (!values) {
    g_set_error(error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY,
                "there is no host memory for %zu matches; ask for fewer, or search fewer probes at a time", count);
    return FALSE;
  }
  column->values = values;
  column->capacity = capacity;
  return TRUE;
}

static gboolean column_append(Column *column, const void *values, gsize count, GError **error) {
  if (count == 0)
    return TRUE;
  if (!column_reserve(column, column->count + count, error))
    return FALSE;
  memcpy((char *)column->values + column->count * VALUE_BYTES, values, count * VALUE_BYTES);
  column->count += count;
  return TRUE;
}

gboolean matches_add(const RiffleBatch *batch, gpointer data, GError **error) {
  Matches *matches = data;
  gsize offset_count = batch->first_probe + batch->probe_count + 1;
  if (!column_reserve(&matches->offsets, offset_count, error))
    return FALSE;
  guint64 *offsets = matches->offsets.values, first = batch->offsets[0];
  /* A probe that goes on from the last batch has its start already, and only its end moves. */
  while (matches->offsets.count <= batch->first_probe)
    offsets[matches->offsets.count++] = matches->records.count;
  for (gsize i = 1; i <= batch->probe_count; i++)
    offsets[batch->first_probe + i] = matches->records.count + batch->offsets[i] - first;
  matches->offsets.count = offset_count;

  gsize count = batch->offsets[batch->probe_count] - first;
  return column_append(&matches->scores, batch->scores + first, count, error) &&
         column_append(&matches->records, batch->records + first, count, error);
}

void matches_clear(Matches *matches) {
  g_free(matches->offsets.values);
  g_free(matches->scores.values);
  g_free(matches->records.values);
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
  /* A search of no probes gives no batch, and its offsets are a lone zero. */
  GError *error = NULL;
  if (matches->offsets.count == 0 && !column_append(&matches->offsets, &(guint64){0}, 1, &error))
    return raise_error(error);
  return Py_BuildValue("NNN", column_to_python(&matches->offsets), column_to_python(&matches->scores),
                       column_to_python(&matches->records));
}

static int column_get_buffer(PyObject *self, Py_buffer *view, int flags) {
  static guint64 nothing;
  const Column *column = &((ColumnObject *)self)->column;
  return PyBuffer_FillInfo(view, self, column->values ? column->values : &nothing,
                           (Py_ssize_t)(column->count * VALUE_BYTES), FALSE, flags);
}

static void column_dealloc(PyObject *self) {
  g_free(((ColumnObject *)self)->column.values);
  Py_TYPE(self)->tp_free(self);
}

PyTypeObject column_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "riffle._native.Column",
    .tp_basicsize = sizeof(ColumnObject),
    .tp_dealloc = column_dealloc,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = column_get_buffer},
};
