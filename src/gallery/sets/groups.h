/* Which group each row of a gallery is in. Groups are numbered from 0 in the order of their first rows, and none is
 * empty. A run is some neighbouring rows of one group. */
#pragma once

#include "gallery/sets/subset.h"
#include "support/error.h"

struct RiffleGroups {
  guint64 rows, count, runs;
  guint64 *run_starts; /* or NULL, where every run but the last has `run_rows` */
  guint64 run_rows;
  guint32 *run_groups; /* or NULL, where each group is one run */
  /* A group's label is its text, or else its integer, or else its number. */
  GPtrArray *texts;
  GArray *integers;      /* of gint64 */
  gboolean are_unsigned; /* the integers are of guint64 instead */
};

/* As --record-groups takes `source`. A file may go on to label rows that `rows` has left out. */
RiffleGroups *groups_open(const char *source, const RiffleGallery *rows, GCancellable *cancellable, GError **error);
/* Whether `groups_open` would take it for the name of a file. */
gboolean groups_source_is_path(const char *source);

/* Whether each group's rows stand together, and so a later row is never in an earlier group. NULL groups are so. */
static inline gboolean groups_are_in_order(const RiffleGroups *groups) {
  return !groups || !groups->run_groups;
}

guint64 groups_look_up(const RiffleGroups *groups, guint64 row);

/* With NULL groups, each row is a group of its own. */
static inline guint64 groups_find(const RiffleGroups *groups, guint64 row) {
  return groups ? groups_look_up(groups, row) : row;
}

/* The first row of a run. The count of runs, as an index, gives the count of rows. */
guint64 groups_get_run_start(const RiffleGroups *groups, guint64 run);
/* Replaces the text of `label`, which need not be UTF-8. */
void groups_read_label(const RiffleGroups *groups, guint64 group, GString *label);

/* The groups that have a member of `subset` among the rows from `first` up to `end`, as a set of their numbers. It is
 * NULL where they are more than `most`. */
GHashTable *groups_dup_present(const RiffleGroups *groups, const RiffleSubset *subset, guint64 first, guint64 end,
                               guint64 most);
/* For each group, how many of its rows before `end` are in `subset`. */
guint64 *groups_dup_sizes(const RiffleGroups *groups, const RiffleSubset *subset, guint64 end, GError **error);
/* All the rows, by group and then by number. */
guint64 *groups_dup_rows_in_order(const RiffleGroups *groups, GError **error);

#define fail_for_group_memory(error) fail(error, RIFFLE_ERROR_MEMORY, "there is no host memory for so many groups")
