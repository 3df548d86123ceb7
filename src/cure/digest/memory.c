#include "cure/digest/memory.h"

#include "cure/digest/arrivals.h"
#include "layer/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* A blank buffer, or an allocation of shared virtual memory. */
typedef struct {
  HandleKey key;
  guint references;
  gboolean is_svm, is_blank;
} Block;

typedef struct Mapping {
  LIST_ENTRY(Mapping) link;
  HostBox box;
} Mapping;

typedef cl_mem (*CreateBufferNV)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

static gboolean marks_buffers;
static HandleTable blocks;
static LIST_HEAD(, Mapping) mappings;
static void *_Atomic real_create_buffer_nv;

/* Hold the lock. */
static void drop(Block *block) {
  table_remove(&blocks, &block->key);
  free(block);
}

static void add(const void *object, gsize bytes, gboolean is_svm) {
  Block *block = malloc(sizeof *block);
  if (!block)
    return;
  *block = (Block){.key = key_of(object, bytes), .references = 1, .is_svm = is_svm, .is_blank = TRUE};
  layer_lock();
  /* Whatever lay there has been freed out of the layer's sight. */
  for (Block *stale; (stale = table_find_overlap(&blocks, &block->key));)
    drop(stale);
  gboolean is_added = table_add(&blocks, &block->key);
  layer_unlock();
  if (!is_added)
    free(block);
}

static void count_references(const void *object, int change) {
  layer_lock();
  Block *block = table_find(&blocks, object);
  if (block)
    block->references += change;
  if (block && block->references == 0)
    drop(block);
  layer_unlock();
}

static Block describe(const void *object) {
  layer_lock();
  const Block *block = table_find(&blocks, object);
  Block copy = block ? *block : (Block){0};
  layer_unlock();
  return copy;
}

gboolean memory_is_blank(const void *object) {
  return describe(object).is_blank;
}

gboolean memory_is_svm(const void *address) {
  return describe(address).is_svm;
}

void memory_note_written(const void *object) {
  layer_lock();
  Block *block = table_find(&blocks, object);
  if (block)
    block->is_blank = FALSE;
  layer_unlock();
}

void memory_add_mapping(const HostBox *box) {
  Mapping *mapping = malloc(sizeof *mapping);
  if (!mapping) {
    arrivals_stop_following();
    return;
  }
  mapping->box = *box;
  layer_lock();
  LIST_INSERT_HEAD(&mappings, mapping, link);
  layer_unlock();
}

void memory_end_mapping(const void *first) {
  layer_lock();
  Mapping *mapping = LIST_FIRST(&mappings);
  while (mapping && mapping->box.first != first)
    mapping = LIST_NEXT(mapping, link);
  if (mapping)
    LIST_REMOVE(mapping, link);
  layer_unlock();
  if (mapping)
    arrivals_give_up_in(&mapping->box);
  free(mapping);
}

/* Fills the buffer with ones. Leftovers are seldom that, and a program that takes them for a count or an index comes to
 * little harm. If this fails, the program meets the failure when it uses the buffer. */
static void mark(cl_mem buffer) {
  cl_context context = NULL;
  size_t bytes = 0, list_bytes = 0;
  next.clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof context, &context, NULL);
  next.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  next.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &list_bytes);
  cl_device_id *devices = list_bytes > 0 ? malloc(list_bytes) : NULL;
  cl_command_queue queue = NULL;
  if (devices && next.clGetContextInfo(context, CL_CONTEXT_DEVICES, list_bytes, devices, NULL) == CL_SUCCESS)
    queue = next.clCreateCommandQueue(context, devices[0], 0, NULL);
  free(devices);
  if (!queue)
    return;
  static const cl_uchar one[4] = {1};
  next.clEnqueueFillBuffer(queue, buffer, one, bytes % sizeof one == 0 ? sizeof one : 1, 0, bytes, 0, NULL, NULL);
  next.clFinish(queue);
  next.clReleaseCommandQueue(queue);
}

static cl_mem note_buffer(cl_mem buffer, cl_mem_flags flags, const void *host) {
  if (marks_buffers && buffer && !host)
    mark(buffer);
  /* A buffer over shared virtual memory is written under either name. */
  gboolean is_alias = host && memory_is_svm(host);
  if (is_alias)
    memory_note_written(host);
  if (buffer && !is_alias && !(flags & CL_MEM_COPY_HOST_PTR))
    add(buffer, 1, FALSE);
  return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status) {
  return note_buffer(next.clCreateBuffer(context, flags, bytes, host, status), flags, host);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t bytes, void *host, cl_int *status) {
  return note_buffer(next.clCreateBufferWithProperties(context, properties, flags, bytes, host, status), flags, host);
}

static cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t bytes, void *host,
                               cl_int *status) {
  CreateBufferNV create = (CreateBufferNV)real_create_buffer_nv;
  return note_buffer(create(context, flags, nv_flags, bytes, host, status), flags, host);
}

/* The stand-in serves one driver, so a second driver's function is left as it is. */
void *memory_wrap_extension(const char *name, void *real) {
  void *known = NULL;
  if (strcmp(name, "clCreateBufferNV") != 0)
    return real;
  if (atomic_compare_exchange_strong(&real_create_buffer_nv, &known, real) || known == real)
    return create_buffer_nv;
  return real;
}

static cl_int retain(cl_mem object) {
  count_references(object, 1);
  return next.clRetainMemObject(object);
}

static cl_int release(cl_mem object) {
  count_references(object, -1);
  return next.clReleaseMemObject(object);
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  void *address = next.clSVMAlloc(context, flags, bytes, alignment);
  if (!address)
    return NULL;
  add(address, bytes, TRUE);
  if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
    log_note_unseen(UNSEEN_FINE_GRAINED_SVM);
  /* A kernel can then tell the program how far the queue has come. */
  if (flags & CL_MEM_SVM_ATOMICS)
    arrivals_stop_following();
  return address;
}

static void forget_svm(const void *address) {
  Block block = describe(address);
  if (!block.is_svm)
    return;
  HostBox box = host_stretch(address, block.key.last - block.key.first + 1);
  arrivals_give_up_in(&box);
  count_references(address, -1);
}

static void free_svm(cl_context context, void *address) {
  forget_svm(address);
  next.clSVMFree(context, address);
}

static cl_int enqueue_free_svm(cl_command_queue queue, cl_uint count, void *addresses[],
                               void(CL_CALLBACK *free_them)(cl_command_queue, cl_uint, void *[], void *), void *data,
                               ORDER_PARAMETERS) {
  /* The program's own function may free anything that earlier commands have filled. */
  if (free_them)
    arrivals_give_up_all();
  for (cl_uint i = 0; addresses && !free_them && i < count; i++)
    forget_svm(addresses[i]);
  return next.clEnqueueSVMFree(queue, count, addresses, free_them, data, ORDER_ARGUMENTS);
}

void memory_install(cl_icd_dispatch *table) {
  marks_buffers = getenv(DIGEST_MARK_VARIABLE) != NULL;
  table->clCreateBuffer = create_buffer;
  table->clCreateBufferWithProperties = create_buffer_with_properties;
  table->clRetainMemObject = retain;
  table->clReleaseMemObject = release;
  table->clSVMAlloc = allocate_svm;
  table->clSVMFree = free_svm;
  table->clEnqueueSVMFree = enqueue_free_svm;
}
