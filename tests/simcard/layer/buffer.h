/* Buffers and SVM allocations: where their bytes lie, and what they are charged to. */
#pragma once

#include "device.h"

typedef struct SimBuffer SimBuffer;

struct SimBuffer {
  Object object;
  SimContext *context;
  SimBuffer *whole; /* a sub-buffer's parent, or else the buffer itself */
  gsize origin;     /* within `whole` */
  gboolean has_property_list;
  cl_mem_flags flags;
  gsize size;
  guint8 *device;      /* what commands see */
  guint8 *host;        /* what a map returns; the same bytes only where a copy would spoil the timings */
  gboolean on_host;    /* kernels read it across the link */
  gboolean persistent; /* on the device, where the host reaches it with no copy */
  gboolean pinned, takes_device_memory;
  guint commands; /* unfinished ones that use it */
  /* A sub-buffer leaves the rest to its parent. */
  gboolean charged;
  guint charged_devices; /* a bit for the index of each */
  guint mapped_by;       /* the index of the device that mapped it last */
  gboolean filled;       /* `device` holds its contents */
  gboolean poisons;      /* `host` is to be poisoned wherever it is not mapped */
  gboolean poisoned;     /* and is so now */
  guint writers;         /* commands that are writing it now */
  guint generation;      /* grows as each of those starts and ends */
  GPtrArray *mappings;
};

cl_mem buffer_create_nv(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t size, void *host,
                        cl_int *status);

/* The buffer whose host bytes hold this address, or NULL. */
SimBuffer *buffer_at(const void *address);
/* The same for SVM that the program still holds; it reports any other address. */
SimBuffer *svm_at(const void *address);
cl_int buffer_check_range(const SimBuffer *buffer, gsize offset, gsize size);
cl_int buffer_check_host_access(const SimBuffer *buffer, gboolean reads, gboolean writes);
/* Whether the two have bytes in common. */
gboolean buffers_overlap(const SimBuffer *one, const SimBuffer *other);
/* Allocation is lazy: this is the moment at which it can be refused. */
cl_int buffer_charge(SimBuffer *buffer, guint device, gboolean for_map);
/* Gives `device` its first contents, and returns the bytes that crossed the link for that. */
gsize buffer_fill(SimBuffer *buffer);

/* What neither this program nor another holds of the device. */
guint64 device_free_bytes(guint device);
