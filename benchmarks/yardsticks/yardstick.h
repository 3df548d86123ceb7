/* A bare OpenCL program that measures a device's ceilings. It shares no code with the engine, so that a slow engine
 * cannot lower its own yardstick. Any failure ends it, and what it allocates on the device lasts until then. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <gio/gio.h>

#define MIB ((gsize)1 << 20)

typedef struct {
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  gboolean is_gpu;
} BareDevice;

G_NORETURN void give_up(const char *format, ...) G_GNUC_PRINTF(1, 2);
void check_status(cl_int status, const char *what);
#define CHECK(call) check_status(call, #call)

double now(void);
/* Returns random bytes, which are the same for the same seed. `size` is a multiple of 8. */
void *new_noise(gsize size, guint64 seed);
cl_mem new_buffer(const BareDevice *device, cl_mem_flags flags, gsize size, void *contents);

/* Each measures on `size` bytes, and prints a line for each rate. */
void measure_link(const BareDevice *device, gsize size);
void measure_pread(const BareDevice *device, gsize size);
void measure_bits(const BareDevice *device, gsize size);
void measure_bytes(const BareDevice *device, gsize size);
