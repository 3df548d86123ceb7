/* The program's kernels, and the memory that their arguments name. Call without the lock. */
#pragma once

#include "capture/layer/objects/memory.h"

/* Each is for a kernel that has just been made. */
void kernel_add(cl_kernel handle);
void kernel_add_clone(cl_kernel handle, cl_kernel original);
void kernel_count_reference(cl_kernel handle, int change);

/* These note what the driver has accepted. */
void kernel_set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value);
void kernel_set_svm_argument(cl_kernel handle, cl_uint index, const void *address);
/* It may follow pointers, of which `addresses` are some. */
void kernel_allow_pointers(cl_kernel handle, const void *const *addresses, gsize count);

/* The program may hold memory objects that the layer did not see made, and so cannot tell from numbers. */
void kernels_expect_foreign_memory(void);

/* Sets the `launch` of a call that the driver accepted and, unless the kernel's name is unknown or very long, a `label`
 * that lasts as long as the kernel. Either list of sizes may be NULL. */
void kernel_describe_launch(TraceRecord *call, cl_kernel handle, cl_uint dimensions, const size_t *sizes,
                            const size_t *group_sizes);
/* Returns the `launch`. */
guint32 kernel_intern_native_launch(const cl_mem *objects, cl_uint count);

/* In a forked child. */
void kernels_forget(void);
