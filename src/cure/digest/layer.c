/* Sets the layer up. */
#include "cure/digest/layer.h"

#include "cure/digest/arrivals.h"
#include "cure/digest/log.h"
#include "cure/digest/memory.h"

#include <stdlib.h>
#include <string.h>

/* Calls to these bypass the layer. They bring bytes to the host, and may wait for other commands too. */
static gboolean is_unseen_transfer(const char *name) {
  static const char *const names[] = {"clEnqueueMemcpyINTEL", "clSharedMemAllocINTEL", "clEnqueueReadHostPipeINTEL",
                                      "clEnqueueSVMMemcpyARM", "clEnqueueSVMMapARM"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    if (strcmp(name, names[i]) == 0)
      return TRUE;
  }
  return FALSE;
}

static void *wrap_extension(const char *name, void *real) {
  if (!real)
    return NULL;
  if (is_unseen_transfer(name)) {
    log_note_unseen(UNSEEN_EXTENSION);
    arrivals_stop_following();
  }
  return memory_wrap_extension(name, real);
}

static void *get_extension(const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(cl_platform_id platform, const char *name) {
  return wrap_extension(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* The parent's block and commands are not the child's to write or finish. */
static void start_afresh_in_child(void) {
  log_forget();
  arrivals_forget();
  layer_unlock();
}

static gboolean is_wanted(void) {
  return getenv(DIGEST_FILE_VARIABLE) != NULL;
}

static void install(cl_icd_dispatch *table) {
  if (!log_start(getenv(DIGEST_FILE_VARIABLE)))
    return;
  table->clGetExtensionFunctionAddress = get_extension;
  table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
  memory_install(table);
  reads_install(table);
  waits_install(table);
  writes_install(table);
  pthread_atfork(layer_lock, layer_unlock, start_afresh_in_child);
}

const LayerKind this_layer = {.name = "riffle-digest", .is_wanted = is_wanted, .install = install};
