/* Files under the user's cache folder. A cache is never needed: what cannot be read or written is passed over. */
#pragma once

#include <glib.h>

/* NULL where the entry is absent or damaged. */
GBytes *cache_load(const char *folder, const char *name);
void cache_store(const char *folder, const char *name, const void *contents, gsize length);
/* Riffle does without its cache, but PoCL does not. Says why the user's cache folder cannot be written, or is NULL. */
char *cache_dup_fault(void);
