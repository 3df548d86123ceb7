#include "cure/digest-list.h"

#include "support/error.h"
#include "support/units.h"

static const char *const call_names[DIGEST_CALL_COUNT] = {
    [DIGEST_READ_BUFFER] = "clEnqueueReadBuffer", [DIGEST_READ_RECTANGLE] = "clEnqueueReadBufferRect",
    [DIGEST_READ_IMAGE] = "clEnqueueReadImage",   [DIGEST_MAP_BUFFER] = "clEnqueueMapBuffer",
    [DIGEST_MAP_IMAGE] = "clEnqueueMapImage",     [DIGEST_MAP_SVM] = "clEnqueueSVMMap",
    [DIGEST_COPY_SVM] = "clEnqueueSVMMemcpy",
};

struct DigestList {
  DigestTotals totals;
  GArray *digests;        /* as the file has them */
  GPtrArray *sorted;      /* the same, by shape, then hash, then place in the file */
  gboolean has_one_order; /* the main thread of one process made every call */
};

static int compare_numbers(guint64 first, guint64 second) {
  return (first > second) - (first < second);
}

/* A transfer's shape is what the program asked for. */
static int compare_shapes(const Digest *first, const Digest *second) {
  if (first->call != second->call)
    return compare_numbers(first->call, second->call);
  if (first->bytes != second->bytes)
    return compare_numbers(first->bytes, second->bytes);
  return compare_numbers(first->origin, second->origin);
}

static int compare_digests(gconstpointer first_place, gconstpointer second_place) {
  const Digest *first = *(const Digest *const *)first_place;
  const Digest *second = *(const Digest *const *)second_place;
  int order = compare_shapes(first, second);
  return order != 0 ? order : compare_numbers(first->hash, second->hash);
}

static const Digest *get_digest(const DigestList *list, guint index) {
  return &g_array_index(list->digests, Digest, index);
}

gboolean digest_list_make_file(const char *path, GError **error) {
  g_autofree char *header = g_malloc0(DIGEST_BLOCK_BYTES);
  g_autoptr(GError) cause = NULL;
  if (!g_file_set_contents_full(path, header, DIGEST_BLOCK_BYTES, G_FILE_SET_CONTENTS_NONE, 0600, &cause))
    return fail(error, RIFFLE_ERROR_OUTPUT, "%s; free some space, or set TMPDIR", cause->message);
  return TRUE;
}

static void add_digest(DigestList *list, const Digest *digest) {
  g_array_append_vals(list->digests, digest, 1);
  if (!digest->is_on_main_thread || digest->process != get_digest(list, 0)->process)
    list->has_one_order = FALSE;
  if (digest->hash == HASH_UNKNOWN) {
    list->totals.unknown_transfers++;
    list->totals.unknown_bytes += digest->bytes;
  } else if (digest->hash != HASH_FAILED) {
    list->totals.compared_transfers++;
    list->totals.compared_bytes += digest->bytes;
  }
}

DigestList *digest_list_load(const char *path, GError **error) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &contents, &length, NULL) || length < DIGEST_BLOCK_BYTES) {
    error_set(error, RIFFLE_ERROR_OUTPUT, "%s was removed or cut short during the run; set TMPDIR to a safer folder",
              path);
    return NULL;
  }
  const DigestHeader *header = (const DigestHeader *)contents;
  DigestList *list = g_new(DigestList, 1);
  *list = (DigestList){.totals = {.processes = header->processes,
                                  .lost_transfers = header->lost,
                                  .unseen = header->unseen,
                                  .hashing_seconds = (double)header->hashing_nanoseconds / NS_PER_SECOND},
                       .digests = g_array_new(FALSE, FALSE, sizeof(Digest)),
                       .sorted = g_ptr_array_new(),
                       .has_one_order = header->lost == 0};
  for (gsize at = DIGEST_BLOCK_BYTES; at + sizeof(Digest) <= length; at += sizeof(Digest)) {
    const Digest *digest = (const Digest *)(contents + at);
    if (digest->bytes > 0 && digest->call < DIGEST_CALL_COUNT)
      add_digest(list, digest);
  }
  for (guint i = 0; i < list->digests->len; i++)
    g_ptr_array_add(list->sorted, (gpointer)get_digest(list, i));
  /* GLib's sort is stable. */
  g_ptr_array_sort(list->sorted, compare_digests);
  return list;
}

void digest_list_free(DigestList *list) {
  g_array_unref(list->digests);
  g_ptr_array_unref(list->sorted);
  g_free(list);
}

const DigestTotals *digest_list_get_totals(const DigestList *list) {
  return &list->totals;
}

/* A run's sorted digests, as they are paired off one shape at a time. */
typedef struct {
  const DigestList *list;
  guint at;
  /* Of the shape in hand: the unknown hashes, and the known ones that the other run lacks. */
  guint unknown, unpaired;
  const Digest *first_unknown, *first_unpaired;
  /* Of all the shapes so far: the transfers that nothing in the other run can stand for. */
  guint64 surplus;
  const Digest *first_surplus;
} Side;

static const Digest *peek(const Side *side, const Digest *shape) {
  const GPtrArray *sorted = side->list->sorted;
  const Digest *digest = side->at < sorted->len ? sorted->pdata[side->at] : NULL;
  return digest && (!shape || compare_shapes(digest, shape) == 0) ? digest : NULL;
}

static const Digest *earlier_of(const Digest *first, const Digest *second) {
  return !first || (second && second < first) ? second : first;
}

static void begin_shape(Side *side, const Digest *shape) {
  side->unknown = side->unpaired = 0;
  side->first_unknown = side->first_unpaired = NULL;
  for (const Digest *digest; (digest = peek(side, shape)) && digest->hash == HASH_UNKNOWN; side->at++) {
    side->unknown++;
    side->first_unknown = earlier_of(side->first_unknown, digest);
  }
}

static void leave_unpaired(Side *side) {
  side->first_unpaired = earlier_of(side->first_unpaired, peek(side, NULL));
  side->unpaired++;
  side->at++;
}

static void end_shape(Side *side, const Side *other) {
  guint left = side->unpaired + side->unknown, other_left = other->unpaired + other->unknown;
  guint by_hash = side->unpaired > other->unknown ? side->unpaired - other->unknown : 0;
  guint by_count = left > other_left ? left - other_left : 0;
  if (by_hash == 0 && by_count == 0)
    return;
  side->surplus += MAX(by_hash, by_count);
  side->first_surplus =
      earlier_of(side->first_surplus, side->first_unpaired ? side->first_unpaired : side->first_unknown);
}

static void pair_off(Side *first, Side *second) {
  for (;;) {
    const Digest *one = peek(first, NULL), *other = peek(second, NULL);
    if (!one && !other)
      return;
    const Digest *shape = !other || (one && compare_shapes(one, other) < 0) ? one : other;
    begin_shape(first, shape);
    begin_shape(second, shape);
    for (;;) {
      one = peek(first, shape);
      other = peek(second, shape);
      if (!one && !other)
        break;
      if (one && other && one->hash == other->hash) {
        first->at++;
        second->at++;
      } else {
        leave_unpaired(!other || (one && one->hash < other->hash) ? first : second);
      }
    }
    end_shape(first, second);
    end_shape(second, first);
  }
}

/* As in "read 3 (clEnqueueReadBuffer, 4,096 bytes)". Each process counts its own from 1. */
static char *dup_description(const DigestList *list, const Digest *digest) {
  guint64 number = 0;
  for (const Digest *earlier = get_digest(list, 0); earlier <= digest; earlier++)
    number += earlier->process == digest->process;
  g_autofree char *process =
      list->totals.processes > 1 ? g_strdup_printf(" of process %u", digest->process) : g_strdup("");
  return g_strdup_printf("read %s%s (%s, %s byte%s)", count_text(number).text, process, call_names[digest->call],
                         count_text(digest->bytes).text, digest->bytes == 1 ? "" : "s");
}

static char *dup_changed(const DigestList *list, const Digest *digest, const char *name, const char *first_name) {
  g_autofree char *read = dup_description(list, digest);
  if (digest->hash == HASH_FAILED)
    return g_strdup_printf("%s failed in %s, but not in %s", read, name, first_name);
  return g_strdup_printf("%s brought other bytes in %s than in %s", read, name, first_name);
}

static gboolean have_same_calls_in_order(const DigestList *first, const DigestList *other) {
  if (!first->has_one_order || !other->has_one_order || first->digests->len != other->digests->len)
    return FALSE;
  for (guint i = 0; i < first->digests->len; i++) {
    if (compare_shapes(get_digest(first, i), get_digest(other, i)) != 0)
      return FALSE;
  }
  return TRUE;
}

static const Digest *find_change_in_order(const DigestList *first, const DigestList *other) {
  for (guint i = 0; i < first->digests->len; i++) {
    guint64 hash = get_digest(first, i)->hash, other_hash = get_digest(other, i)->hash;
    if (hash != other_hash && hash != HASH_UNKNOWN && other_hash != HASH_UNKNOWN)
      return get_digest(other, i);
  }
  return NULL;
}

char *digest_list_dup_difference(const DigestList *first, const char *first_name, const DigestList *other,
                                 const char *other_name) {
  if (have_same_calls_in_order(first, other)) {
    const Digest *changed = find_change_in_order(first, other);
    return changed ? dup_changed(other, changed, other_name, first_name) : NULL;
  }
  Side before = {.list = first}, after = {.list = other};
  pair_off(&before, &after);
  gboolean is_missing = before.surplus > other->totals.lost_transfers;
  gboolean is_added = after.surplus > first->totals.lost_transfers;
  if (is_missing && is_added && compare_shapes(before.first_surplus, after.first_surplus) == 0)
    return dup_changed(other, after.first_surplus, other_name, first_name);
  if (!is_missing && !is_added)
    return NULL;
  const Side *side = is_added ? &after : &before;
  g_autofree char *read = dup_description(side->list, side->first_surplus);
  return g_strdup_printf("%s of %s has no equal in %s", read, is_added ? other_name : first_name,
                         is_added ? first_name : other_name);
}
