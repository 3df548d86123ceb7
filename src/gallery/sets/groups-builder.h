/* Makes groups from the rows' labels, which it is given in order. All labels are text, or all are integers. */
#pragma once

#include "gallery/sets/groups.h"

typedef struct GroupsBuilder GroupsBuilder;

GroupsBuilder *groups_builder_new(guint64 rows);
void groups_builder_free(GroupsBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GroupsBuilder, groups_builder_free)

/* These two label the next row. */
gboolean groups_builder_add_text(GroupsBuilder *builder, const char *label, GError **error);
gboolean groups_builder_add_integer(GroupsBuilder *builder, gint64 label, GError **error);
/* The next `rows` rows are a new group, even if another has this label. */
gboolean groups_builder_add_group(GroupsBuilder *builder, const char *label, guint64 rows, GError **error);
/* Makes the integer labels print as unsigned. */
void groups_builder_set_unsigned(GroupsBuilder *builder, gboolean are_unsigned);
/* How many groups there are so far. */
guint64 groups_builder_count(const GroupsBuilder *builder);
/* Once every row has been labelled. */
RiffleGroups *groups_builder_finish(GroupsBuilder *builder);
