/* Sets the layer up. */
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

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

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

static gboolean is_wanted(void) {
  return getenv(WIRE_FOLDER_VARIABLE) != NULL;
}

static void install(cl_icd_dispatch *table) {
  log_start(getenv(WIRE_FOLDER_VARIABLE));
  stack_start();
  table->clGetExtensionFunctionAddress = get_extension;
  table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
  allocate_install(table);
  buffer_install(table);
  build_install(table);
  failure_install(table);
  launch_install(table);
  order_install(table);
  setup_install(table);
  event_install(table);
  image_install(table);
  queue_install(table);
  svm_install(table);
  pthread_atfork(layer_lock, layer_unlock, start_afresh_in_child);
}

const LayerKind this_layer = {
    .name = "riffle-capture", .is_wanted = is_wanted, .install = install, .stop = harvest_stop};
