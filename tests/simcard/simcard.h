/* A simulated discrete card: an OpenCL loader layer over PoCL that exposes the transfer bugs which PoCL hides.
 *
 * Run a program with OPENCL_LAYERS=$RIFFLE_SIMCARD and RIFFLE_SIMCARD_SETTINGS="pose=nvidia,memory=64M", or use the
 * functions below. Each broken rule, and any leak at exit, is a line on standard error that starts with "simcard:".
 *
 *   pose=generic     *_HOST_PTR buffers take device memory too (the default)
 *   pose=nvidia      the same, with cl_nv_create_buffer, whose host-only buffers take none. A wait for the map of one
 *                    does not wait for a copy just before it
 *   pose=amd         AMD's PAL driver: *_HOST_PTR buffers stay on the host; persistent memory; a refused map is
 *                    CL_MAP_FAILURE, not -4; a query for the free memory
 *   pose=rocm        the same, but the flag for persistent memory is ignored. A buffer may take 85% of the card, and is
 *                    charged as it is made. A full card refuses nothing, and gives host memory. A pointer is pinned
 * only for the device that mapped it pose=apu         ROCm on a device that shares the host's memory, where mapping a
 * plain buffer still copies it. Every copy runs at the link's rate, and kernels read any buffer at
 * no cost pose=arc         as generic, with CL_MEM_FORCE_HOST_MEMORY_INTEL. A buffer is made on every device of its
 * context pose=rusticl     shares the host's memory as the APU does, but maps copy all except USE_HOST_PTR buffers that
 * start on a page. Nothing is pinned. A buffer is made on every device of its context pose=rusticl-card  the same
 * driver on a discrete card, where every map copies suspended=MS     START and END of the GPU's work are this much
 * later, as on ROCm after the machine has slept. Markers, barriers, and maps and unmaps that copy nothing stay on the
 * clock of QUEUED and SUBMIT dummy_stamps=1   every event's stamps are 0, 1, 2 and 3, as under Mesa 22 memory=SIZE each
 * device's memory (1G); a buffer holds at most a quarter, and is charged at first use or map taken=SIZE       how much
 * of that another program holds (none) pinned=SIZE      the most that can be pinned (no limit) persistent=SIZE  the
 * most persistent memory (64M) unmap_copy=SIZE  kernels read a *_HOST_PTR buffer in place up to this size. A larger one
 * has a shadow in device memory, and its unmap is an upload (no limit where the pose keeps them on the host, else 0)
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
 *   read_only=SIZE   a launch that changes a CL_MEM_READ_ONLY buffer of up to this size is reported (1M; 0 with link)
 *   bad_calls=1      a mistake that the specification answers with a status, such as a bad range, flag or wait list,
 *                    gets that status and no report. The use of a released handle or a mapped buffer is still reported
 *   reuse_handles=1  a new buffer, queue or event gets the handle of the last that ended, as from a driver's allocator
 *   fail=N           the Nth call fails
 *   fail_for_good=N  so does every later one
 *   fail_status=N    with this status (-5)
 *
 * No command starts before a flush. A wait that depends on a queue which nobody flushed is reported, and the card then
 * flushes that queue. New buffers and unmapped pointers hold SIMCARD_POISON, and a write to the latter is reported.
 * Pointers are not poisoned in USE_HOST_PTR memory, which is the program's own, or with a link rate, since that would
 * show in the timings. Images, native kernels, and SVM commands other than maps and copies from the host are not
 * simulated, and are reported.
 *
 * Any thread may make any call. Each queue has a thread, which touches host memory only as it runs a command. An
 * out-of-order queue runs the newest command that wait lists and barriers allow. A failure spreads along wait lists, as
 * -14, and not along a queue's order. A map that fails gives no bytes, and an unmap that fails loses what was written.
 * A user event that is released unset while something waits for it is reported, and fails.
 *
 * A callback comes from the queue's thread, which does nothing else meanwhile, or from inside the call that makes it
 * due. It may come after a wait for its event has returned. It counts as the host's need, so it ends a hold, but it
 * flushes nothing. A blocking call inside it is reported.
 *
 * An object lasts until the commands that use it have ended, and its destructor callbacks come then. Its handle dies
 * with the program's last reference, except that of a context, of a sub-buffer's parent and of a kernel's program,
 * which stay valid while those last. Reference counts are the program's own references, and at least 1.
 *
 * A call that is made to fail does nothing, except that:
 *   - a release still frees, and an unmap leaves its mapping open but no longer counted as a leak;
 *   - clSetUserEventStatus still sets the status, so that nothing hangs, and a second try succeeds and changes nothing;
 *   - clFlush, clFinish and clWaitForEvents flush but do not wait: commands may still be running, as on a real driver.
 * Once a call has failed for good, every command fails and has its callbacks, and a wait for a user event returns.
 * No command touches host memory again, so that freeing it is safe. */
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
  guint64 spilled_bytes; /* of buffers that a full card has put on the host */
} SimcardState;

/* Call before the first OpenCL call. It sets OPENCL_LAYERS, which child processes inherit. */
SIMCARD_API void simcard_install(void);
/* Starts a new run: the defaults with these settings, a working card, and no calls, violations or peak so far. */
SIMCARD_API void simcard_configure(const char *settings);
/* Fails the Nth call from now, counting from 1. With 0, none fails, and a card that failed for good works again. */
SIMCARD_API void simcard_fail(guint64 nth, gboolean for_good);
/* This and the two below end the program if the loader has not loaded the card. */
SIMCARD_API SimcardState simcard_state(void);
/* The lines printed in this run; empty when there is none. */
SIMCARD_API char *simcard_dup_violations(void);
/* "buffers: 2, events: 1"; empty when nothing is live. */
SIMCARD_API char *simcard_dup_live(void);
