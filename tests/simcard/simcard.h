/* A simulated discrete card: an OpenCL loader layer over PoCL that exposes the transfer bugs which PoCL hides.
 *
 * Run a program with OPENCL_LAYERS=$RIFFLE_SIMCARD and RIFFLE_SIMCARD_SETTINGS="pose=nvidia,memory=64M", or use the
 * functions below. Each broken rule, and any leak at exit, is a line on standard error that starts with "simcard:".
 *
 *   pose=generic     *_HOST_PTR buffers take device memory too (the default)
 *   pose=nvidia      the same, with cl_nv_create_buffer, whose host-only buffers take none. A wait for the map of one
 *                    does not wait for a copy just before it
 *   pose=amd         *_HOST_PTR buffers stay on the host; persistent memory; a refused map is CL_MAP_FAILURE, not -4
 *   memory=SIZE      each device's memory (1G); a buffer holds at most a quarter, and is charged at first use or map
 *   pinned=SIZE      the most that can be pinned (no limit)
 *   persistent=SIZE  the most persistent memory (64M)
 *   unmap_copy=SIZE  kernels read a *_HOST_PTR buffer in place up to this size. A larger one has a shadow in device
 *                    memory, and its unmap is an upload (amd: no limit; otherwise 0)
 *   hide_copy=1      the event of an unmap lasts 2 ns, however long the host waits for it
 *   link=SIZE        bytes a second each way (no delay), best well under memcpy's rate; "1G/100M" gives each device
 *                    its own. A kernel takes as long as the whole of its in-place buffers would need to cross
 *   pageable=SIZE    bytes a second to and from memory that is not pinned (as link)
 *   hold=MS          a flushed command waits this long for the host to need it (0). A long hold makes a missing wait
 *                    or event give wrong bytes every time, and delays no host that waits or polls
 *   kernel_group=N   no kernel takes a larger work-group, whatever the device's own limit
 *   zero_query=N     the first device answers this clGetDeviceInfo query with zeros
 *   refused_query=N  or refuses it
 *   bus=N            the first device is on this PCI bus, and the others on those that follow (none)
 *   fail=N           the Nth call fails
 *   fail_for_good=N  so does every later one
 *   fail_status=N    with this status (-5)
 *
 * No command starts before a flush. A wait that depends on a queue which nobody flushed is reported, and the card then
 * flushes that queue. New buffers and unmapped pointers hold SIMCARD_POISON, and a write to the latter is reported.
 * Pointers are not poisoned in USE_HOST_PTR memory, which is the program's own, or with a link rate, since that would
 * show in the timings. Images, rectangles, sub-buffers and SVM copies, except from the host, are not simulated, and are
 * reported.
 *
 * A call that is made to fail does nothing, except that:
 *   - a release still frees, and an unmap leaves its mapping open but no longer counted as a leak;
 *   - clFlush, clFinish and clWaitForEvents flush but do not wait: commands may still be running, as on a real driver.
 * Once a call has failed for good, no command touches host memory again, so that freeing it is safe. */
#pragma once

#include <glib.h>

#define SIMCARD_POISON 0xdb
#define SIMCARD_API __attribute__((visibility("default")))

typedef enum {
  SIMCARD_CONTEXT,
  SIMCARD_QUEUE,
  SIMCARD_BUFFER,
  SIMCARD_SVM,
  SIMCARD_PROGRAM,
  SIMCARD_KERNEL,
  SIMCARD_EVENT,
  SIMCARD_MAPPING, /* one whose buffer was released stays counted */
  SIMCARD_KINDS,
} SimcardKind;

typedef struct {
  guint64 calls; /* since simcard_configure or simcard_fail */
  gboolean failure_fired;
  guint live[SIMCARD_KINDS];
  guint live_objects; /* of all kinds */
  guint violations;
  guint64 device_bytes, device_bytes_peak, pinned_bytes;
} SimcardState;

/* Call before the first OpenCL call. It sets OPENCL_LAYERS, which child processes inherit. */
SIMCARD_API void simcard_install(void);
/* Starts a new run: the defaults with these settings, a working card, and no calls, violations or peak so far. */
SIMCARD_API void simcard_configure(const char *settings);
/* Fails the Nth call from now, counting from 1. With 0, none fails, and a card that failed for good works again. */
SIMCARD_API void simcard_fail(guint64 nth, gboolean for_good);
SIMCARD_API SimcardState simcard_state(void);
/* The lines printed in this run; empty when there is none. */
SIMCARD_API char *simcard_dup_violations(void);
/* "buffers: 2, events: 1"; empty when nothing is live. */
SIMCARD_API char *simcard_dup_live(void);
