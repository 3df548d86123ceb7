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
  allocate_install(table);
  buffer_install(table);
  build_install(table);
  extensions_install(table);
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
