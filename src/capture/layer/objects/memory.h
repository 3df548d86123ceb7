/* The program's buffers, images, SVM and mappings: what tells a pinned pointer from heap. Call without the lock.
 * A `handle` is a cl_mem or, where `svm` is set, any address inside an SVM allocation. */
#pragma once

#include "capture/layer/hash.h"
#include "capture/layer/layer.h"
#include "trace/side-tables.h"

typedef struct {
  const void *handle;
  gboolean svm;
  guint64 offset;    /* from the handle */
  guint32 row_bytes; /* as in a record */
} Place;

/* What a kernel can do with a memory object, or through a pointer. */
typedef struct {
  BufferArgument argument; /* its `buffer` is 0 where the memory is not known */
  gboolean is_aliased;     /* the same bytes go by another `buffer` too */
} Reach;

static inline Place in_object(cl_mem object) {
  return (Place){.handle = object};
}

static inline Place in_buffer(cl_mem buffer, guint64 offset) {
  return (Place){.handle = buffer, .offset = offset};
}

static inline Place in_svm(const void *address) {
  return (Place){.handle = address, .svm = TRUE};
}

/* For a box of elements within rows and slices. A pitch of 0 means that they are packed. */
Place in_box(cl_mem object, const size_t *origin, const size_t *sides, gsize element_bytes, gsize row_pitch,
             gsize slice_pitch);

/* Remembers what an allocating call made, from its id, kind, size and host address. */
void memory_add(Place place, const TraceRecord *call);
/* A sub-buffer, or an image over a buffer, counts as its parent and keeps it alive. With 0 `bytes`, it
 * covers the whole of what it was made from. */
void memory_add_view(cl_mem view, Place start, guint64 bytes, cl_mem_flags flags);
void memory_retain(Place place);
/* Returns whether that freed any memory, which `call` then describes. */
gboolean memory_release(Place place, TraceRecord *call);

Reach memory_get_reach(Place place);
/* Sets the call's `buffer`, `offset`, `row_bytes` and `memory`. */
void memory_describe(Place place, TraceRecord *call);
/* These three ask the driver. */
guint64 memory_query_bytes(cl_mem object);
size_t image_query_size(cl_mem image, cl_image_info name);
/* Where a box of an image's pixels lies on the host. NULL `sides` stand for the whole image. */
HostBox image_query_host_box(cl_mem image, const void *host, const size_t *sides, gsize row_pitch, gsize slice_pitch);

guint64 memory_get_svm_bytes(const void *address);
/* Pointers into this allocation of SVM count as pinned memory of the host from now on. */
void memory_note_host_side(const void *address);
/* The kind of memory that a host pointer lies in. */
Memory memory_of_pointer(const void *address);

/* Remembers the host address, place, size and flags of a map. */
void memory_add_mapping(Place place, const TraceRecord *map);
/* Gives an unmap the place, size and flags of the map at its host address, which is forgotten if the call succeeded. */
void memory_end_mapping(Place place, TraceRecord *unmap);

/* In a forked child. */
void memory_forget(void);
