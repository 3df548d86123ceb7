/* Pages of bytes. Those that outgrow an allowance of memory are kept in a temporary file. */
#pragma once

#include <glib.h>

#define PAGE_BYTES 8192

typedef struct Pages Pages;

/* The allowance is unlimited until it is set. */
Pages *pages_new(void);
void pages_free(Pages *pages);

/* Moves pages to the file until no more than `most` are in memory. A write keeps its own page there in any case. */
gboolean pages_set_allowance(Pages *pages, guint64 most, GError **error);
guint64 pages_get_in_memory(const Pages *pages);

/* Adds a page of zeros, and returns its number. */
guint pages_add(Pages *pages);
/* The page's bytes, to change until the next call. */
void *pages_write(Pages *pages, guint number, GError **error);
/* The page's bytes, which may be a copy in `spare`. Any number of threads may read at once. */
const void *pages_read(const Pages *pages, guint number, void *spare, GError **error);
