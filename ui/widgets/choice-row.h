/* A row that picks from a list in which each choice explains itself, and what cannot be picked says why. */
#pragma once

#include <adwaita.h>

typedef struct {
  const char *value; /* NULL for the default */
  const char *title, *summary;
  const char *why_lacking; /* or NULL */
  gboolean is_plain;       /* the row need not repeat its summary */
} ChoiceItem;

G_DECLARE_FINAL_TYPE(ChoiceRow, choice_row, RIFFLE, CHOICE_ROW, AdwComboRow)

/* `purpose` stands under the title, above what the choice means. */
ChoiceRow *choice_row_new(const char *title, const char *purpose);
/* Copies an array of ChoiceItem, whose strings must be static or interned. The value stays as it is. */
void choice_row_set_items(ChoiceRow *self, const GArray *items);
const char *choice_row_get_value(ChoiceRow *self);
/* A value that no item has gets an item of its own. */
void choice_row_set_value(ChoiceRow *self, const char *value);
