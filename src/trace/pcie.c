#include "trace/pcie.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VENDOR_AMD 0x1002
#define VENDOR_INTEL 0x8086
#define MAX_LANES 32

/* Queries of clGetDeviceInfo. */
#define QUERY_BUS_INFO_KHR 0x410f
#define QUERY_BUS_NV 0x4008
#define QUERY_SLOT_NV 0x4009
#define QUERY_DOMAIN_NV 0x400a
#define QUERY_TOPOLOGY_AMD 0x4037
#define TOPOLOGY_IS_PCIE 1

/* As cl_khr_pci_bus_info has it. */
typedef struct {
  guint32 domain, bus, device, function;
} BusAddress;

typedef struct {
  guint32 type;
  guint8 unused[17];
  guint8 bus, device, function;
} TopologyAMD;

static const struct {
  long gigatransfers; /* a second, less any fraction */
  double lane_rate;   /* bytes a second, after the line's encoding */
} generations[] = {
    [1] = {.gigatransfers = 2, .lane_rate = 250e6},   [2] = {.gigatransfers = 5, .lane_rate = 500e6},
    [3] = {.gigatransfers = 8, .lane_rate = 985e6},   [4] = {.gigatransfers = 16, .lane_rate = 1969e6},
    [5] = {.gigatransfers = 32, .lane_rate = 3938e6}, [6] = {.gigatransfers = 64, .lane_rate = 7563e6},
};

double pcie_get_raw_rate(guint generation, guint lanes) {
  return generation < G_N_ELEMENTS(generations) ? generations[generation].lane_rate * lanes : 0;
}

/* The number with which one of a device's files begins, or -1. `port` leads from the card to a bridge above it. */
static long read_number(const DeviceLink *link, const char *port, const char *name) {
  /* The variable lets tests stand a made-up tree in for the system's. */
  const char *folder = getenv("RIFFLE_PCI_DEVICES");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s/%s%s", folder ? folder : "/sys/bus/pci/devices", link->address, port, name);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return -1;
  char text[32] = "";
  gboolean is_read = read(file, text, sizeof text - 1) > 0;
  close(file);
  char *end = text;
  long number = strtol(text, &end, 0);
  return is_read && end > text ? number : -1;
}

static guint8 read_generation(const DeviceLink *link, const char *port, const char *name) {
  long gigatransfers = read_number(link, port, name);
  for (gsize generation = 1; generation < G_N_ELEMENTS(generations); generation++) {
    if (generations[generation].gigatransfers == gigatransfers)
      return (guint8)generation;
  }
  return 0;
}

static guint8 read_lanes(const DeviceLink *link, const char *port, const char *name) {
  long lanes = read_number(link, port, name);
  return lanes > 0 && lanes <= MAX_LANES ? (guint8)lanes : 0;
}

/* AMD's and Intel's newer cards have a switch of their own, whose upper port is what sits in the slot. The link below
 * it, which the processor itself reports, is inside the card. */
static const char *find_slot_port(const DeviceLink *link) {
  long vendor = read_number(link, "", "vendor");
  gboolean has_switch = (vendor == VENDOR_AMD || vendor == VENDOR_INTEL) &&
                        read_number(link, "../", "vendor") == vendor &&
                        read_number(link, "../../", "vendor") == vendor && read_number(link, "../../../", "vendor") > 0;
  return has_switch ? "../../" : "";
}

static gboolean ask_address(BusAddress *address, const char *extensions, DeviceQueryFunc query, void *device) {
  if (strstr(extensions, "cl_khr_pci_bus_info"))
    return query(device, QUERY_BUS_INFO_KHR, sizeof *address, address);
  guint32 slot = 0;
  if (strstr(extensions, "cl_nv_device_attribute_query") && query(device, QUERY_SLOT_NV, sizeof slot, &slot)) {
    address->device = slot >> 3;
    address->function = slot & 7;
    /* Older drivers do not give the domain, which is then 0. */
    query(device, QUERY_DOMAIN_NV, sizeof address->domain, &address->domain);
    return query(device, QUERY_BUS_NV, sizeof address->bus, &address->bus);
  }
  TopologyAMD topology = {0};
  if (!strstr(extensions, "cl_amd_device_attribute_query") ||
      !query(device, QUERY_TOPOLOGY_AMD, sizeof topology, &topology))
    return FALSE;
  *address = (BusAddress){.bus = topology.bus, .device = topology.device, .function = topology.function};
  return topology.type == TOPOLOGY_IS_PCIE;
}

/* An address without its domain, or one from outside a virtual machine, may name some other device. */
static gboolean is_card(const DeviceLink *link) {
  const long display = 0x03, coprocessor = 0x0b, accelerator = 0x12;
  long class = read_number(link, "", "class") >> 16;
  return class == display || class == coprocessor || class == accelerator;
}

void pcie_find_card(DeviceLink *link, const char *extensions, DeviceQueryFunc query, void *device) {
  BusAddress at = {0};
  if (!ask_address(&at, extensions, query, device))
    return;
  snprintf(link->address, sizeof link->address, "%04x:%02x:%02x.%x", at.domain & 0xfffff, at.bus & 0xff,
           at.device & 0x1f, at.function & 7);
  if (!is_card(link))
    return;
  const char *port = find_slot_port(link);
  link->card_generation = read_generation(link, port, "max_link_speed");
  link->card_lanes = read_lanes(link, port, "max_link_width");
  link->card_node = (guint16)(read_number(link, "", "numa_node") + 1);
}

/* Plus 1, or 0. With no nodes to move to, move_pages() only reports. It touches nothing, so any address is safe. */
static guint16 find_node(const void *host) {
  int node = -1;
  return syscall(SYS_move_pages, 0, 1UL, &host, NULL, &node, 0) == 0 && node >= 0 ? (guint16)(node + 1) : 0;
}

gboolean pcie_take_reading(LinkReadings *readings, const void *host) {
  DeviceLink *link = &readings->link;
  const DeviceLink before = *link;
  if (link->card_generation && link->card_lanes) {
    const char *port = find_slot_port(link);
    guint8 generation = read_generation(link, port, "current_link_speed");
    guint8 lanes = read_lanes(link, port, "current_link_width");
    if (pcie_get_raw_rate(generation, lanes) > pcie_get_raw_rate(link->generation, link->lanes)) {
      link->generation = generation;
      link->lanes = lanes;
    }
  }
  guint16 node = host && link->card_node ? find_node(host) : 0;
  if (node && link->memory_node && node != link->memory_node)
    readings->nodes_differ = TRUE;
  if (node)
    link->memory_node = readings->nodes_differ ? 0 : node;
  return link->generation != before.generation || link->lanes != before.lanes ||
         link->memory_node != before.memory_node;
}
