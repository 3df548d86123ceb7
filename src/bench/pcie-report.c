#include "bench/pcie-report.h"

#include "trace/pcie.h"

char *pcie_dup_text(const DeviceLink *link) {
  if (!*link->address)
    return NULL;
  GString *text = g_string_new(NULL);
  if (link_is_narrow(link))
    g_string_printf(text, "PCIe %u x%u, where the card can do PCIe %u x%u", link->generation, link->lanes,
                    link->card_generation, link->card_lanes);
  else if (link->generation)
    g_string_printf(text, "PCIe %u x%u, the best that the card can do", link->generation, link->lanes);
  else if (link->card_generation && link->card_lanes)
    g_string_printf(text, "PCIe of unknown speed, where the card can do PCIe %u x%u", link->card_generation,
                    link->card_lanes);
  else
    g_string_assign(text, "PCIe of unknown speed");
  g_string_append_printf(text, "; address %s", link->address);
  if (link->card_node)
    g_string_append_printf(text, "; NUMA node %u", link->card_node - 1U);
  if (link_crosses_nodes(link))
    g_string_append_printf(text, ", but the host's memory was on node %u", link->memory_node - 1U);
  return g_string_free(text, FALSE);
}

/* `first` is what the record holds for a stored 0. Unknown is null. */
static void set_known(json_object *object, const char *key, guint value, guint first) {
  json_set(object, key, value ? json_object_new_int((int)(value - first)) : NULL);
}

void pcie_add_json(json_object *object, const DeviceLink *link) {
  if (!*link->address)
    return;
  json_object *pcie = json_add_object(object, "pcie");
  json_set_text(pcie, "address", link->address);
  set_known(pcie, "generation", link->generation, 0);
  set_known(pcie, "lanes", link->lanes, 0);
  set_known(pcie, "card_generation", link->card_generation, 0);
  set_known(pcie, "card_lanes", link->card_lanes, 0);
  set_known(pcie, "card_node", link->card_node, 1);
  set_known(pcie, "memory_node", link->memory_node, 1);
}

static guint get_known(json_object *object, const char *key, guint first, guint most) {
  json_object *value = json_object_object_get(object, key);
  gint64 number = json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : -1;
  return number >= 0 && number <= most - first ? (guint)number + first : 0;
}

DeviceLink pcie_from_json(json_object *object) {
  json_object *pcie = json_object_object_get(object, "pcie");
  json_object *address = json_object_object_get(pcie, "address");
  if (!json_object_is_type(address, json_type_string))
    return (DeviceLink){0};
  DeviceLink link = {.generation = (guint8)get_known(pcie, "generation", 0, G_MAXUINT8),
                     .lanes = (guint8)get_known(pcie, "lanes", 0, G_MAXUINT8),
                     .card_generation = (guint8)get_known(pcie, "card_generation", 0, G_MAXUINT8),
                     .card_lanes = (guint8)get_known(pcie, "card_lanes", 0, G_MAXUINT8),
                     .card_node = (guint16)get_known(pcie, "card_node", 1, G_MAXUINT16),
                     .memory_node = (guint16)get_known(pcie, "memory_node", 1, G_MAXUINT16)};
  g_strlcpy(link.address, json_object_get_string(address), sizeof link.address);
  g_strcanon(link.address, "0123456789abcdef:.", '?');
  return link;
}
