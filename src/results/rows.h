/* Prints a batch of matches as text. All cores print pieces of it into memory, and the first pieces are written while
 * later ones are still being printed. */
#pragma once

#include "results/writer.h"

typedef struct RowPrinter RowPrinter;

RowPrinter *row_printer_new(void);
void row_printer_free(RowPrinter *printer);

/* `earlier_matches` are those of the batch's first probe that earlier batches had. */
gboolean row_printer_print(RowPrinter *printer, Writer *writer, const RiffleBatch *batch, guint64 earlier_matches,
                           GError **error);
