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

/* Returns FALSE, and says why under that name, if the device's compiler refuses the program. */
gboolean build_program(const BareDevice *device, const char *name, cl_program program, const char *options);
/* The same for a source. Returns NULL if it is refused. */
cl_program build_source(const BareDevice *device, const char *name, const char *source, const char *options);
/* Whether the device is NVIDIA's, of compute capability 9.0. No other has `wgmma`. */
gboolean is_hopper(const BareDevice *device);
/* As build_source, for a source whose `wgmma` instructions each follow HOPPER_ONLY; see warpgroup.cl. */
cl_program build_for_hopper(const BareDevice *device, const char *name, const char *source, const char *options);

/* Each measures on `size` bytes, and prints a line for each rate. */
void measure_link(const BareDevice *device, gsize size);
void measure_pread(const BareDevice *device, gsize size);
void measure_bits(const BareDevice *device, gsize size);
void measure_bytes(const BareDevice *device, gsize size);
