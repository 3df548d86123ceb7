/* The program's buffers and images, and the host memory that is pinned already. */
#pragma once

#include "cure/layer/objects/queue.h"
#include "layer/table.h"

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

typedef struct CuredMemory {
  HandleKey key;
  cl_context context;
  cl_mem_object_type type;
  cl_mem_flags flags; /* as the program sees them, with those inherited */
  size_t bytes;
  size_t width, height, pixel_bytes; /* of a 2-D image */

  struct CuredMemory *parent; /* whose bytes it shares, or NULL */
  guint references;           /* the program's; 0 in the pool, or where only its children keep it */
  guint children;
  guint mappings; /* of it or its children */
  guint destructors;

  gboolean is_unusual;      /* it has properties, or a format with rules of its own */
  gboolean hides_copy;      /* the driver was not told of CL_MEM_COPY_HOST_PTR */
  gboolean is_allocated;    /* a command on it has succeeded, so the next will not fail for want of memory */
  gboolean is_batched;      /* a batch may hold writes to it */
  gboolean is_recurring;    /* the program had released one like it when it made this */
  gboolean is_watched;      /* it has a destructor callback or has had a child, so it is never pooled */
  guint64 lost_sight_count; /* when it was made */
} CuredMemory;

/* Whether it lies on the device alone, has no flag that the layer does not know, and is not mapped. */
gboolean memory_is_plain(const CuredMemory *memory);
gboolean memory_allows_host(const CuredMemory *memory, gboolean to_write);

/* Hold the lock for these. */
CuredMemory *memory_find(cl_mem handle);
/* Whether the program and the pool, with this many bytes more, would fill three quarters of the device. The cures then
 * keep nothing on it. All contexts count, since they may share the device. */
gboolean device_is_crowded(const QueueDevice *device, guint64 more_bytes);
gboolean host_is_pinned(const void *address);

/* Call these without the lock. */
/* Starts to follow an object with one reference. One that cannot be followed stays unknown, and is left alone. */
gboolean memory_add(cl_mem handle, const CuredMemory *description, cl_mem parent, const void *used_host);
/* Stops following an object that has no reference left, unless it has children. Call it before the driver's release. */
void memory_remove(cl_mem handle);
/* Gives a buffer from the pool its first reference again. */
void memory_revive(cl_mem handle, const CuredMemory *description);
void memory_note_allocated(cl_mem handle);
void memory_note_map(cl_mem handle, const void *address, size_t bytes);
void memory_note_unmap(cl_mem handle, const void *address);
void memory_note_svm(const void *address, size_t bytes);
void memory_note_svm_free(const void *address);
/* Once memory has run out, every device counts as crowded. */
void memory_note_shortage(void);

/* As the program's own calls do, so that a transfer in progress keeps its buffer out of the pool. */
cl_int memory_retain(cl_mem handle);
cl_int memory_release(cl_mem handle);

void memory_forget(void);
