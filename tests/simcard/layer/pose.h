/* The drivers that the card can pose as. simcard.h describes each. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name, *vendor;
  guint32 vendor_id;
  const char *platform;           /* NULL keeps the name of the platform below */
  const char *driver;             /* added to the version of the driver below, or NULL */
  const char *extension;          /* added to the device's, or NULL */
  gboolean shares_host_memory;    /* the link's rate is then that of a copy within the host's memory */
  gboolean is_nvidia, is_amd;     /* it has that vendor's extension, and its ways of failing */
  gboolean keeps_alloc_host;      /* an ALLOC_HOST_PTR buffer stays on the host */
  gsize use_host_alignment;       /* so does a USE_HOST_PTR buffer whose address is a multiple of this; 0 for none */
  gboolean has_persistent_memory; /* otherwise AMD's driver ignores the flag */
  gboolean has_host_memory_flag;  /* CL_MEM_FORCE_HOST_MEMORY_INTEL */
  gboolean is_rocm;               /* large buffers, charged as they are made, which a full card puts on the host */
  gboolean pins_nothing;
  gboolean allocates_on_every_device; /* of the buffer's context */
} Pose;

/* NULL where there is none of this name. */
const Pose *pose_find(const char *name);
