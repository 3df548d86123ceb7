#include "support/sort.h"

static gboolean is_sorted(const char *elements, gsize count, gsize size, GCompareFunc compare) {
  for (gsize i = 1; i < count; i++) {
    if (compare(elements + (i - 1) * size, elements + i * size) > 0)
      return FALSE;
  }
  return TRUE;
}

void sort_array(GArray *array, GCompareFunc compare) {
  if (!is_sorted(array->data, array->len, g_array_get_element_size(array), compare))
    g_array_sort(array, compare);
}

void sort_pointers(GPtrArray *array, GCompareFunc compare) {
  if (!is_sorted((const char *)array->pdata, array->len, sizeof(gpointer), compare))
    g_ptr_array_sort(array, compare);
}
