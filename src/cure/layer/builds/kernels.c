/* A kernel may have been made in another program's object. It still names its own program, and keeps that alive. */
#include "cure/layer/builds/store.h"

#include <stdlib.h>

typedef struct {
  HandleKey key;
  ProgramUse use;
  guint references;
} Kernel;

/* The store's lock guards it. */
static HandleTable kernels;

static gboolean follow_kernel(cl_kernel handle, const ProgramUse *use) {
  Kernel *kernel = malloc(sizeof *kernel);
  if (!kernel)
    return FALSE;
  *kernel = (Kernel){.key = key_of(handle, 1), .use = program_use_again(use), .references = 1};
  store_lock();
  gboolean is_added = table_add(&kernels, &kernel->key);
  if (is_added)
    use->program->kernels++;
  store_unlock();
  if (!is_added) {
    program_use_end(&kernel->use);
    free(kernel);
  }
  return is_added;
}

static cl_kernel follow_or_fail(cl_kernel handle, const ProgramUse *use, cl_int *status) {
  if (!handle || !use->program || follow_kernel(handle, use))
    return handle;
  next.clReleaseKernel(handle);
  return created(NULL, CL_OUT_OF_HOST_MEMORY, status);
}

static cl_int retain_kernel(cl_kernel handle) {
  cl_int status = next.clRetainKernel(handle);
  store_lock();
  Kernel *record = table_find(&kernels, handle);
  if (record && status == CL_SUCCESS)
    record->references++;
  store_unlock();
  return status;
}

/* The record goes first, since the driver may give the handle to another thread at once. */
static cl_int release_kernel(cl_kernel handle) {
  store_lock();
  Kernel *kernel = table_find(&kernels, handle);
  gboolean is_last = kernel && --kernel->references == 0;
  if (is_last) {
    table_remove(&kernels, &kernel->key);
    kernel->use.program->kernels--;
  }
  store_unlock();
  cl_int status = next.clReleaseKernel(handle);
  if (is_last) {
    program_use_end(&kernel->use);
    free(kernel);
  }
  return status;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
  g_auto(ProgramUse) use = program_use(program);
  return follow_or_fail(next.clCreateKernel(use.object ? use.object->handle : program, name, status), &use, status);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *handles, cl_uint *count_out) {
  g_auto(ProgramUse) use = program_use(program);
  if (!use.program || !handles)
    return next.clCreateKernelsInProgram(use.object ? use.object->handle : program, room, handles, count_out);
  cl_uint count = 0;
  if (!count_out)
    count_out = &count;
  cl_int status = next.clCreateKernelsInProgram(use.object->handle, room, handles, count_out);
  for (cl_uint i = 0; status == CL_SUCCESS && i < *count_out; i++) {
    if (!follow_kernel(handles[i], &use)) {
      for (cl_uint made = 0; made < *count_out; made++)
        release_kernel(handles[made]);
      status = CL_OUT_OF_HOST_MEMORY;
    }
  }
  return status;
}

/* The caller's reference to the kernel keeps the use alive. */
static ProgramUse peek_use(cl_kernel handle) {
  store_lock();
  const Kernel *kernel = table_find(&kernels, handle);
  ProgramUse use = kernel ? kernel->use : (ProgramUse){0};
  store_unlock();
  return use;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status) {
  ProgramUse use = peek_use(original);
  return follow_or_fail(next.clCloneKernel(original, status), &use, status);
}

static cl_int get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t room, void *value, size_t *bytes) {
  cl_int status = next.clGetKernelInfo(handle, name, room, value, bytes);
  if (status != CL_SUCCESS || name != CL_KERNEL_PROGRAM)
    return status;
  const Program *program = peek_use(handle).program;
  return program ? reply(&program->own->handle, sizeof(cl_program), room, value, bytes) : status;
}

void kernels_install(cl_icd_dispatch *table) {
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_kernels;
  table->clCloneKernel = clone_kernel;
  table->clRetainKernel = retain_kernel;
  table->clReleaseKernel = release_kernel;
  table->clGetKernelInfo = get_kernel_info;
}
