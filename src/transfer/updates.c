#include "transfer/updates.h"

#include <string.h>

typedef struct {
  guint64 offset, length;
  guint8 bytes[];
} Range;

struct Updates {
  GTree *ranges; /* each its own key */
};

static guint64 end_of(const Range *range) {
  return range->offset + range->length;
}

static int compare_ends(gconstpointer a, gconstpointer b, gpointer unused) {
  return (end_of(a) > end_of(b)) - (end_of(a) < end_of(b));
}

Updates *updates_new(void) {
  Updates *updates = g_new(Updates, 1);
  updates->ranges = g_tree_new_full(compare_ends, NULL, g_free, NULL);
  return updates;
}

void updates_free(Updates *updates) {
  g_tree_unref(updates->ranges);
  g_free(updates);
}

static GTreeNode *first_ending_after(const Updates *updates, guint64 offset) {
  return g_tree_upper_bound(updates->ranges, &(Range){.offset = offset});
}

/* Overwrites the ranges that it meets and fills the gaps between them, so no range is ever cut. */
void updates_add(Updates *updates, guint64 offset, const void *bytes, guint64 length) {
  for (guint64 done = 0; done < length;) {
    guint64 at = offset + done;
    GTreeNode *node = first_ending_after(updates, at);
    Range *range = node ? g_tree_node_key(node) : NULL;
    if (!range || range->offset > at) {
      guint64 gap = range ? MIN(range->offset - at, length - done) : length - done;
      range = g_malloc(sizeof *range + gap);
      range->offset = at;
      range->length = gap;
      g_tree_insert(updates->ranges, range, NULL);
    }
    guint64 piece = MIN(end_of(range) - at, length - done);
    memcpy(range->bytes + (at - range->offset), (const guint8 *)bytes + done, piece);
    done += piece;
  }
}

void updates_add_all(Updates *updates, const Updates *later) {
  for (GTreeNode *node = g_tree_node_first(later->ranges); node; node = g_tree_node_next(node)) {
    const Range *range = g_tree_node_key(node);
    updates_add(updates, range->offset, range->bytes, range->length);
  }
}

GArray *updates_dup_patches(const Updates *updates, guint64 offset, guint64 length) {
  GArray *patches = g_array_new(FALSE, FALSE, sizeof(Patch));
  for (GTreeNode *node = first_ending_after(updates, offset); node && length > 0; node = g_tree_node_next(node)) {
    const Range *range = g_tree_node_key(node);
    if (range->offset >= offset + length)
      break;
    guint64 begin = MAX(range->offset, offset);
    Patch patch = {begin - offset, MIN(end_of(range), offset + length) - begin, range->bytes + (begin - range->offset)};
    g_array_append_val(patches, patch);
  }
  return patches;
}

void updates_apply(const Updates *updates, guint64 offset, guint8 *window, guint64 length) {
  if (g_tree_nnodes(updates->ranges) == 0)
    return;
  g_autoptr(GArray) patches = updates_dup_patches(updates, offset, length);
  for (guint i = 0; i < patches->len; i++) {
    const Patch *patch = &g_array_index(patches, Patch, i);
    memcpy(window + patch->offset, patch->bytes, patch->length);
  }
}
