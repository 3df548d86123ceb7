#include "capture/symbols/ranges.h"

GArray *ranges_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(AddressRange));
}

void ranges_add(GArray *ranges, guint64 start, guint64 end, guint64 value) {
  AddressRange range = {.start = start, .end = end, .value = value};
  if (start > 0 && end > start)
    g_array_append_val(ranges, range);
}

static int compare_starts(gconstpointer one, gconstpointer other) {
  const AddressRange *left = one;
  const AddressRange *right = other;
  return (left->start > right->start) - (left->start < right->start);
}

void ranges_sort(GArray *ranges) {
  g_array_sort(ranges, compare_starts);
}

static int compare_with_address(gconstpointer element, gconstpointer target) {
  const AddressRange *range = element;
  guint64 address = *(const guint64 *)target;
  return (range->start > address) - (range->end <= address);
}

const AddressRange *ranges_find(GArray *ranges, guint64 address) {
  guint index = 0;
  if (!g_array_binary_search(ranges, &address, compare_with_address, &index))
    return NULL;
  return &g_array_index(ranges, AddressRange, index);
}
