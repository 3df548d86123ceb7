/* The rules about where the bytes of a transfer lie. */
#include "diagnose/mappings.h"
#include "diagnose/rules/rules.h"

/* A rate below this share of another is well under it. */
#define WELL_UNDER 0.7
#define ALL G_MAXINT64

static gboolean is_bulk_heap_transfer(const Operation *operation) {
  return is_bulk_transfer(operation) && is_host_transfer(operation) && operation->has_command &&
         operation->memory == MEMORY_HEAP && !has_narrow_rows(operation);
}

static gboolean is_shared(const RuleContext *context, const Operation *operation) {
  return device_of(context->table, operation)->shares_host_memory;
}

static MemoryFacts facts_of(const RuleContext *context, const Operation *operation) {
  return device_of(context->table, operation)->link.facts;
}

/* Whether advice may count on a map of this kind being free. Aligned USE_HOST_PTR is direct on most devices that share
 * the host's memory, so only the other kinds need a measurement in their favour. */
static gboolean is_direct(const RuleContext *context, const Operation *operation, Memory memory) {
  MemoryFacts facts = facts_of(context, operation);
  gboolean is_measured = facts & FACTS_MEASURED && (memory == MEMORY_DEVICE || memory == MEMORY_ALLOC_HOST);
  return is_shared(context, operation) && (is_measured || memory == MEMORY_USE_HOST) &&
         !memory_facts_say_maps_copy(facts, memory);
}

/* The options of `riffle match` that would have the device use these bytes where they lie. */
static void advise_modes_in_place(RuleContext *context, const Operation *operation, gboolean is_result) {
  gboolean has_failed = is_mapping(operation) && operation->memory == MEMORY_DEVICE;
  gboolean maps_plain = !has_failed && !memory_facts_say_maps_copy(facts_of(context, operation), MEMORY_DEVICE);
  if (operation->moves_chunk && context->table->stages[HOST_STAGE_GALLERY]->len == 0)
    rule_add_option(context, "transfer", "zero-copy");
  else if (operation->moves_chunk)
    rule_add_option(context, "transfer", maps_plain ? "map" : "map-host-ptr");
  else if (is_result)
    rule_add_option(context, "readback", maps_plain ? "map" : "use-host-ptr");
}

/* NULL where the trace did not see the buffer made. */
static const Operation *find_allocation(const OperationTable *table, guint64 buffer) {
  FOR_EACH_OPERATION(operation, table) {
    if (buffer && operation->activity == ACTIVITY_ALLOCATE && operation->id == buffer)
      return operation;
  }
  return NULL;
}

static const char *map_call_for(const RuleContext *context) {
  return rule_get_form(context) == FORM_IMAGE ? "clEnqueueMapImage" : "clEnqueueMapBuffer";
}

static gboolean has_time_left(const Operation *operation) {
  return operation->exposed + operation->overhead > 0;
}

/* A card may copy a wrapped buffer whatever its address, so there only a faster aligned buffer proves a loss. */
static Sum charge_misaligned_maps(RuleContext *context) {
  Sum unmaps[2] = {0}, charged = {0}; /* aligned, then not */
  FOR_EACH_OPERATION(operation, context->table) {
    if (operation->in_run && operation->activity == ACTIVITY_UNMAP && operation->map_flags != TRACE_MAP_READ &&
        operation->memory == MEMORY_USE_HOST && operation->bytes >= BULK_BYTES)
      sum_add(&unmaps[operation->misaligned], operation);
  }
  gboolean is_proven = unmaps[1].count > 0 && sum_rate(&unmaps[0]) > 2 * sum_rate(&unmaps[1]);
  FOR_EACH_OPERATION(operation, context->table) {
    if (is_copying_map(operation) && operation->misaligned &&
        (is_proven || is_direct(context, operation, MEMORY_USE_HOST))) {
      sum_add(&charged, operation);
      rule_charge(context, operation, ALL);
    }
  }
  return charged;
}

/* malloc's large blocks are all misaligned and seldom slower for it, so only faster aligned transfers prove a loss. */
static void charge_misaligned_transfers(RuleContext *context, Traffic traffic, GString *evidence) {
  Sum aligned = {0}, misaligned = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    if (is_bulk_heap_transfer(operation) && operation->traffic == traffic)
      sum_add(operation->misaligned ? &misaligned : &aligned, operation);
  }
  if (aligned.count < 2 || misaligned.count < 2 || sum_rate(&misaligned) >= sum_rate(&aligned) / 2)
    return;
  ReferenceRate reference_rate = {sum_rate(&aligned)};
  FOR_EACH_OPERATION(operation, context->table) {
    if (is_bulk_heap_transfer(operation) && operation->traffic == traffic && operation->misaligned)
      rule_charge(context, operation,
                  operation_time(operation) - reference_rate_time(reference_rate, operation->bytes));
  }
  g_autofree char *text = sum_dup_text(&misaligned, "", traffic == TRAFFIC_UPLOAD ? "writes" : "reads");
  g_string_append_printf(evidence, "With pointers off a 64-byte boundary, %s; aligned ones reached %s. ", text,
                         rate_text((double)aligned.bytes / to_seconds(MAX(aligned.running, 1)), "B/s").text);
}

void inquire_misaligned(RuleContext *context) {
  g_autoptr(GString) evidence = g_string_new(NULL);
  Sum maps = charge_misaligned_maps(context);
  g_autofree char *text = sum_dup_text(&maps, "map or unmap", "maps and unmaps");
  if (maps.count > 0)
    g_string_printf(evidence,
                    "A CL_MEM_USE_HOST_PTR buffer does not start on a page, or is not whole cache lines, so the driver "
                    "keeps a copy: %s. ",
                    text);
  charge_misaligned_transfers(context, TRAFFIC_UPLOAD, evidence);
  charge_misaligned_transfers(context, TRAFFIC_DOWNLOAD, evidence);
  if (evidence->len == 0)
    return;
  rule_set_evidence(context, "%s", g_strchomp(evidence->str));
  const Operation *costliest = context->costliest;
  gboolean driver_may_allocate =
      costliest && (!is_shared(context, costliest) || is_direct(context, costliest, MEMORY_ALLOC_HOST));
  g_autofree char *remedy =
      g_strconcat("Allocate the memory with aligned_alloc(4096, size) and a size that is a multiple of 64",
                  driver_may_allocate ? ", or let the driver allocate it with CL_MEM_ALLOC_HOST_PTR." : ".", NULL);
  rule_set_remedy(context, remedy);
}

/* A map that was measured to be free has only been held up. Some drivers start to copy at a larger size, though. */
static gboolean is_true_copy(const RuleContext *context, const Operation *operation) {
  if (!is_copying_map(operation))
    return FALSE;
  const Operation *map = operation->map ? table_get_operation(context->table, operation->map - 1) : operation;
  gboolean was_measured = facts_of(context, operation) & FACTS_MEASURED && operation->bytes <= FACTS_BYTES &&
                          !operation->misaligned && map->form != FORM_IMAGE;
  return !was_measured || !is_direct(context, operation, operation->memory);
}

static gboolean reads_back(const Operation *operation) {
  return operation->activity == ACTIVITY_MAP && is_copying_map(operation) && (operation->map_flags & TRACE_MAP_WRITE);
}

void inquire_map_readback(RuleContext *context) {
  Sum maps = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    if (!reads_back(operation) || !is_true_copy(context, operation))
      continue;
    sum_add(&maps, operation);
    rule_charge(context, operation, operation_time(operation) - FIXED_COMMAND_TIME);
  }
  if (maps.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&maps, "map", "maps");
  rule_set_evidence(context, "With CL_MAP_WRITE the driver first fetches what the buffer holds: %s.", text);
  g_autofree char *remedy = g_strdup_printf(
      "Where the host overwrites the whole region, pass CL_MAP_WRITE_INVALIDATE_REGION to %s in place of %s.",
      map_call_for(context),
      context->costliest->map_flags & TRACE_MAP_READ ? "CL_MAP_READ | CL_MAP_WRITE" : "CL_MAP_WRITE");
  rule_set_remedy(context, remedy);
}

/* The upload that ends a mapping which was read back is left to the rule map-readback, unless its event hides it or it
 * is far longer than the map. */
static gboolean ends_readback(const OperationTable *table, const Operation *unmap) {
  const Operation *map = unmap->map ? table_get_operation(table, unmap->map - 1) : NULL;
  if (!map || !(map->map_flags & TRACE_MAP_WRITE) || mapping_event_looks_free(unmap))
    return FALSE;
  gint64 map_time = MAX(command_time(map), map->call_end - map->call_begin);
  return (reads_back(map) || (map->is_setup && !mapping_event_looks_free(map))) && command_time(unmap) <= 2 * map_time;
}

static void advise_other_modes(RuleContext *context, const Operation *operation) {
  if (is_direct(context, operation, MEMORY_USE_HOST)) {
    if (operation->memory != MEMORY_USE_HOST)
      advise_modes_in_place(context, operation, operation->activity == ACTIVITY_MAP);
  } else if (operation->moves_chunk) {
    rule_add_option(context, "transfer", "staged");
  } else if (operation->activity == ACTIVITY_MAP) {
    rule_add_option(context, "readback", "read-pinned");
  }
}

static void advise_against_copying_maps(RuleContext *context) {
  const Operation *mapping = context->costliest, *allocation = find_allocation(context->table, mapping->buffer);
  gboolean is_image = mapping->form == FORM_IMAGE || (allocation && allocation->form == FORM_IMAGE);
  g_autoptr(GString) remedy = g_string_new(NULL);
  g_string_printf(remedy, "This %s is not zero-copy. ", is_image ? "image" : "buffer");
  if (!is_shared(context, mapping))
    g_string_append_printf(
        remedy,
        "%s mapped, and move chunks from or to it with non-blocking %s on a queue of their own, so that kernels hide "
        "them. Or map",
        mapping->memory == MEMORY_ALLOC_HOST && !is_image ? "Let the kernels use a plain buffer, keep this one"
                                                          : "Keep a CL_MEM_ALLOC_HOST_PTR buffer",
        is_image ? "clEnqueueWriteImage or clEnqueueReadImage" : "clEnqueueWriteBuffer or clEnqueueReadBuffer");
  else if (is_image)
    g_string_append(remedy, "Drivers keep images in a layout of their own, unless they are made over a buffer. Or map");
  else if (mapping->memory != MEMORY_USE_HOST && is_direct(context, mapping, MEMORY_USE_HOST))
    g_string_append(remedy, "Create it with CL_MEM_USE_HOST_PTR on memory aligned to 4096 bytes, which a device that "
                            "shares the host's memory uses in place. Or map");
  else
    g_string_append(remedy, "Map");
  g_string_append(remedy, " only the part that changes. Some drivers stop copying below a certain size.");
  rule_set_remedy(context, remedy->str);
}

void inquire_hidden_copy(RuleContext *context) {
  Sum copies = {0};
  double shown = 0;
  guint64 maps = 0;
  FOR_EACH_OPERATION(operation, context->table) {
    if (!is_true_copy(context, operation) || !has_time_left(operation) || reads_back(operation) ||
        ends_readback(context->table, operation))
      continue;
    sum_add(&copies, operation);
    shown += (double)command_time(operation);
    maps += operation->activity == ACTIVITY_MAP;
    rule_charge(context, operation, ALL);
    advise_other_modes(context, operation);
  }
  if (copies.count == 0)
    return;
  const char *plural = "maps and unmaps";
  if (maps == 0)
    plural = "unmaps";
  else if (maps == copies.count)
    plural = "maps";
  g_autofree char *text = sum_dup_text(&copies, maps > 0 ? "map" : "unmap", plural);
  rule_set_evidence(context, "%s: the time of a copy. Events report %s of it%s.", text,
                    duration_text(to_seconds(shown)).text,
                    shown < copies.nanoseconds / 2 ? "; only the host's clock shows the rest" : "");
  advise_against_copying_maps(context);
}

static gboolean is_usm(const Operation *operation) {
  return g_str_equal(operation->name, "clEnqueueMemcpyINTEL");
}

static void advise_memory_in_place(RuleContext *context, const Sum *copies) {
  const Operation *copy = context->costliest, *allocation = find_allocation(context->table, copy->buffer);
  if (is_filling_allocation(copy)) {
    rule_set_remedy(context,
                    "Pass CL_MEM_USE_HOST_PTR in place of CL_MEM_COPY_HOST_PTR, with memory that is aligned to "
                    "4096 bytes and outlives its use on the device.");
    return;
  }
  g_autofree char *calls = sum_dup_calls(copies);
  g_autofree char *direct_kinds =
      g_strconcat("CL_MEM_USE_HOST_PTR on memory aligned to 4096 bytes",
                  is_direct(context, copy, MEMORY_ALLOC_HOST) ? ", or with CL_MEM_ALLOC_HOST_PTR" : "", NULL);
  g_autoptr(GString) remedy = g_string_new(NULL);
  if (is_usm(copy))
    g_string_append(remedy, "Allocate the data once, with clHostMemAllocINTEL or clSharedMemAllocINTEL, and let the "
                            "host and the kernels both work in it,");
  else if (allocation && allocation->memory == MEMORY_SVM)
    g_string_append(remedy, "Work in the shared virtual memory itself, between clEnqueueSVMMap and clEnqueueSVMUnmap,");
  else if (allocation && memory_is_pinned(allocation->memory) && !allocation->misaligned &&
           is_direct(context, copy, allocation->memory))
    g_string_printf(remedy, "The data already lies in the host's memory. Work on it there, through %s,",
                    map_call_for(context));
  else if (rule_get_form(context) == FORM_IMAGE)
    g_string_printf(remedy, "Create the images over buffers made with %s, and use clEnqueueMapImage", direct_kinds);
  else
    g_string_printf(remedy, "Create the buffers with %s, and use clEnqueueMapBuffer", direct_kinds);
  g_string_append_printf(remedy, " in place of the copies by %s.", calls);
  rule_set_remedy(context, remedy->str);
}

void inquire_shared_copy(RuleContext *context) {
  Sum copies = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    if (!is_bulk_transfer(operation) || is_mapping(operation) || !is_direct(context, operation, MEMORY_USE_HOST) ||
        has_narrow_rows(operation) || is_own_input(context->table, operation))
      continue;
    sum_add(&copies, operation);
    /* A map has the same overhead, so only the copy itself is saved. */
    rule_note(context, operation, operation_take_exposed(operation));
    advise_modes_in_place(context, operation, operation->traffic == TRAFFIC_DOWNLOAD);
  }
  if (copies.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&copies, "copy", "copies");
  rule_set_evidence(context, "The device can use the host's memory in place, yet %s.", text);
  advise_memory_in_place(context, &copies);
}

/* From this size on, the driver's copy of pageable memory takes longer than starting the command. */
#define SMALLEST_PAGEABLE_BYTES (128 * KIB)
/* Bytes a second, as NVIDIA's driver allocates pinned memory. */
#define PINNING_RATE 2.2e9

static gboolean is_pageable(const RuleContext *context, const Operation *operation, ReferenceRate reference_rate) {
  gboolean may_be_heap = operation->memory == MEMORY_HEAP ||
                         (operation->memory == MEMORY_UNKNOWN && reference_rate.source == REFERENCE_RATE_MEASURED);
  gboolean is_large = operation->bytes >= (context->table->is_own ? BULK_BYTES : SMALLEST_PAGEABLE_BYTES);
  gboolean moves_heap = is_filling_allocation(operation) || (is_host_transfer(operation) && may_be_heap);
  gboolean pinning_may_pay =
      !is_shared(context, operation) && !(facts_of(context, operation) & FACT_PINNING_GAINS_NOTHING);
  return moves_heap && operation->in_run && is_large && operation->has_command && pinning_may_pay &&
         !has_narrow_rows(operation) && !is_own_input(context->table, operation);
}

static void advise_pinned_memory(RuleContext *context, const Sum *slow) {
  if (is_usm(context->costliest)) {
    rule_set_remedy(context, "Allocate the host's side with clHostMemAllocINTEL, keep the data there, and give that "
                             "pointer to clEnqueueMemcpyINTEL.");
    return;
  }
  const Operation *target = find_allocation(context->table, context->costliest->buffer);
  g_autoptr(GString) remedy = g_string_new(NULL);
  if (target && target->memory == MEMORY_ALLOC_HOST)
    g_string_append(remedy, "Only the host's side of a transfer needs pinning. Create a second buffer like this one");
  else
    g_string_append(remedy, "Create a buffer with CL_MEM_ALLOC_HOST_PTR");
  g_string_append(remedy, ", map it once with clEnqueueMapBuffer, keep the data there, and give that pointer to ");
  g_autofree char *calls = sum_dup_calls(slow);
  if (sum_has_call(slow, "Create"))
    g_string_append(remedy,
                    "the calls that read and write. Upload with one of those in place of CL_MEM_COPY_HOST_PTR.");
  else
    g_string_append_printf(remedy, "%s.", calls);
  rule_set_remedy(context, remedy->str);
}

void inquire_pageable(RuleContext *context) {
  g_autoptr(GArray) reference_rates = reference_rates_new(context->table);
  Sum slow = {0};
  guint64 largest = 0;
  ReferenceRate used = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    ReferenceRate reference_rate = reference_rates_get(reference_rates, operation);
    gint64 pinned_time = FIXED_COMMAND_TIME + reference_rate_time(reference_rate, operation->bytes);
    if (!is_pageable(context, operation, reference_rate) ||
        (double)pinned_time >= WELL_UNDER * (double)operation_time(operation))
      continue;
    used = reference_rate;
    sum_add(&slow, operation);
    largest = MAX(largest, operation->bytes);
    rule_charge(context, operation, operation_time(operation) - pinned_time);
    if (operation->traffic == TRAFFIC_UPLOAD)
      rule_add_option(context, "transfer", "pinned");
    else
      rule_add_option(context, "readback", "read-pinned");
  }
  /* Pinning is slow too, so it does not pay for memory that is sent once. */
  if (slow.count == 0 || context->finding.seconds_lost < (double)largest / PINNING_RATE)
    return;
  g_autofree char *text = sum_dup_text(&slow, "transfer", "transfers");
  g_autofree char *against = reference_rate_dup_text(used);
  rule_set_evidence(context, "With %s, %s. Compare %s.",
                    context->table->facts.lacks & TRACE_LACKS_MEMORY_KINDS
                        ? "memory that only its rate shows to be pageable"
                        : "heap memory",
                    text, against);
  advise_pinned_memory(context, &slow);
}
