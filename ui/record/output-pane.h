/* What a traced program prints. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(OutputPane, output_pane, RIFFLE, OUTPUT_PANE, AdwBin)

void output_pane_clear(OutputPane *self);
/* Keeps only the end of a long output. */
void output_pane_add(OutputPane *self, const char *text);
