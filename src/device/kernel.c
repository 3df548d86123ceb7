#include "device/kernel.h"

#include "device/cache.h"
#include "device/hopper.h"
#include "device/private.h"
#include "kernel-resources.h"
#include "support/error.h"
#include "support/units.h"

#include <string.h>

/* With much less address space than this, the compiler of PoCL ends the process. */
#define COMPILER_BYTES (384 * MIB)

struct Kernel {
  Device *device;
  cl_program program;
  const char *recipe; /* the files and the options of the program */
  const char *name;
  gsize largest_group;
  /* One for buffers and one for SVM. NVIDIA's driver refuses to launch a kernel (-52) whose argument has gone
   * from an SVM pointer, since freed, to a buffer. */
  cl_kernel handles[2];
};

void kernel_free(gpointer data) {
  Kernel *kernel = data;
  for (gsize i = 0; i < G_N_ELEMENTS(kernel->handles); i++) {
    if (kernel->handles[i])
      clReleaseKernel(kernel->handles[i]);
  }
  if (kernel->program)
    clReleaseProgram(kernel->program);
  g_free(kernel);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

static char *dup_source(const char *const *files) {
  GString *source = g_string_new(NULL);
  for (gsize i = 0; files[i]; i++) {
    g_autofree char *path = g_strconcat("/riffle/kernels/", files[i], NULL);
    g_autoptr(GBytes) text = g_resource_lookup_data(kernels_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_string_append_printf(source, "#line 1 \"%s\"\n%s\n", files[i], (const char *)g_bytes_get_data(text, NULL));
  }
  return g_string_free(source, FALSE);
}

static char *dup_first_error(const Kernel *kernel) {
  size_t length = 0;
  clGetProgramBuildInfo(kernel->program, kernel->device->info.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
  g_autofree char *log = g_malloc0(length + 1);
  clGetProgramBuildInfo(kernel->program, kernel->device->info.id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
  g_debug("build log: %s", log);
  const char *start = strstr(log, "error");
  start = start ? start : log;
  return g_strndup(start, strcspn(start, "\n"));
}

static gboolean build(Kernel *kernel, const char *label, const char *options, GError **error) {
  Device *device = kernel->device;
  TraceRecord call = call_begin(device, "clBuildProgram", ACTIVITY_BUILD);
  call.label = label;
  cl_int status = clBuildProgram(kernel->program, 1, &device->info.id, options, NULL, NULL);
  if (call_end(device, &call, status, NULL))
    return TRUE;
  g_autofree char *detail = dup_first_error(kernel);
  opencl_set_error(error, call.name, status, *detail ? detail : NULL);
  g_clear_pointer(&kernel->program, clReleaseProgram);
  return FALSE;
}

static gboolean build_from_binary(Kernel *kernel, GBytes *binary, const char *label, const char *options,
                                  GError **error) {
  cl_int status = CL_SUCCESS;
  gsize length = 0;
  const unsigned char *contents = g_bytes_get_data(binary, &length);
  kernel->program = clCreateProgramWithBinary(kernel->device->context->handle, 1, &kernel->device->info.id, &length,
                                              &contents, NULL, &status);
  return call_check(kernel->device, "clCreateProgramWithBinary", status, error) && build(kernel, label, options, error);
}

static gboolean build_from_cache(Kernel *kernel, const char *digest, const char *options) {
  g_autoptr(GBytes) binary = cache_load("kernels", digest);
  return binary && build_from_binary(kernel, binary, "cached", options, NULL);
}

/* NULL where the driver gives none. The program has a place for each device of the context, and was built for one. */
static GBytes *dup_binary(const Kernel *kernel) {
  size_t lengths[MAX_DEVICES] = {0}, returned = 0;
  if (clGetProgramInfo(kernel->program, CL_PROGRAM_BINARY_SIZES, sizeof lengths, lengths, &returned) != CL_SUCCESS)
    return NULL;
  guint built = 0, place = 0;
  for (guint i = 0; i < MAX_DEVICES; i++) {
    built += lengths[i] > 0;
    place = lengths[i] > 0 ? i : place;
  }
  unsigned char *binaries[MAX_DEVICES] = {NULL};
  g_autofree unsigned char *binary = binaries[place] = g_malloc(lengths[place]);
  gsize bytes = returned / sizeof *lengths * sizeof *binaries;
  if (built != 1 || clGetProgramInfo(kernel->program, CL_PROGRAM_BINARIES, bytes, binaries, NULL) != CL_SUCCESS)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&binary), lengths[place]);
}

static gboolean rebuild_for_hopper(Kernel *kernel, GBytes **binary, const char *options, GError **error) {
  g_autoptr(GBytes) hidden = g_steal_pointer(binary);
  *binary = hidden ? hopper_uncover(hidden) : NULL;
  if (!*binary)
    return fail(error, RIFFLE_ERROR_DEVICE, "the driver of %s does not give a program as PTX for sm_90",
                kernel->device->info.name);
  g_clear_pointer(&kernel->program, clReleaseProgram);
  return build_from_binary(kernel, *binary, "hopper", options, error);
}

static gboolean build_from_source(Kernel *kernel, const char *source, const char *digest, const char *options,
                                  GError **error) {
  if (address_space_left() < COMPILER_BYTES)
    return fail(error, RIFFLE_ERROR_MEMORY,
                "less than %s of address space is left to compile a kernel; raise 'ulimit -v'",
                size_text(COMPILER_BYTES).text);
  cl_int status = CL_SUCCESS;
  kernel->program = clCreateProgramWithSource(kernel->device->context->handle, 1, &source, NULL, &status);
  if (!call_check(kernel->device, "clCreateProgramWithSource", status, error) ||
      !build(kernel, "source", options, error))
    return FALSE;
  g_autoptr(GBytes) binary = dup_binary(kernel);
  if (hopper_is_hidden_in(source) && !rebuild_for_hopper(kernel, &binary, options, error))
    return FALSE;
  if (binary)
    cache_store("kernels", digest, g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
  return TRUE;
}

static gboolean has_recipe(gpointer key, gpointer kernel, gpointer recipe) {
  return ((const Kernel *)kernel)->recipe == recipe;
}

/* The kernels of one program share its build. */
static gboolean find_program(Kernel *kernel, const char *const *files, const char *options, GError **error) {
  Device *device = kernel->device;
  const Kernel *sibling = g_hash_table_find(device->kernels, has_recipe, (gpointer)kernel->recipe);
  if (sibling) {
    if (!call_check(device, "clRetainProgram", clRetainProgram(sibling->program), error))
      return FALSE;
    kernel->program = sibling->program;
    return TRUE;
  }
  const DeviceInfo *info = &device->info;
  g_autofree char *source = dup_source(files);
  g_autofree char *identity = g_strjoin("\n", info->name, info->version, info->driver, options, source, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
  return build_from_cache(kernel, digest, options) || build_from_source(kernel, source, digest, options, error);
}

static cl_kernel get_handle(Kernel *kernel, gboolean for_svm, GError **error) {
  cl_int status = CL_SUCCESS;
  cl_kernel *handle = &kernel->handles[for_svm ? 1 : 0];
  if (!*handle)
    *handle = clCreateKernel(kernel->program, kernel->name, &status);
  return call_check(kernel->device, "clCreateKernel", status, error) ? *handle : NULL;
}

static gboolean query_largest_group(Kernel *kernel, GError **error) {
  const DeviceInfo *info = &kernel->device->info;
  size_t items = 0;
  cl_int status =
      clGetKernelWorkGroupInfo(kernel->handles[0], info->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL);
  kernel->largest_group = MIN(items, info->largest_group);
  return call_check(kernel->device, "clGetKernelWorkGroupInfo", status, error);
}

Kernel *kernel_get(Device *device, const char *name, const char *const *files, const char *options, GError **error) {
  g_autofree char *file_list = g_strjoinv(" ", (GStrv)files);
  g_autofree char *recipe = g_strjoin("\n", file_list, options, NULL);
  g_autofree char *key = g_strjoin("\n", name, recipe, NULL);
  Kernel *built = g_hash_table_lookup(device->kernels, key);
  if (built)
    return built;

  g_autoptr(Kernel) kernel = g_new0(Kernel, 1);
  *kernel = (Kernel){.device = device, .recipe = g_intern_string(recipe), .name = g_intern_string(name)};
  if (!find_program(kernel, files, options, error))
    return NULL;
  if (!get_handle(kernel, FALSE, error) || !query_largest_group(kernel, error))
    return NULL;
  g_hash_table_insert(device->kernels, g_steal_pointer(&key), kernel);
  return g_steal_pointer(&kernel);
}

gsize kernel_get_largest_group(const Kernel *kernel) {
  return kernel->largest_group;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument *argument) {
  if (!argument->buffer)
    return clSetKernelArg(kernel, index, sizeof(cl_ulong), &argument->number);
  if (argument->buffer->svm)
    return clSetKernelArgSVMPointer(kernel, index, argument->buffer->svm);
  return clSetKernelArg(kernel, index, sizeof(cl_mem), &argument->buffer->object);
}

CommandId enqueue_kernel(EnqueueInfo enqueue, Kernel *kernel, Launch launch, GError **error) {
  cl_kernel handle = get_handle(kernel, launch.arguments[0].buffer->svm != NULL, error);
  if (!handle)
    return 0;
  for (guint i = 0; i < launch.argument_count; i++) {
    if (!call_check(kernel->device, "clSetKernelArg", set_argument(handle, i, &launch.arguments[i]), error))
      return 0;
  }
  Enqueuing it;
  if (!enqueuing_begin(kernel->device, &it, enqueue, "clEnqueueNDRangeKernel", ACTIVITY_KERNEL, error))
    return 0;
  it.call.bytes = launch.bytes;
  it.call.buffer = launch.arguments[0].buffer->id;
  it.call.memory = launch.arguments[0].buffer->memory;
  size_t items = launch.groups * launch.group_size;
  cl_int status =
      clEnqueueNDRangeKernel(it.queue, handle, 1, NULL, &items, &launch.group_size, it.wait_count, it.waits, &it.event);
  return enqueuing_end(kernel->device, &it, status, error);
}
