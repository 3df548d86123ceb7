/* What the layer knows of buffers, shared virtual memory and mappings. Call it without the lock.
 *
 * Memory is blank until something may have written to it. Programs map blank memory for reading and writing in order to
 * fill it, and what they find there is left over from elsewhere, so it must not be compared. */
#pragma once

#include "capture/layer/hash.h"
#include "cure/digest/layer.h"

void memory_install(cl_icd_dispatch *table);
/* Returns the layer's stand-in for an extension's function, or else `real`. */
void *memory_wrap_extension(const char *name, void *real);

/* These take a buffer's handle, or an address in shared virtual memory. */
gboolean memory_is_blank(const void *object);
void memory_note_written(const void *object);
gboolean memory_is_svm(const void *address);

void memory_add_mapping(const HostBox *box);
/* Gives up the arrivals in the mapping that starts there, which is about to go. */
void memory_end_mapping(const void *first);
