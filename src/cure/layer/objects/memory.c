#include "cure/layer/objects/memory.h"

#include "cure/layer/batch/batch.h"
#include "cure/layer/objects/event.h"
#include "cure/layer/pool/pool.h"

#include <stdlib.h>

/* A mapping, the host memory that a buffer uses, or an allocation of SVM, which has no owner. */
typedef struct PinnedRange {
  struct PinnedRange *next;
  cl_mem owner;
  const char *start;
  size_t bytes;
} PinnedRange;

static HandleTable objects;
static PinnedRange *pinned_ranges;
static guint64 held_bytes;
static atomic_bool has_run_out;

CuredMemory *memory_find(cl_mem handle) {
  return table_find(&objects, handle);
}

gboolean memory_is_plain(const CuredMemory *memory) {
  const cl_mem_flags known = ACCESS_FLAGS | HOST_ACCESS_FLAGS | CL_MEM_COPY_HOST_PTR;
  const CuredMemory *whole = memory->parent ? memory->parent : memory;
  return !(memory->flags & ~known) && !memory->is_unusual && whole->mappings == 0;
}

gboolean memory_allows_host(const CuredMemory *memory, gboolean to_write) {
  return !(memory->flags & (CL_MEM_HOST_NO_ACCESS | (to_write ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY)));
}

gboolean device_is_crowded(const QueueDevice *device, guint64 more_bytes) {
  guint64 limit = device->memory_bytes / 4 * 3;
  return has_run_out || more_bytes > limit || held_bytes > limit - more_bytes;
}

void memory_note_shortage(void) {
  has_run_out = TRUE;
}

gboolean host_is_pinned(const void *address) {
  for (const PinnedRange *range = pinned_ranges; range; range = range->next) {
    if ((guintptr)address - (guintptr)range->start < range->bytes)
      return TRUE;
  }
  return FALSE;
}

/* A range that is too small to be staged from is not worth listing. */
static void add_range(cl_mem owner, const void *start, size_t bytes) {
  PinnedRange *range = bytes >= settings.slot ? malloc(sizeof *range) : NULL;
  if (!range)
    return;
  *range = (PinnedRange){.next = pinned_ranges, .owner = owner, .start = start, .bytes = bytes};
  pinned_ranges = range;
}

/* With no start, it removes any one range of the owner's. */
static gboolean remove_range(cl_mem owner, const void *start) {
  for (PinnedRange **link = &pinned_ranges; *link; link = &(*link)->next) {
    PinnedRange *range = *link;
    if (range->owner == owner && (!start || range->start == start)) {
      *link = range->next;
      free(range);
      return TRUE;
    }
  }
  return FALSE;
}

static void inherit(CuredMemory *child, CuredMemory *parent) {
  child->flags |= parent->flags & ~(ACCESS_FLAGS | HOST_ACCESS_FLAGS);
  if (!(child->flags & HOST_ACCESS_FLAGS))
    child->flags |= parent->flags & HOST_ACCESS_FLAGS;
  child->is_unusual |= parent->is_unusual;
  child->context = parent->context;
  child->hides_copy = parent->hides_copy;
  child->parent = parent;
  parent->children++;
}

gboolean memory_add(cl_mem handle, const CuredMemory *description, cl_mem parent_handle, const void *used_host) {
  CuredMemory *memory = malloc(sizeof *memory);
  layer_lock();
  CuredMemory *parent = parent_handle ? memory_find(parent_handle) : NULL;
  if (parent)
    parent->is_watched = TRUE;
  if (memory) {
    *memory = *description;
    memory->key = key_of(handle, 1);
    memory->references = 1;
    memory->lost_sight_count = lost_sight_count;
  }
  gboolean is_added = memory && (parent || !parent_handle) && table_add(&objects, &memory->key);
  if (!is_added)
    free(memory);
  else if (parent)
    inherit(memory, parent);
  else
    held_bytes += memory->bytes;
  if (is_added && used_host)
    add_range(handle, used_host, description->bytes);
  layer_unlock();
  return is_added;
}

void memory_remove(cl_mem handle) {
  guint destructors = 0;
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  while (memory && memory->references == 0 && memory->children == 0) {
    CuredMemory *parent = memory->parent;
    while (remove_range((cl_mem)memory->key.first, NULL))
      continue;
    table_remove(&objects, &memory->key);
    if (parent)
      parent->children--;
    else
      held_bytes -= memory->bytes;
    destructors += memory->destructors;
    free(memory);
    memory = parent;
  }
  layer_unlock();
  callbacks_expect(destructors);
}

void memory_revive(cl_mem handle, const CuredMemory *description) {
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  *memory = *description;
  memory->key = key_of(handle, 1);
  memory->references = 1;
  memory->is_allocated = memory->is_recurring = TRUE;
  memory->lost_sight_count = lost_sight_count;
  layer_unlock();
}

void memory_note_allocated(cl_mem handle) {
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  if (memory)
    memory->is_allocated = TRUE;
  layer_unlock();
}

void memory_note_map(cl_mem handle, const void *address, size_t bytes) {
  layer_lock();
  for (CuredMemory *memory = memory_find(handle); memory; memory = memory->parent)
    memory->mappings++;
  add_range(handle, address, bytes);
  layer_unlock();
}

void memory_note_unmap(cl_mem handle, const void *address) {
  layer_lock();
  CuredMemory *mapped = memory_find(handle);
  for (CuredMemory *memory = mapped; memory; memory = memory->parent)
    memory->mappings -= memory->mappings > 0;
  if (address)
    remove_range(handle, address);
  layer_unlock();
}

void memory_note_svm(const void *address, size_t bytes) {
  layer_lock();
  add_range(NULL, address, bytes);
  layer_unlock();
}

void memory_note_svm_free(const void *address) {
  layer_lock();
  if (address)
    remove_range(NULL, address);
  layer_unlock();
}

cl_int memory_retain(cl_mem handle) {
  cl_int status = next.clRetainMemObject(handle);
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  if (memory && status == CL_SUCCESS)
    memory->references++;
  layer_unlock();
  return status;
}

/* Says whether that was the last, and then gives the object as it is. */
static gboolean drop_reference(cl_mem handle, CuredMemory *last) {
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  gboolean is_last = memory && --memory->references == 0;
  if (is_last)
    *last = *memory;
  layer_unlock();
  return is_last;
}

cl_int memory_release(cl_mem handle) {
  layer_lock();
  const CuredMemory *memory = memory_find(handle);
  gboolean is_gone = memory && memory->references == 0;
  gboolean is_batched = memory && memory->is_batched;
  layer_unlock();
  /* One release too many would take a buffer from under the pool, or from under its children. */
  if (is_gone)
    return CL_INVALID_MEM_OBJECT;

  cl_int batch_status = is_batched ? batch_send() : CL_SUCCESS;
  CuredMemory last;
  if (drop_reference(handle, &last)) {
    if (pool_keep(handle, &last))
      return batch_status;
    memory_remove(handle);
  }
  cl_int status = next.clReleaseMemObject(handle);
  return status != CL_SUCCESS ? status : batch_status;
}

void memory_forget(void) {
  objects = (HandleTable){0};
  pinned_ranges = NULL;
  held_bytes = 0;
}
