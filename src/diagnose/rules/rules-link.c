/* The rule about the link itself. */
#include "diagnose/rules/rules.h"
#include "trace/pcie.h"

/* A transfer that reaches this share of its lanes' raw rate is limited by them. */
#define FILLS_LANES 0.6
/* The driver copies heap memory before it crosses the link, which no link makes faster than this. */
#define BEST_HEAP_RATE 10e9
/* Stamps are not exact. */
#define BEYOND_LANES 1.05

static gboolean shows_link(const Operation *operation) {
  return is_bulk_transfer(operation) && operation->has_stamps && operation->bytes >= PCIE_LOAD_BYTES &&
         command_time(operation) > 0;
}

static double rate_of(const Operation *operation) {
  return (double)operation->bytes / to_seconds((double)command_time(operation));
}

static double raw_rate_of(const DeviceLink *link) {
  return pcie_get_raw_rate(link->generation, link->lanes);
}

/* If a write or a read beat the lanes, then they were read while the link was idle. */
static gboolean *dup_idle_readings(const OperationTable *table) {
  gboolean *was_idle = g_new0(gboolean, table->devices->len + 1);
  FOR_EACH_OPERATION(operation, table) {
    if (shows_link(operation) && is_host_transfer(operation) &&
        rate_of(operation) > BEYOND_LANES * raw_rate_of(&device_of(table, operation)->link))
      was_idle[operation->device] = TRUE;
  }
  return was_idle;
}

/* The rate that the transfer would reach over the card's full link, from memory on the card's node. */
static double find_cured_rate(const Operation *operation, const DeviceLink *link) {
  double raw = raw_rate_of(link);
  double rate = rate_of(operation);
  gboolean is_heap = operation->memory == MEMORY_HEAP;
  if (link_crosses_nodes(link) && memory_is_pinned(operation->memory) && rate < FILLS_LANES * raw)
    rate = PCIE_USUAL_SHARE * raw;
  if (link_is_narrow(link) && rate >= FILLS_LANES * raw && rate <= BEYOND_LANES * raw)
    rate *= pcie_get_raw_rate(link->card_generation, link->card_lanes) / raw;
  return is_heap ? MIN(rate, BEST_HEAP_RATE) : rate;
}

static void explain(RuleContext *context, const DeviceLink *link, const Sum *slow) {
  g_autoptr(GString) evidence = g_string_new(NULL);
  g_autoptr(GString) remedy = g_string_new(NULL);
  if (link_is_narrow(link)) {
    g_string_append_printf(evidence, "Under load the card ran on PCIe %u x%u, and it can do PCIe %u x%u. ",
                           link->generation, link->lanes, link->card_generation, link->card_lanes);
    g_string_append_printf(remedy,
                           "Put the card in a slot of PCIe %u with %u lanes. If it is in one, check its riser, and "
                           "whether the firmware limits the slot or shares its lanes. ",
                           link->card_generation, link->card_lanes);
  }
  if (link_crosses_nodes(link)) {
    guint node = link->card_node - 1U;
    g_string_append_printf(evidence, "The card is on NUMA node %u, and the host's memory was on node %u. ", node,
                           link->memory_node - 1U);
    g_string_append_printf(remedy, "Run the program under numactl --cpunodebind=%u --membind=%u.", node, node);
  }
  g_autofree char *text = sum_dup_text(slow, "transfer", "transfers");
  rule_set_evidence(context, "%s%s.", evidence->str, text);
  rule_set_remedy(context, g_strchomp(remedy->str));
}

void inquire_narrow_link(RuleContext *context) {
  g_autofree gboolean *was_idle = dup_idle_readings(context->table);
  const DeviceLink *worst = NULL;
  Sum slow = {0};
  FOR_EACH_OPERATION(operation, context->table) {
    const TracedDevice *device = shows_link(operation) ? device_of(context->table, operation) : NULL;
    if (!device || device->shares_host_memory || raw_rate_of(&device->link) == 0 || was_idle[operation->device])
      continue;
    double share_saved = 1 - rate_of(operation) / find_cured_rate(operation, &device->link);
    if (share_saved <= 0)
      continue;
    /* Earlier rules have taken what other remedies save, and a faster link shortens only what is left. */
    gint64 left = command_time(operation) - operation->cured;
    gint64 worst_loss = context->worst_loss;
    sum_add(&slow, operation);
    rule_charge(context, operation, MIN((gint64)(share_saved * (double)left), operation->exposed));
    if (!worst || context->worst_loss > worst_loss)
      worst = &device->link;
  }
  if (worst)
    explain(context, worst, &slow);
}
