/* The row that edits one option of the engine's table, whatever its kind. */
#pragma once

#include "api/options.h"

#include <adwaita.h>

typedef struct {
  const Option *option;
  GtkWidget *widget;
  GtkWidget *control; /* the entry or switch, else the row itself */
} OptionRow;

/* `placeholder` stands in an empty entry. */
OptionRow option_row_new(const Option *option, const char *placeholder);
/* NULL is the default. */
void option_row_set_text(const OptionRow *row, const char *text);
char *option_row_dup_text(const OptionRow *row);
gboolean option_row_apply(const OptionRow *row, RiffleOptions *options, GError **error);
/* Greys out the choices that `device` lacks; with NULL, none. */
void option_row_set_device(const OptionRow *row, const DeviceInfo *device);
/* For the row of "device". `devices` may be NULL. */
void option_row_list_devices(const OptionRow *row, const GArray *devices);
