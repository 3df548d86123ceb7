#include "trace/record.h"

/* These names are stored in trace files. */

const char *activity_name(Activity activity) {
  static const char *const names[ACTIVITY_COUNT] = {
      [ACTIVITY_OTHER] = "other",   [ACTIVITY_WRITE] = "write",       [ACTIVITY_READ] = "read",
      [ACTIVITY_COPY] = "copy",     [ACTIVITY_MAP] = "map",           [ACTIVITY_UNMAP] = "unmap",
      [ACTIVITY_KERNEL] = "kernel", [ACTIVITY_ALLOCATE] = "allocate", [ACTIVITY_RELEASE] = "release",
      [ACTIVITY_BUILD] = "build",   [ACTIVITY_FLUSH] = "flush",       [ACTIVITY_WAIT] = "wait",
      [ACTIVITY_STAGE] = "stage",   [ACTIVITY_MERGE] = "merge",       [ACTIVITY_PHASE] = "phase",
  };
  return names[activity];
}

const char *memory_name(Memory memory) {
  static const char *const names[MEMORY_COUNT] = {
      [MEMORY_UNKNOWN] = "unknown",       [MEMORY_HEAP] = "heap",         [MEMORY_VENDOR_PINNED] = "vendor-pinned",
      [MEMORY_ALLOC_HOST] = "alloc-host", [MEMORY_USE_HOST] = "use-host", [MEMORY_DEVICE] = "device",
      [MEMORY_PERSISTENT] = "persistent", [MEMORY_SVM] = "svm",
  };
  return names[memory];
}

const char *traffic_name(Traffic traffic) {
  static const char *const names[TRAFFIC_COUNT] = {"none", "upload", "download", "scan"};
  return names[traffic];
}
