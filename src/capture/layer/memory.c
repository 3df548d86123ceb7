#include "capture/layer/memory.h"

#include "capture/layer/table.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef struct Block Block;

/* Host addresses that a block covers. Ranges may overlap, and the table holds only the first that does. */
typedef struct Range {
  HandleKey key;
  Block *block;
  gboolean in_table;
  TAILQ_ENTRY(Range) link;
  guint64 bytes, flags;
} Range;

struct Block {
  HandleKey key; /* the handle; unused for SVM */
  guint references;
  Block *parent;
  guint64 id, bytes;
  Memory memory;
  guint32 device;
  Range home; /* of SVM, or of the memory that a buffer wraps */
  TAILQ_HEAD(, Range) mappings;
  guint hidden_mappings; /* those not in the table */
};

static HandleTable objects, ranges;

void memory_forget(void) {
  objects = ranges = (HandleTable){0};
}

static Block *find(Place place) {
  if (!place.svm)
    return table_find(&objects, place.handle);
  const Range *range = table_find(&ranges, place.handle);
  return range && range->block->memory == MEMORY_SVM ? range->block : NULL;
}

static Range range_new(Block *block, const TraceRecord *call) {
  return (Range){.key = key_of((const void *)(guintptr)call->host_address, call->bytes),
                 .block = block,
                 .bytes = call->bytes,
                 .flags = call->flags};
}

static void range_leave_table(const Range *range) {
  if (range->in_table)
    table_remove(&ranges, &range->key);
}

/* Frees the block if it cannot be kept. */
static gboolean keep(Block *block, Place place) {
  block->key = key_of(place.handle, 1);
  block->references = 1;
  TAILQ_INIT(&block->mappings);
  gboolean kept = place.svm || table_add(&objects, &block->key);
  block->home.in_table = kept && block->home.block && table_add(&ranges, &block->home.key);
  if (place.svm ? block->home.in_table : kept)
    return TRUE;
  free(block);
  return FALSE;
}

void memory_add(Place place, const TraceRecord *call) {
  Block *block = malloc(sizeof *block);
  if (!block)
    return;
  *block = (Block){.id = call->id, .bytes = call->bytes, .memory = call->memory, .device = call->device};
  if (call->memory == MEMORY_SVM || call->memory == MEMORY_USE_HOST)
    block->home = range_new(block, call);
  layer_lock();
  keep(block, place);
  layer_unlock();
}

void memory_add_view(cl_mem view, cl_mem parent) {
  layer_lock();
  Block *whole = find(in_object(parent));
  Block *block = whole ? malloc(sizeof *block) : NULL;
  if (block) {
    *block = (Block){.parent = whole, .id = whole->id, .memory = whole->memory};
    whole->references += keep(block, in_object(view));
  }
  layer_unlock();
}

void memory_retain(Place place) {
  layer_lock();
  Block *block = find(place);
  if (block)
    block->references++;
  layer_unlock();
}

static void block_free(Block *block) {
  Range *later = NULL;
  for (Range *mapping = TAILQ_FIRST(&block->mappings); mapping; mapping = later) {
    later = TAILQ_NEXT(mapping, link);
    range_leave_table(mapping);
    free(mapping);
  }
  range_leave_table(&block->home);
  if (block->memory != MEMORY_SVM)
    table_remove(&objects, &block->key);
  free(block);
}

gboolean memory_release(Place place, TraceRecord *call) {
  layer_lock();
  Block *parent = NULL;
  for (Block *block = find(place); block && --block->references == 0; block = parent) {
    parent = block->parent;
    if (!parent) {
      call->buffer = block->id;
      call->bytes = block->bytes;
      call->memory = block->memory;
      call->device = block->device;
    }
    block_free(block);
  }
  layer_unlock();
  return call->buffer != 0;
}

void memory_describe(Place place, TraceRecord *call) {
  layer_lock();
  const Block *block = find(place);
  call->buffer = block ? block->id : 0;
  call->memory = block ? block->memory : MEMORY_UNKNOWN;
  layer_unlock();
}

guint64 memory_query_bytes(cl_mem object) {
  size_t bytes = 0;
  next.clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  return bytes;
}

guint64 memory_get_svm_bytes(const void *address) {
  layer_lock();
  const Block *block = find(in_svm(address));
  guint64 bytes = block ? block->bytes : 0;
  layer_unlock();
  return bytes;
}

Memory memory_of_pointer(const void *address) {
  layer_lock();
  const Range *range = table_find(&ranges, address);
  Memory memory = range ? range->block->memory : MEMORY_HEAP;
  layer_unlock();
  return memory;
}

void memory_add_mapping(Place place, const TraceRecord *map) {
  layer_lock();
  Block *block = find(place);
  Range *mapping = block ? malloc(sizeof *mapping) : NULL;
  if (mapping) {
    *mapping = range_new(block, map);
    mapping->in_table = table_add(&ranges, &mapping->key);
    block->hidden_mappings += !mapping->in_table;
    TAILQ_INSERT_TAIL(&block->mappings, mapping, link);
  }
  layer_unlock();
}

static void remove_mapping(Block *block, Range *mapping) {
  TAILQ_REMOVE(&block->mappings, mapping, link);
  range_leave_table(mapping);
  block->hidden_mappings -= !mapping->in_table;
  /* Those that it overlapped take its place. */
  for (Range *other = TAILQ_FIRST(&block->mappings); other && mapping->in_table && block->hidden_mappings > 0;
       other = TAILQ_NEXT(other, link)) {
    if (!other->in_table && table_add(&ranges, &other->key)) {
      other->in_table = TRUE;
      block->hidden_mappings--;
    }
  }
  free(mapping);
}

void memory_end_mapping(Place place, TraceRecord *unmap) {
  layer_lock();
  Block *block = find(place);
  Range *mapping = block ? TAILQ_FIRST(&block->mappings) : NULL;
  while (mapping && mapping->key.first != unmap->host_address)
    mapping = TAILQ_NEXT(mapping, link);
  if (mapping) {
    unmap->bytes = mapping->bytes;
    unmap->flags = mapping->flags;
    if (unmap->status == CL_SUCCESS)
      remove_mapping(block, mapping);
  }
  layer_unlock();
}
