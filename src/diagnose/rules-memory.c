/* The rules about where the bytes of a transfer lie. */
#include "diagnose/mappings.h"
#include "diagnose/rules.h"

/* A rate below this share of another is well under it. */
#define WELL_UNDER 0.7
#define ALL G_MAXINT64

static gboolean is_copying_map(const Operation *operation) {
  return is_mapping(operation) && is_bulk_transfer(operation);
}

static gboolean is_bulk_heap_transfer(const Operation *operation) {
  return is_bulk_transfer(operation) && is_host_transfer(operation) && operation->has_command &&
         operation->memory == MEMORY_HEAP;
}

static gboolean is_shared(const Inquiry *inquiry, const Operation *operation) {
  return device_of(inquiry->profile, operation)->shares_host_memory;
}

static gboolean has_time_left(const Operation *operation) {
  return operation->exposed + operation->overhead > 0;
}

/* A card may copy a wrapped buffer whatever its address, so there it takes a faster aligned one to prove it. */
static Sum charge_misaligned_maps(Inquiry *inquiry) {
  Sum unmaps[2] = {0}, charged = {0}; /* aligned, then not */
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (operation->in_run && operation->activity == ACTIVITY_UNMAP && operation->map_flags != TRACE_MAP_READ &&
        operation->memory == MEMORY_USE_HOST && operation->bytes >= BULK_BYTES)
      sum_add(&unmaps[operation->misaligned], operation);
  }
  gboolean is_proven = unmaps[1].count > 0 && sum_rate(&unmaps[0]) > 2 * sum_rate(&unmaps[1]);
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (is_copying_map(operation) && operation->misaligned && (is_proven || is_shared(inquiry, operation))) {
      sum_add(&charged, operation);
      inquiry_charge(inquiry, operation, ALL);
    }
  }
  return charged;
}

/* malloc's large blocks are all misaligned, and mostly none the slower, so it takes faster aligned ones to prove it. */
static void charge_misaligned_transfers(Inquiry *inquiry, Traffic traffic, GString *evidence) {
  Sum aligned = {0}, misaligned = {0};
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (is_bulk_heap_transfer(operation) && operation->traffic == traffic)
      sum_add(operation->misaligned ? &misaligned : &aligned, operation);
  }
  if (aligned.count < 2 || misaligned.count < 2 || sum_rate(&misaligned) >= sum_rate(&aligned) / 2)
    return;
  Yardstick yardstick = {sum_rate(&aligned)};
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (is_bulk_heap_transfer(operation) && operation->traffic == traffic && operation->misaligned)
      inquiry_charge(inquiry, operation, operation_time(operation) - yardstick_time(yardstick, operation->bytes));
  }
  g_autofree char *text = sum_dup_text(&misaligned, "", traffic == TRAFFIC_UPLOAD ? "writes" : "reads");
  g_string_append_printf(evidence, "With pointers off a 64-byte boundary, %s; aligned ones reached %s. ", text,
                         rate_text(sum_rate(&aligned), "B/s").text);
}

void inquire_misaligned(Inquiry *inquiry) {
  g_autoptr(GString) evidence = g_string_new(NULL);
  Sum maps = charge_misaligned_maps(inquiry);
  g_autofree char *text = sum_dup_text(&maps, "map or unmap", "maps and unmaps");
  if (maps.count > 0)
    g_string_printf(evidence,
                    "A CL_MEM_USE_HOST_PTR buffer does not start on a page, or is not whole cache lines, so the driver "
                    "keeps a copy: %s. ",
                    text);
  charge_misaligned_transfers(inquiry, TRAFFIC_UPLOAD, evidence);
  charge_misaligned_transfers(inquiry, TRAFFIC_DOWNLOAD, evidence);
  if (evidence->len == 0)
    return;
  inquiry_set_evidence(inquiry, "%s", g_strchomp(evidence->str));
  inquiry_set_remedy(inquiry, "Allocate the memory with aligned_alloc(4096, size) and a size that is a multiple of 64, "
                              "or let the driver allocate it with CL_MEM_ALLOC_HOST_PTR.");
}

static gboolean reads_back(const Operation *operation) {
  return operation->activity == ACTIVITY_MAP && is_copying_map(operation) && (operation->map_flags & TRACE_MAP_WRITE);
}

void inquire_map_readback(Inquiry *inquiry) {
  Sum maps = {0};
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (!reads_back(operation))
      continue;
    sum_add(&maps, operation);
    inquiry_charge(inquiry, operation, operation_time(operation) - FIXED_COMMAND_TIME);
  }
  if (maps.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&maps, "map", "maps");
  inquiry_set_evidence(inquiry, "With CL_MAP_WRITE the driver first fetches what the buffer holds: %s.", text);
  inquiry_set_remedy(inquiry, "Where the host overwrites the whole region, pass CL_MAP_WRITE_INVALIDATE_REGION to "
                              "clEnqueueMapBuffer in place of CL_MAP_WRITE.");
}

/* The upload that ends a mapping which was read back belongs to that story, unless it is hidden or far the longer. */
static gboolean ends_readback(const Profile *profile, const Operation *unmap) {
  const Operation *map = unmap->map ? profile_get_operation(profile, unmap->map - 1) : NULL;
  if (!map || !(map->map_flags & TRACE_MAP_WRITE) || mapping_event_looks_free(unmap))
    return FALSE;
  gint64 map_time = MAX(command_time(map), map->call_end - map->call_begin);
  return (reads_back(map) || (map->is_setup && !mapping_event_looks_free(map))) && command_time(unmap) <= 2 * map_time;
}

static void advise_explicit_copies(Inquiry *inquiry, const Operation *operation) {
  if (operation->moves_chunk)
    inquiry_add_option(inquiry, "transfer", is_shared(inquiry, operation) ? "zero-copy" : "staged");
  else if (operation->activity == ACTIVITY_MAP)
    inquiry_add_option(inquiry, "readback", "read-pinned");
}

void inquire_hidden_copy(Inquiry *inquiry) {
  Sum copies = {0};
  double shown = 0;
  guint64 maps = 0;
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (!is_copying_map(operation) || !has_time_left(operation) || reads_back(operation) ||
        ends_readback(inquiry->profile, operation))
      continue;
    sum_add(&copies, operation);
    shown += (double)command_time(operation);
    maps += operation->activity == ACTIVITY_MAP;
    inquiry_charge(inquiry, operation, ALL);
    advise_explicit_copies(inquiry, operation);
  }
  if (copies.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&copies, maps ? "map" : "unmap",
                                       maps == copies.count ? "maps"
                                       : maps               ? "maps and unmaps"
                                                            : "unmaps");
  inquiry_set_evidence(inquiry, "%s: the time of a copy. Events report %s of it%s.", text,
                       duration_text(to_seconds(shown)).text,
                       shown < copies.nanoseconds / 2 ? "; only the host's clock shows the rest" : "");
  inquiry_set_remedy(
      inquiry, "This buffer is not zero-copy. Keep a CL_MEM_ALLOC_HOST_PTR buffer mapped and move chunks with "
               "non-blocking clEnqueueWriteBuffer or clEnqueueReadBuffer on a queue of their own, so that kernels "
               "hide them; or map only the part that changes. Some drivers stop copying below a certain size.");
}

void inquire_shared_copy(Inquiry *inquiry) {
  Sum copies = {0};
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    if (!is_bulk_transfer(operation) || is_mapping(operation) || !is_shared(inquiry, operation))
      continue;
    sum_add(&copies, operation);
    /* A map has the same overhead, so only the copy itself is saved. */
    inquiry_note(inquiry, operation, operation_take_exposed(operation));
    if (operation->moves_chunk)
      inquiry_add_option(inquiry, "transfer", inquiry->profile->staging->len > 0 ? "map" : "zero-copy");
    else if (operation->traffic == TRAFFIC_DOWNLOAD)
      inquiry_add_option(inquiry, "readback", "map");
  }
  if (copies.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&copies, "copy", "copies");
  inquiry_set_evidence(inquiry, "The device can use the host's memory in place, yet %s.", text);
  inquiry_set_remedy(inquiry, inquiry_get_form(inquiry) == FORM_IMAGE
                                  ? "Create the images with CL_MEM_ALLOC_HOST_PTR, or over a buffer that has it, and "
                                    "use clEnqueueMapImage in place of clEnqueueWriteImage and clEnqueueReadImage."
                                  : "Create the buffers with CL_MEM_ALLOC_HOST_PTR, or CL_MEM_USE_HOST_PTR on memory "
                                    "aligned to 4096 bytes, and use clEnqueueMapBuffer in place of "
                                    "clEnqueueWriteBuffer, clEnqueueReadBuffer and CL_MEM_COPY_HOST_PTR.");
}

static gboolean is_pageable(const Inquiry *inquiry, const Operation *operation, Yardstick yardstick) {
  gboolean may_be_heap = operation->memory == MEMORY_HEAP ||
                         (operation->memory == MEMORY_UNKNOWN && yardstick.source == YARDSTICK_MEASURED);
  return may_be_heap && is_bulk_transfer(operation) && is_host_transfer(operation) && operation->has_command &&
         !is_shared(inquiry, operation);
}

void inquire_pageable(Inquiry *inquiry) {
  g_autoptr(GArray) yardsticks = yardsticks_new(inquiry->profile);
  Sum slow = {0};
  Yardstick used = {0};
  FOR_EACH_OPERATION(operation, inquiry->profile) {
    Yardstick yardstick = yardsticks_get(yardsticks, operation);
    gint64 pinned_time = FIXED_COMMAND_TIME + yardstick_time(yardstick, operation->bytes);
    if (!is_pageable(inquiry, operation, yardstick) ||
        (double)pinned_time >= WELL_UNDER * (double)operation_time(operation))
      continue;
    used = yardstick;
    sum_add(&slow, operation);
    inquiry_charge(inquiry, operation, operation_time(operation) - pinned_time);
    gboolean uploads = operation->traffic == TRAFFIC_UPLOAD;
    inquiry_add_option(inquiry, uploads ? "transfer" : "readback", uploads ? "pinned" : "read-pinned");
  }
  if (slow.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&slow, "transfer", "transfers");
  g_autofree char *against = yardstick_dup_text(used);
  inquiry_set_evidence(inquiry, "With %s, %s, against %s.",
                       inquiry->profile->facts.from_cliloader ? "memory that only its rate shows to be pageable"
                                                              : "heap memory",
                       text, against);
  g_autofree char *remedy =
      g_strdup_printf("Create a buffer with CL_MEM_ALLOC_HOST_PTR, map it once with clEnqueueMapBuffer, keep the data "
                      "there, and give that pointer to %s.",
                      inquiry_get_form(inquiry) == FORM_IMAGE ? "clEnqueueWriteImage and clEnqueueReadImage"
                                                              : "clEnqueueWriteBuffer and clEnqueueReadBuffer");
  inquiry_set_remedy(inquiry, remedy);
}
