#include "transfer/pages.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  void *bytes; /* NULL where it is not in memory */
  gboolean is_in_file;
} Page;

struct Pages {
  GArray *all;      /* of Page */
  GQueue in_memory; /* their numbers, in the order in which they came */
  guint64 allowance;
  int file; /* -1 until it is needed */
};

Pages *pages_new(void) {
  Pages *pages = g_new(Pages, 1);
  *pages = (Pages){.all = g_array_new(FALSE, TRUE, sizeof(Page)), .allowance = G_MAXUINT64, .file = -1};
  return pages;
}

static Page *page_at(const Pages *pages, guint number) {
  return &g_array_index(pages->all, Page, number);
}

void pages_free(Pages *pages) {
  for (guint i = 0; i < pages->all->len; i++)
    g_free(page_at(pages, i)->bytes);
  g_array_unref(pages->all);
  g_queue_clear(&pages->in_memory);
  if (pages->file >= 0)
    close(pages->file);
  g_free(pages);
}

static gboolean fail_on_file(int cause, GError **error) {
  return fail(error, RIFFLE_ERROR_OUTPUT,
              "the updates outgrew their share of --host-memory, and cannot be kept in %s: %s; set TMPDIR to a folder "
              "with room",
              g_get_tmp_dir(), g_strerror(cause));
}

static gboolean open_file(Pages *pages, GError **error) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "riffle-updates-XXXXXX", NULL);
  pages->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (pages->file < 0)
    return fail_on_file(errno, error);
  unlink(path);
  return TRUE;
}

static gboolean keep_at_most(Pages *pages, guint64 most, GError **error) {
  while (pages->in_memory.length > most) {
    if (pages->file < 0 && !open_file(pages, error))
      return FALSE;
    guint number = GPOINTER_TO_UINT(g_queue_peek_head(&pages->in_memory));
    Page *page = page_at(pages, number);
    gssize written = pwrite(pages->file, page->bytes, PAGE_BYTES, (off_t)number * PAGE_BYTES);
    if (written != PAGE_BYTES)
      return fail_on_file(written < 0 ? errno : ENOSPC, error);
    g_queue_pop_head(&pages->in_memory);
    g_clear_pointer(&page->bytes, g_free);
    page->is_in_file = TRUE;
  }
  return TRUE;
}

gboolean pages_set_allowance(Pages *pages, guint64 most, GError **error) {
  pages->allowance = MAX(most, 1);
  return keep_at_most(pages, pages->allowance, error);
}

guint64 pages_get_in_memory(const Pages *pages) {
  return pages->in_memory.length;
}

guint pages_add(Pages *pages) {
  g_array_set_size(pages->all, pages->all->len + 1);
  return pages->all->len - 1;
}

const void *pages_read(const Pages *pages, guint number, void *spare, GError **error) {
  const Page *page = page_at(pages, number);
  if (page->bytes)
    return page->bytes;
  if (!page->is_in_file)
    return memset(spare, 0, PAGE_BYTES);
  gssize length = pread(pages->file, spare, PAGE_BYTES, (off_t)number * PAGE_BYTES);
  if (length == PAGE_BYTES)
    return spare;
  fail_on_file(length < 0 ? errno : EIO, error);
  return NULL;
}

void *pages_write(Pages *pages, guint number, GError **error) {
  Page *page = page_at(pages, number);
  if (page->bytes)
    return page->bytes;
  if (!keep_at_most(pages, pages->allowance - 1, error))
    return NULL;
  g_autofree void *bytes = g_malloc(PAGE_BYTES);
  if (!pages_read(pages, number, bytes, error))
    return NULL;
  g_queue_push_tail(&pages->in_memory, GUINT_TO_POINTER(number));
  page->bytes = g_steal_pointer(&bytes);
  return page->bytes;
}
