#include "diagnose/rules/rules.h"

#include "diagnose/dataflow.h"
#include "diagnose/diagnosis.h"

static const char *needs_pointers(const Ledger *ledger) {
  return ledger->table->facts.lacks & TRACE_LACKS_HOST_POINTERS ? "the trace has no host pointers" : NULL;
}

static const char *needs_buffers(const Ledger *ledger) {
  return ledger->table->facts.lacks & TRACE_LACKS_BUFFERS ? "the trace does not tell buffers apart, or give their sizes"
                                                          : NULL;
}

static const char *needs_statuses(const Ledger *ledger) {
  return ledger->table->facts.lacks & TRACE_LACKS_STATUSES ? "the trace does not say which calls failed" : NULL;
}

static const char *needs_wait_lists(const Ledger *ledger) {
  const OperationTable *table = ledger->table;
  if (table->facts.lost_records > 0)
    return "a flush may be among the records that were lost";
  return table->facts.lacks & TRACE_LACKS_WAIT_LISTS ? "the trace has no wait lists" : NULL;
}

/* Riffle's engine records neither its ending nor its kernels' arguments, and has no such faults to look for. */
static const char *needs_ending(const Ledger *ledger) {
  const OperationTable *table = ledger->table;
  if (table->is_own || (table->facts.has_details && table->facts.end > 0))
    return NULL;
  return "the trace does not say how the program ended";
}

static const char *needs_dataflow(const Ledger *ledger) {
  return ledger->table->is_own ? NULL : dataflow_why_unknown(ledger->table);
}

/* cliloader says only whether a device is a processor. */
static const TracedDevice *find_unknown_card(const OperationTable *table) {
  for (guint i = 0; i < table->devices->len && (table->facts.lacks & TRACE_LACKS_MEMORY_KINDS); i++) {
    const TracedDevice *device = &g_array_index(table->devices, TracedDevice, i);
    if (!device->shares_host_memory)
      return device;
  }
  return NULL;
}

static const char *needs_kind_of_device(const Ledger *ledger) {
  return find_unknown_card(ledger->table) ? "the trace does not say whether a GPU shares the host's memory" : NULL;
}

static const char *needs_kind_of_memory(const Ledger *ledger) {
  const TracedDevice *card = find_unknown_card(ledger->table);
  return card && !(card->link.upload > 0)
             ? "the trace does not say which memory is pinned, and no measured link rate shows it; give --link"
             : NULL;
}

static const char *needs_idle_cores(const Ledger *ledger) {
  double least = ledger->options->min_share_lost * (double)spans_length(ledger->run);
  if ((double)(ledger->doubts.on_busy_host + ledger->doubts.without_evidence) <= least)
    return NULL;
  return ledger->doubts.on_busy_host > ledger->doubts.without_evidence
             ? "threads were waiting for a core, which would mask a copy that no event shows"
             : "only the host's clock shows slow maps, and the trace cannot tell copying from waiting for a core";
}

/* Riffle's own engine has none of the faults that only these details show. */
static gboolean lacks_details(const Ledger *ledger) {
  return !ledger->table->facts.has_details && !ledger->table->is_own;
}

static const char *needs_sources(const Ledger *ledger) {
  return lacks_details(ledger) ? "the trace does not say what each build built" : NULL;
}

static const char *needs_polls(const Ledger *ledger) {
  return lacks_details(ledger) ? "the trace has no polls" : NULL;
}

static const char *needs_launches(const Ledger *ledger) {
  return lacks_details(ledger) ? "the trace does not say how kernels were launched" : NULL;
}

static const char *needs_pauses(const Ledger *ledger) {
  return lacks_details(ledger) ? "the trace does not say whether the host worked between its calls" : NULL;
}

static const Rule rules[] = {
    {.choice = {.name = "device-memory-exhausted", .summary = "The device ran out of memory"},
     .inquire = inquire_exhaustion,
     .why_unsupported = needs_statuses,
     .is_incorrect = TRUE},
    {.choice = {.name = "failed-call", .summary = "OpenCL calls failed"},
     .inquire = inquire_failed_call,
     .why_unsupported = needs_statuses,
     .is_incorrect = TRUE},
    {.choice = {.name = "unfinished-work", .summary = "The program ended before its work did"},
     .inquire = inquire_unfinished_work,
     .why_unsupported = needs_ending,
     .is_incorrect = TRUE},
    {.choice = {.name = "missing-flush", .summary = "A command waits on a queue that was not flushed"},
     .inquire = inquire_missing_flush,
     .why_unsupported = needs_wait_lists,
     .is_incorrect = TRUE},
    {.choice = {.name = "unused-buffer", .summary = "Buffers hold memory that nothing uses"},
     .inquire = inquire_unused_buffer,
     .why_unsupported = needs_dataflow,
     .counts_bytes = TRUE},
    {.choice = {.name = "unused-transfer", .summary = "Uploads are never read"},
     .inquire = inquire_unused_transfer,
     .why_unsupported = needs_dataflow},
    {.choice = {.name = "round-trip", .summary = "Data is fetched and sent back unchanged"},
     .inquire = inquire_round_trip,
     .why_unsupported = needs_dataflow},
    {.choice = {.name = "repeated-upload", .summary = "The same bytes are uploaded again"},
     .inquire = inquire_repeated_upload,
     .why_unsupported = needs_dataflow},
    {.choice = {.name = "misaligned-host-pointer", .summary = "A misaligned host pointer rules out the fast path"},
     .inquire = inquire_misaligned,
     .why_unsupported = needs_pointers},
    {.choice = {.name = "map-readback", .summary = "Maps for writing download the old contents first"},
     .inquire = inquire_map_readback},
    {.choice = {.name = "hidden-copy", .summary = "Maps or unmaps copy their bytes"},
     .inquire = inquire_hidden_copy,
     .why_unsupported = needs_idle_cores},
    {.choice = {.name = "repeated-build", .summary = "One source is built again and again"},
     .inquire = inquire_rebuilds,
     .why_unsupported = needs_sources,
     .cure = &cure_choices[CURE_BUILDS]},
    {.choice = {.name = "polling", .summary = "Polling notices late that commands have ended"},
     .inquire = inquire_polling,
     .why_unsupported = needs_polls},
    {.choice = {.name = "buffer-churn", .summary = "Buffers are made and released in a loop"},
     .inquire = inquire_churn,
     .why_unsupported = needs_buffers,
     .cure = &cure_choices[CURE_POOL]},
    {.choice = {.name = "copy-on-shared-memory", .summary = "Data is copied within memory that the device shares"},
     .inquire = inquire_shared_copy,
     .why_unsupported = needs_kind_of_device},
    {.choice = {.name = "pageable-transfer", .summary = "Transfers use pageable memory"},
     .inquire = inquire_pageable,
     .why_unsupported = needs_kind_of_memory,
     .cure = &cure_choices[CURE_STAGE]},
    {.choice = {.name = "sync-per-command", .summary = "The host waits after each short command"},
     .inquire = inquire_sync,
     .cure = &cure_choices[CURE_BATCH]},
    {.choice = {.name = "small-transfers", .summary = "Transfers are too small to fill the link"},
     .inquire = inquire_small_transfers,
     .cure = &cure_choices[CURE_BATCH]},
    {.choice = {.name = "narrow-link", .summary = "The link is slower than the card allows"},
     .inquire = inquire_narrow_link},
    {.choice = {.name = "no-overlap", .summary = "Transfers and kernels take turns"}, .inquire = inquire_no_overlap},
    {.choice = {.name = "small-kernels", .summary = "Kernels are too short to keep the device busy"},
     .inquire = inquire_small_kernels,
     .why_unsupported = needs_launches},
    {.choice = {.name = "host-gap", .summary = "The device idles while the host works or sleeps"},
     .inquire = inquire_host_gap,
     .why_unsupported = needs_pauses},
    {.choice = {.name = "host-stage", .summary = "The search waits for the host"}, .inquire = inquire_host_stage},
};

const Choices rule_choices = CHOICES("rule", rules);
