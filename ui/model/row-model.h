/* A number of rows as a GListModel. Its items are blank: a table finds a row's data by its position. */
#pragma once

#include <gio/gio.h>

G_DECLARE_FINAL_TYPE(RowModel, row_model, RIFFLE, ROW_MODEL, GObject)

RowModel *row_model_new(void);
/* Adds or removes rows at the end. */
void row_model_resize(RowModel *self, guint count);
