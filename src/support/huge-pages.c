#include "support/huge-pages.h"

#include "support/parallel.h"
#include "support/units.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2 * MIB)

static gboolean touch_page(guint64 offset, guint64 length, gpointer pages, GError **error) {
  ((volatile guint8 *)pages)[offset] = 0;
  return TRUE;
}

void huge_pages_populate(void *memory, gsize bytes) {
  gsize skipped = round_up((guintptr)memory, HUGE_PAGE_BYTES) - (guintptr)memory;
  if (bytes < skipped + HUGE_PAGE_BYTES)
    return;
  guint8 *pages = (guint8 *)memory + skipped;
  gsize length = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
  /* Where huge pages are refused, small ones serve. */
  madvise(pages, length, MADV_HUGEPAGE);
  parallel_for(length, HUGE_PAGE_BYTES, touch_page, pages, NULL);
}
