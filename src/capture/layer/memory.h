/* The program's buffers, images, SVM and mappings: what tells a pinned pointer from heap. Call without the lock.
 * A `handle` is a cl_mem or, where `svm` is set, any address inside an SVM allocation. */
#pragma once

#include "capture/layer/layer.h"

typedef struct {
  const void *handle;
  gboolean svm;
} Place;

static inline Place in_object(cl_mem object) {
  return (Place){object, FALSE};
}

static inline Place in_svm(const void *address) {
  return (Place){address, TRUE};
}

/* Remembers what an allocating call made, from its id, kind, size and host address. */
void memory_add(Place place, const TraceRecord *call);
/* A sub-buffer, or an image over a buffer, counts as its parent and keeps it alive. */
void memory_add_view(cl_mem view, cl_mem parent);
void memory_retain(Place place);
/* Returns whether that freed any memory, which `call` then describes. */
gboolean memory_release(Place place, TraceRecord *call);

/* Sets the call's `buffer` and `memory`. */
void memory_describe(Place place, TraceRecord *call);
/* Asks the driver. */
guint64 memory_query_bytes(cl_mem object);
guint64 memory_get_svm_bytes(const void *address);
/* The kind of memory that a host pointer lies in. */
Memory memory_of_pointer(const void *address);

/* Remembers the host address, size and flags of a map. */
void memory_add_mapping(Place place, const TraceRecord *map);
/* Gives an unmap the size and flags of the map at its host address, which is forgotten if the call succeeded. */
void memory_end_mapping(Place place, TraceRecord *unmap);

/* In a forked child. */
void memory_forget(void);
