/* What no query tells of a driver, and no quick measurement shows. It needs no library, so that layers can use it. */
#pragma once

#include <glib.h>
#include <string.h>

typedef enum {
  HOST_ONLY_NONE,
  HOST_ONLY_NVIDIA, /* clCreateBufferNV */
  HOST_ONLY_INTEL,  /* CL_MEM_FORCE_HOST_MEMORY_INTEL */
} HostOnlyBuffers;

/* All zeros describes a driver that keeps a copy of each *_HOST_PTR buffer on its card. */
typedef struct {
  HostOnlyBuffers host_only_buffers; /* how to pin memory that takes none of the card's */
  gboolean host_buffers_stay_on_host;
  gboolean has_persistent_memory;     /* ROCm takes AMD's flag too, but ignores it */
  gboolean allocates_on_every_device; /* of the buffer's context */
  gboolean pinning_is_known_to_pay;   /* so a start need not spend time on measuring that */
  gboolean pins_nothing;              /* for the cures, which may act before anything has been measured */
  gboolean may_finish_early;          /* clFinish overlooks commands that were flushed before it, as in Mesa 22 */
} Quirks;

/* Takes the name of a device's platform, its driver's version and its extensions. */
static inline Quirks quirks_find(const char *platform, const char *driver, const char *extensions) {
  /* The first row counts whose three texts are parts of the device's. */
  static const struct {
    const char *platform, *driver, *extension;
    Quirks quirks;
  } rows[] = {
      {"", "", "cl_nv_create_buffer", {.host_only_buffers = HOST_ONLY_NVIDIA, .pinning_is_known_to_pay = TRUE}},
      {"", "(PAL", "cl_amd_", {.host_buffers_stay_on_host = TRUE, .has_persistent_memory = TRUE}},
      {"", "", "cl_amd_", {.host_buffers_stay_on_host = TRUE}},
      {"",
       "",
       "cl_intel_mem_force_host_memory",
       {.host_only_buffers = HOST_ONLY_INTEL, .allocates_on_every_device = TRUE}},
      {"rusticl", "", "", {.allocates_on_every_device = TRUE, .pins_nothing = TRUE, .may_finish_early = TRUE}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (strstr(platform, rows[i].platform) && strstr(driver, rows[i].driver) && strstr(extensions, rows[i].extension))
      return rows[i].quirks;
  }
  return (Quirks){0};
}
