/* The row that says which rows of one side belong together. Under its list of ways, it asks for the number or the file
 * that the chosen way needs. Emits "changed". */
#pragma once

#include "widgets/file-row.h"

G_DECLARE_FINAL_TYPE(GroupsRow, groups_row, RIFFLE, GROUPS_ROW, AdwPreferencesRow)

GroupsRow *groups_row_new(const char *title, const char *purpose);
/* These two take and give a value of --record-groups, or NULL for no groups. */
void groups_row_set_text(GroupsRow *self, const char *text);
char *groups_row_dup_text(GroupsRow *self);
/* Fails where the way is a file of labels, and none is open. */
gboolean groups_row_check(GroupsRow *self, GError **error);
FileRow *groups_row_get_file_row(GroupsRow *self);
