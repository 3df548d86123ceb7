/* How a card is connected, for people and in JSON. */
#pragma once

#include "support/json.h"
#include "trace/record.h"

/* "PCIe 3 x4, where the card can do PCIe 4 x16; NUMA node 1". NULL where nothing is known. */
char *pcie_dup_text(const DeviceLink *link);
/* Adds the member "pcie", unless the card's address is unknown. */
void pcie_add_json(json_object *object, const DeviceLink *link);
/* Takes back what that added, and leaves out whatever is missing or wrong. */
DeviceLink pcie_from_json(json_object *object);
