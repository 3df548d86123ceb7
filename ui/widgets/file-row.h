/* A row that names files, by chooser or by drop.
 *
 * Signals:
 *   "replaced" (FileRow *, const char *const *old)  it named files, and now names others or none
 *   "changed" (FileRow *)                           its files were set; this comes last */
#pragma once

#include "widgets/file-chooser.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(FileRow, file_row, RIFFLE, FILE_ROW, AdwActionRow)

/* `purpose` stands under the title while the row names no file. */
FileRow *file_row_new(const char *title, const char *purpose, ChooseMode mode);
void file_row_choose(FileRow *self);
/* NULL-terminated, so empty where there is no file. */
const char *const *file_row_get_paths(FileRow *self);
/* NULL counts as empty. */
void file_row_set_paths(FileRow *self, const char *const *paths);
void file_row_set_path(FileRow *self, const char *path);
/* The same files, with other arrays picked from them. This does not count as replacing them. */
void file_row_pick_arrays(FileRow *self, const char *const *paths);
/* A line under the names, until they change. */
void file_row_set_detail(FileRow *self, const char *detail);
/* What a button on the row pops up, until the names change. NULL hides the button. */
void file_row_set_preview(FileRow *self, GtkWidget *preview);
