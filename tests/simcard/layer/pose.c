#include "pose.h"

#define AMD_DRIVER                                                                                                     \
  .vendor = "Advanced Micro Devices, Inc.", .vendor_id = 0x1002, .extension = " cl_amd_device_attribute_query",        \
  .is_amd = TRUE, .keeps_alloc_host = TRUE, .use_host_alignment = 1
#define ROCM_DRIVER AMD_DRIVER, .driver = " (HSA1.1,LC)", .is_rocm = TRUE
/* Mesa gives the vendor's number of the hardware, and none of that vendor's extensions. */
#define RUSTICL_DRIVER                                                                                                 \
  .vendor = "AMD", .vendor_id = 0x1002, .platform = "rusticl", .pins_nothing = TRUE, .allocates_on_every_device = TRUE

static const Pose poses[] = {
    {.name = "generic", .vendor = "Riffle", .vendor_id = 0x51ca},
    {.name = "nvidia",
     .vendor = "NVIDIA Corporation",
     .vendor_id = 0x10de,
     .extension = " cl_nv_create_buffer",
     .is_nvidia = TRUE},
    {.name = "amd", AMD_DRIVER, .driver = " (PAL,LC)", .has_persistent_memory = TRUE},
    {.name = "rocm", ROCM_DRIVER},
    {.name = "apu", ROCM_DRIVER, .shares_host_memory = TRUE},
    {.name = "arc",
     .vendor = "Intel(R) Corporation",
     .vendor_id = 0x8086,
     .extension = " cl_intel_mem_force_host_memory",
     .has_host_memory_flag = TRUE,
     .allocates_on_every_device = TRUE},
    {.name = "rusticl", RUSTICL_DRIVER, .shares_host_memory = TRUE, .use_host_alignment = 4096},
    {.name = "rusticl-card", RUSTICL_DRIVER},
};

const Pose *pose_find(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(poses); i++) {
    if (g_str_equal(name, poses[i].name))
      return &poses[i];
  }
  return NULL;
}
