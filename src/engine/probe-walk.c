#include "engine/probe-walk.h"

typedef struct {
  const ProbeWalk *walk;
  const ProbeRole *roles;
} RoleFeed;

gboolean probe_walk_init(ProbeWalk *walk, const Query *query, const Feed *feed, guint64 rows, GError **error) {
  *walk = (ProbeWalk){.query = query, .feed = feed, .rows = rows};
  if (groups_are_in_order(query->probe_groups))
    return TRUE;
  walk->order = groups_dup_rows_in_order(query->probe_groups, error);
  return walk->order != NULL;
}

void probe_walk_clear(ProbeWalk *walk) {
  g_clear_pointer(&walk->order, g_free);
}

/* Moves on to a row that is to be searched for, if one is left. Under a limit, groups have more rows than are probes.
 */
static gboolean find_row(ProbeWalk *walk, guint64 *row) {
  const RiffleSubset *subset = walk->query->probe_subset;
  if (!walk->order) {
    walk->next = *row = subset_find_next(subset, walk->next, walk->rows);
    return *row < walk->rows;
  }
  for (; walk->next < walk->query->probe_groups->rows; walk->next++) {
    *row = walk->order[walk->next];
    if (*row < walk->rows && subset_has(subset, *row))
      return TRUE;
  }
  return FALSE;
}

static gboolean read_rotated(const RoleFeed *from, const ProbeRole *roles, guint64 count, guint8 *into,
                             GError **error) {
  const Feed *feed = from->walk->feed;
  g_autofree guint8 *row = g_malloc(feed->record_bytes);
  for (guint64 i = 0; i < count; i++) {
    if ((i == 0 || roles[i].rotation == 0) && !feed_read(feed, roles[i].row, 1, row, error))
      return FALSE;
    rotator_apply(from->walk->query->rotator, row, rotation_get_steps(roles[i].rotation),
                  into + i * feed->record_bytes);
  }
  return TRUE;
}

static gboolean read_by_role(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const RoleFeed *from = data;
  const Feed *feed = from->walk->feed;
  const ProbeRole *roles = from->roles + first;
  if (from->walk->query->rotator)
    return read_rotated(from, roles, count, into, error);
  for (guint64 done = 0, run = 1; done < count; done += run) {
    for (run = 1; done + run < count && roles[done + run].row == roles[done].row + run;)
      run++;
    if (!feed_read(feed, roles[done].row, run, (guint8 *)into + done * feed->record_bytes, error))
      return FALSE;
  }
  return TRUE;
}

gboolean probe_walk_load(ProbeWalk *walk, const Scoring *scoring, guint64 first_list, guint64 end_list, guint64 most,
                         Probes **probes, GError **error) {
  guint32 rotations = rotator_count(walk->query->rotator);
  g_autoptr(GArray) roles = g_array_new(FALSE, FALSE, sizeof(ProbeRole));
  for (guint64 row = 0; (roles->len == 0 || roles->len + rotations <= most) && find_row(walk, &row); walk->next++) {
    guint64 list = groups_find(walk->query->probe_groups, row);
    if (list >= end_list)
      break;
    for (guint32 rotation = 0; rotation < rotations; rotation++) {
      ProbeRole role = {.row = row, .list = (guint32)(list - first_list), .rotation = rotation};
      g_array_append_val(roles, role);
    }
  }
  *probes = NULL;
  if (roles->len == 0)
    return TRUE;
  RoleFeed from = {.walk = walk, .roles = (const ProbeRole *)roles->data};
  Feed feed = {.record_bytes = walk->feed->record_bytes, .read = read_by_role, .data = &from};
  *probes = probes_load(scoring, &feed, 0, roles->len, error);
  if (*probes)
    (*probes)->roles = g_array_steal(roles, NULL);
  return *probes != NULL;
}
