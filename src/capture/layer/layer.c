/* What the loader calls. */
#include "capture/layer/layer.h"

#include "capture/layer/contents.h"
#include "capture/layer/harvest.h"
#include "capture/layer/log.h"
#include "capture/layer/objects/event.h"
#include "capture/layer/objects/kernel.h"
#include "capture/layer/objects/memory.h"
#include "capture/layer/objects/program.h"
#include "capture/layer/poll.h"
#include "capture/layer/stack/stack.h"
#include "capture/wire.h"
#include "trace/core-wait.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The layer makes calls of its own from OpenCL 1.0, whose entries end with this one. */
#define MIN_ENTRIES (offsetof(cl_icd_dispatch, clGetExtensionFunctionAddress) / sizeof(void *) + 1)
#define EXPORT __attribute__((visibility("default")))

/* Newer than Debian's headers. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_ulong *properties);
EXPORT cl_int clDeinitLayer(void);

cl_icd_dispatch next;
static cl_icd_dispatch table;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local gboolean is_using_lock;

/* Programs often exit from a signal handler, and then release their objects. If the signal came while this thread held
 * the lock, it will never come free, so after a second the thread takes it to be its own. */
void layer_lock(void) {
  if (!is_using_lock) {
    is_using_lock = TRUE;
    pthread_mutex_lock(&lock);
    return;
  }
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  pthread_mutex_timedlock(&lock, &deadline);
}

void layer_unlock(void) {
  pthread_mutex_unlock(&lock);
  is_using_lock = FALSE;
}

gboolean layer_can_lock(const struct timespec *deadline) {
  return pthread_mutex_timedlock(&lock, deadline) == 0 && pthread_mutex_unlock(&lock) == 0;
}

cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *bytes_out) {
  if (value && room < bytes)
    return CL_INVALID_VALUE;
  if (value)
    memcpy(value, answer, bytes);
  if (bytes_out)
    *bytes_out = bytes;
  return CL_SUCCESS;
}

/* A wrapper can stand for one driver's function, so a second driver's is left as it is. */
static void *wrap_extension(const char *name, void *real) {
  Extension *extensions[] = {&create_buffer_nv_extension, &create_queue_khr_extension, &usm_copy_extension,
                             &usm_fill_extension, &command_buffer_extension};
  for (size_t i = 0; real && i < G_N_ELEMENTS(extensions); i++) {
    void *known = NULL;
    if (strcmp(name, extensions[i]->name) == 0 &&
        (atomic_compare_exchange_strong(&extensions[i]->real, &known, real) || known == real))
      return extensions[i]->wrapper;
  }
  /* These make memory objects out of the layer's sight. */
  if (real && (strstr(name, "clCreateFrom") || strstr(name, "clImport") || strstr(name, "clCreateBuffer") ||
               strstr(name, "clCreateImage")))
    kernels_expect_foreign_memory();
  return real;
}

static void *get_extension(const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(cl_platform_id platform, const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* The parent's file, objects and commands are not the child's to write or finish. */
static void start_afresh_in_child(void) {
  log_forget();
  stack_forget();
  harvest_forget();
  core_wait_forget();
  queues_forget();
  events_forget();
  memory_forget();
  programs_forget();
  kernels_forget();
  contents_forget();
  poll_forget();
  layer_unlock();
}

/* ocl-icd cuts the variable at its first colon, which would hide this layer from child processes. */
static void restore_layer_list(void) {
  const char *whole = getenv(WIRE_LAYERS_VARIABLE);
  const char *left = getenv("OPENCL_LAYERS");
  if (whole && left && strncmp(whole, left, strlen(left)) == 0 && whole[strlen(left)] == ':')
    setenv("OPENCL_LAYERS", whole, 1);
}

/* Commands may still be waiting for their stamps when the program closes the loader. */
static void keep_loader_open(const void *caller) {
  Dl_info loader;
  if (dladdr(caller, &loader))
    dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void install(const cl_icd_dispatch *target, cl_uint entries) {
  memcpy(&next, target, entries * sizeof(void *));
  table.clGetExtensionFunctionAddress = get_extension;
  table.clGetExtensionFunctionAddressForPlatform = get_platform_extension;
  allocate_install(&table);
  buffer_install(&table);
  build_install(&table);
  failure_install(&table);
  launch_install(&table);
  order_install(&table);
  setup_install(&table);
  event_install(&table);
  image_install(&table);
  queue_install(&table);
  svm_install(&table);
  pthread_atfork(layer_lock, layer_unlock, start_afresh_in_child);
  restore_layer_list();
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  static const char name[] = "riffle-capture";
  if (param_name == CL_LAYER_API_VERSION)
    return reply(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
  if (param_name == CL_LAYER_NAME)
    return reply(name, sizeof name, param_value_size, param_value, param_value_size_ret);
  return CL_INVALID_VALUE;
}

static cl_int start(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                    const cl_icd_dispatch **table_out, const void *caller) {
  static atomic_flag installed = ATOMIC_FLAG_INIT;
  static _Atomic cl_uint served = sizeof table / sizeof(void *);
  if (entries < MIN_ENTRIES || !target || !entries_out || !table_out)
    return CL_INVALID_VALUE;
  const char *folder = getenv(WIRE_FOLDER_VARIABLE);
  /* A process may hold two loaders. Objects carry their driver, so the first loader's table serves both, as far as it
   * goes. */
  if (folder && !atomic_flag_test_and_set(&installed)) {
    served = MIN(entries, served);
    log_start(folder);
    stack_start();
    install(target, served);
    keep_loader_open(caller);
  }
  *entries_out = MIN(entries, served);
  *table_out = &table;
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                          const cl_icd_dispatch **layer_dispatch_ret) {
  return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret, __builtin_return_address(0));
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret, const cl_ulong *properties) {
  return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret, __builtin_return_address(0));
}

cl_int clDeinitLayer(void) {
  harvest_stop();
  return CL_SUCCESS;
}
