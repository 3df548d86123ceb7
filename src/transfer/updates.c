/* The gallery is cut into cells of 64 bytes. Cells with a changed byte are kept sorted, in leaves of one page each. */
#include "transfer/updates.h"

#include "transfer/pages.h"

#include <string.h>

#define CELL_BYTES 64
#define LEAF_CELLS (PAGE_BYTES / sizeof(Cell))
/* A Leaf, its node in the tree and its entry in the list of pages, with what malloc adds. */
#define INDEX_BYTES_A_LEAF 112

typedef struct {
  guint64 number;  /* its offset in the gallery, divided by CELL_BYTES */
  guint64 changed; /* a bit for each byte, the lowest for the first */
  guint8 bytes[CELL_BYTES];
} Cell;

/* Holds the cells from `first` up to the next leaf's. */
typedef struct {
  guint64 first;
  guint page, count;
} Leaf;

struct Updates {
  GTree *leaves; /* each its own key; one always starts at 0 */
  Pages *pages;
  guint64 allowance;
};

static int compare_leaves(gconstpointer a, gconstpointer b, gpointer unused) {
  const Leaf *leaf = a, *other = b;
  return (leaf->first > other->first) - (leaf->first < other->first);
}

static void insert_leaf(Updates *updates, Leaf leaf) {
  g_tree_insert(updates->leaves, g_memdup2(&leaf, sizeof leaf), NULL);
}

Updates *updates_new(void) {
  Updates *updates = g_new(Updates, 1);
  *updates = (Updates){
      .leaves = g_tree_new_full(compare_leaves, NULL, g_free, NULL), .pages = pages_new(), .allowance = G_MAXUINT64};
  insert_leaf(updates, (Leaf){.page = pages_add(updates->pages)});
  return updates;
}

void updates_free(Updates *updates) {
  g_tree_unref(updates->leaves);
  pages_free(updates->pages);
  g_free(updates);
}

static guint64 index_bytes(const Updates *updates) {
  return (guint64)(g_tree_nnodes(updates->leaves) - 1) * INDEX_BYTES_A_LEAF;
}

gboolean updates_set_allowance(Updates *updates, guint64 bytes, GError **error) {
  updates->allowance = bytes;
  return pages_set_allowance(updates->pages, 1 + (bytes - MIN(bytes, index_bytes(updates))) / PAGE_BYTES, error);
}

guint64 updates_get_held_bytes(const Updates *updates) {
  guint64 pages = pages_get_in_memory(updates->pages);
  return index_bytes(updates) + (pages > 0 ? pages - 1 : 0) * PAGE_BYTES;
}

static GTreeNode *find_leaf(const Updates *updates, guint64 number) {
  GTreeNode *after = g_tree_upper_bound(updates->leaves, &(Leaf){.first = number});
  return after ? g_tree_node_previous(after) : g_tree_node_last(updates->leaves);
}

/* The place of the first cell whose number is at least `number`. */
static guint find_cell(const Cell *cells, guint count, guint64 number) {
  guint low = 0, high = count;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (cells[middle].number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Moves the cells from place `kept` on to a new leaf, which starts at the cell number `first`. */
static gboolean split_leaf(Updates *updates, Leaf *leaf, const Cell *cells, guint kept, guint64 first, GError **error) {
  Leaf upper = {.first = first, .page = pages_add(updates->pages), .count = leaf->count - kept};
  Cell moved[LEAF_CELLS];
  memcpy(moved, cells + kept, upper.count * sizeof(Cell));
  Cell *into = pages_write(updates->pages, upper.page, error);
  if (!into)
    return FALSE;
  memcpy(into, moved, upper.count * sizeof(Cell));
  leaf->count = kept;
  insert_leaf(updates, upper);
  /* The index has grown, and leaves less for the pages. */
  return updates_set_allowance(updates, updates->allowance, error);
}

/* Finds or adds the cell, which may be changed until the next call. */
static Cell *open_cell(Updates *updates, guint64 number, GError **error) {
  for (;;) {
    GTreeNode *node = find_leaf(updates, number);
    Leaf *leaf = g_tree_node_key(node);
    Cell *cells = pages_write(updates->pages, leaf->page, error);
    if (!cells)
      return NULL;
    guint place = find_cell(cells, leaf->count, number);
    if (place < leaf->count && cells[place].number == number)
      return &cells[place];
    if (leaf->count < LEAF_CELLS) {
      memmove(cells + place + 1, cells + place, (leaf->count - place) * sizeof(Cell));
      leaf->count++;
      cells[place] = (Cell){.number = number};
      return &cells[place];
    }
    /* Updates that come in rising order leave full leaves behind them. */
    gboolean is_last = place == leaf->count && !g_tree_node_next(node);
    guint kept = is_last ? leaf->count : leaf->count / 2;
    if (!split_leaf(updates, leaf, cells, kept, is_last ? number : cells[kept].number, error))
      return NULL;
  }
}

/* The bits of the bytes from `begin` up to `end`, which is greater. */
static guint64 bits_between(guint64 begin, guint64 end) {
  return G_MAXUINT64 >> (CELL_BYTES - (end - begin)) << begin;
}

gboolean updates_add(Updates *updates, guint64 offset, const void *bytes, guint64 length, GError **error) {
  for (guint64 done = 0; done < length;) {
    Cell *cell = open_cell(updates, (offset + done) / CELL_BYTES, error);
    if (!cell)
      return FALSE;
    guint64 begin = (offset + done) % CELL_BYTES, piece = MIN(CELL_BYTES - begin, length - done);
    memcpy(cell->bytes + begin, (const guint8 *)bytes + done, piece);
    cell->changed |= bits_between(begin, begin + piece);
    done += piece;
  }
  return TRUE;
}

typedef struct {
  guint64 begin, end; /* of the window */
  PatchFunc func;
  gpointer data;
} Visit;

/* Passes on each run of changed bytes. The cell overlaps the window. */
static gboolean visit_cell(const Visit *visit, const Cell *cell, GError **error) {
  guint64 start = cell->number * CELL_BYTES;
  guint64 left = cell->changed & bits_between(MAX(visit->begin, start) - start, MIN(visit->end - start, CELL_BYTES));
  while (left) {
    guint64 begin = (guint64)__builtin_ctzll(left);
    guint64 unchanged = ~left & bits_between(begin, CELL_BYTES);
    guint64 end = unchanged ? (guint64)__builtin_ctzll(unchanged) : CELL_BYTES;
    if (!visit->func((Patch){start + begin - visit->begin, end - begin, cell->bytes + begin}, visit->data, error))
      return FALSE;
    left &= ~bits_between(begin, end);
  }
  return TRUE;
}

gboolean updates_visit(const Updates *updates, guint64 offset, guint64 length, PatchFunc func, gpointer data,
                       GError **error) {
  if (length == 0)
    return TRUE;
  Visit visit = {.begin = offset, .end = offset + length, .func = func, .data = data};
  guint64 first = offset / CELL_BYTES, last = (visit.end - 1) / CELL_BYTES;
  guint64 spare[PAGE_BYTES / sizeof(guint64)];
  for (GTreeNode *node = find_leaf(updates, first); node; node = g_tree_node_next(node)) {
    const Leaf *leaf = g_tree_node_key(node);
    if (leaf->first > last)
      break;
    const Cell *cells = pages_read(updates->pages, leaf->page, spare, error);
    if (!cells)
      return FALSE;
    for (guint i = find_cell(cells, leaf->count, first); i < leaf->count && cells[i].number <= last; i++)
      if (!visit_cell(&visit, &cells[i], error))
        return FALSE;
  }
  return TRUE;
}

static gboolean add_patch(Patch patch, gpointer updates, GError **error) {
  return updates_add(updates, patch.offset, patch.bytes, patch.length, error);
}

gboolean updates_add_all(Updates *updates, const Updates *later, GError **error) {
  return updates_visit(later, 0, G_MAXUINT64, add_patch, updates, error);
}

static gboolean copy_patch(Patch patch, gpointer window, GError **error) {
  memcpy((guint8 *)window + patch.offset, patch.bytes, patch.length);
  return TRUE;
}

gboolean updates_apply(const Updates *updates, guint64 offset, guint8 *window, guint64 length, GError **error) {
  return updates_visit(updates, offset, length, copy_patch, window, error);
}
