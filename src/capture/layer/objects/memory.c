#include "capture/layer/objects/memory.h"

#include "layer/table.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef struct Block Block;

/* Host addresses that a block covers. Ranges may overlap, and the table holds only the first that does. */
typedef struct Range {
  HandleKey key;
  Block *block;
  gboolean in_table;
  TAILQ_ENTRY(Range) link;
  guint64 offset, bytes, flags;
  guint32 row_bytes;
} Range;

struct Block {
  HandleKey key; /* the handle; unused for SVM */
  guint references;
  Block *parent;
  guint64 id, bytes;
  guint64 offset; /* of a view, in the buffer that `id` names */
  guint64 access; /* what kernels may do */
  gboolean is_aliased;
  gboolean is_host_side; /* USM that stays on the host */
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
                 .offset = call->offset,
                 .bytes = call->bytes,
                 .flags = call->flags,
                 .row_bytes = call->row_bytes};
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

static guint64 access_from_flags(cl_mem_flags flags) {
  if (flags & CL_MEM_READ_ONLY)
    return ARGUMENT_MAY_READ;
  return flags & CL_MEM_WRITE_ONLY ? ARGUMENT_MAY_WRITE : ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE;
}

/* A buffer may wrap SVM, a mapping, or memory that another buffer wraps. Hold the lock. */
static void note_aliases(Block *block) {
  Range *other = table_find_overlap(&ranges, &block->home.key);
  if (other)
    block->is_aliased = other->block->is_aliased = TRUE;
}

void memory_add(Place place, const TraceRecord *call) {
  Block *block = malloc(sizeof *block);
  if (!block)
    return;
  *block = (Block){.id = call->id,
                   .bytes = call->bytes,
                   .access = access_from_flags(call->flags),
                   .memory = call->memory,
                   .device = call->device};
  if (call->memory == MEMORY_SVM || call->memory == MEMORY_USE_HOST)
    block->home = range_new(block, call);
  layer_lock();
  if (call->memory == MEMORY_USE_HOST)
    note_aliases(block);
  keep(block, place);
  layer_unlock();
}

void memory_add_view(cl_mem view, Place start, guint64 bytes, cl_mem_flags flags) {
  layer_lock();
  Block *whole = find(start);
  Block *block = whole ? malloc(sizeof *block) : NULL;
  if (block) {
    *block = (Block){.parent = whole,
                     .id = whole->id,
                     .offset = whole->offset + start.offset,
                     .bytes = bytes ? bytes : whole->bytes,
                     .access = whole->access & access_from_flags(flags),
                     .memory = whole->memory};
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

Place in_box(cl_mem object, const size_t *origin, const size_t *sides, gsize element_bytes, gsize row_pitch,
             gsize slice_pitch) {
  HostBox box = host_box(NULL, sides, element_bytes, row_pitch, slice_pitch);
  Place place = in_buffer(object, origin[0] * element_bytes + origin[1] * box.row_pitch + origin[2] * box.slice_pitch);
  if (host_box_get_span(&box) != host_box_get_bytes(&box))
    place.row_bytes = MIN(box.row_bytes, G_MAXUINT32);
  return place;
}

Reach memory_get_reach(Place place) {
  Reach reach = {0};
  layer_lock();
  const Block *block = find(place);
  if (block)
    reach.argument =
        (BufferArgument){.buffer = block->id, .offset = block->offset, .bytes = block->bytes, .access = block->access};
  for (; block; block = block->parent)
    reach.is_aliased |= block->is_aliased;
  layer_unlock();
  return reach;
}

void memory_describe(Place place, TraceRecord *call) {
  layer_lock();
  const Block *block = find(place);
  call->buffer = block ? block->id : 0;
  call->memory = block ? block->memory : MEMORY_UNKNOWN;
  call->offset = place.offset;
  if (block)
    call->offset += place.svm ? (guintptr)place.handle - block->home.key.first : block->offset;
  call->row_bytes = place.row_bytes;
  layer_unlock();
}

guint64 memory_query_bytes(cl_mem object) {
  size_t bytes = 0;
  next.clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  return bytes;
}

size_t image_query_size(cl_mem image, cl_image_info name) {
  size_t size = 0;
  next.clGetImageInfo(image, name, sizeof size, &size, NULL);
  return size;
}

static void query_sides(cl_mem image, cl_mem_object_type type, size_t *sides) {
  sides[0] = image_query_size(image, CL_IMAGE_WIDTH);
  sides[1] = sides[2] = 1;
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    sides[1] = image_query_size(image, CL_IMAGE_ARRAY_SIZE);
  else if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    sides[1] = image_query_size(image, CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
    sides[2] = image_query_size(image, CL_IMAGE_ARRAY_SIZE);
  else if (type == CL_MEM_OBJECT_IMAGE3D)
    sides[2] = image_query_size(image, CL_IMAGE_DEPTH);
}

HostBox image_query_host_box(cl_mem image, const void *host, const size_t *sides, gsize row_pitch, gsize slice_pitch) {
  cl_mem_object_type type = 0;
  next.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, NULL);
  size_t whole[3];
  if (!sides)
    query_sides(image, type, whole);
  /* In an array of one-dimensional images, each row is a slice. */
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
    row_pitch = slice_pitch;
  return host_box(host, sides ? sides : whole, image_query_size(image, CL_IMAGE_ELEMENT_SIZE), row_pitch, slice_pitch);
}

guint64 memory_get_svm_bytes(const void *address) {
  layer_lock();
  const Block *block = find(in_svm(address));
  guint64 bytes = block ? block->bytes : 0;
  layer_unlock();
  return bytes;
}

void memory_note_host_side(const void *address) {
  layer_lock();
  Block *block = find(in_svm(address));
  if (block)
    block->is_host_side = TRUE;
  layer_unlock();
}

Memory memory_of_pointer(const void *address) {
  layer_lock();
  const Range *range = table_find(&ranges, address);
  Memory memory = range ? range->block->memory : MEMORY_HEAP;
  if (range && range->block->is_host_side)
    memory = MEMORY_VENDOR_PINNED;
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
    unmap->offset = mapping->offset;
    unmap->row_bytes = mapping->row_bytes;
    unmap->bytes = mapping->bytes;
    unmap->flags = mapping->flags;
    if (unmap->status == CL_SUCCESS)
      remove_mapping(block, mapping);
  }
  layer_unlock();
}
