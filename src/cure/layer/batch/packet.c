#include "cure/layer/batch/packet.h"

#include <stdlib.h>
#include <string.h>

gboolean packet_reserve(Packet *packet) {
  if (packet->writes)
    return TRUE;
  *packet = (Packet){.writes = malloc(PACKET_MAX_WRITES * sizeof(PacketSpan)),
                     .runs = malloc(PACKET_MAX_WRITES * sizeof(PacketSpan)),
                     .written = malloc(settings.batch),
                     .merged = malloc(settings.batch)};
  if (packet->writes && packet->runs && packet->written && packet->merged)
    return TRUE;
  packet_free(packet);
  return FALSE;
}

void packet_free(Packet *packet) {
  free(packet->writes);
  free(packet->runs);
  free(packet->written);
  free(packet->merged);
  *packet = (Packet){0};
}

gboolean packet_has_room(const Packet *packet, size_t bytes) {
  return packet->write_count < PACKET_MAX_WRITES && packet->written_bytes + bytes <= settings.batch;
}

void packet_add(Packet *packet, const Transfer *write, gboolean is_read_only) {
  packet->writes[packet->write_count] = (PacketSpan){.buffer = write->memory,
                                                     .offset = write->offset,
                                                     .bytes = write->bytes,
                                                     .place = packet->written_bytes,
                                                     .order = packet->write_count,
                                                     .is_read_only = is_read_only};
  memcpy(packet->written + packet->written_bytes, write->host, write->bytes);
  packet->write_count++;
  packet->written_bytes += write->bytes;
}

static int compare_numbers(guintptr one, guintptr other) {
  return (one > other) - (one < other);
}

static int compare_positions(const void *left, const void *right) {
  const PacketSpan *one = left, *other = right;
  if (one->buffer != other->buffer)
    return compare_numbers((guintptr)one->buffer, (guintptr)other->buffer);
  return compare_numbers(one->offset, other->offset);
}

static int compare_orders(const void *one, const void *other) {
  return compare_numbers(((const PacketSpan *)one)->order, ((const PacketSpan *)other)->order);
}

/* Makes a run of the first write and those that join it, and returns how many they are. */
static guint merge_run(Packet *packet, PacketSpan *writes, guint count) {
  PacketSpan run = writes[0];
  guint joined = 1;
  for (; joined < count && writes[joined].buffer == run.buffer && writes[joined].offset <= run.offset + run.bytes;
       joined++)
    run.bytes = MAX(run.bytes, writes[joined].offset + writes[joined].bytes - run.offset);
  run.place = packet->merged_bytes;
  qsort(writes, joined, sizeof *writes, compare_orders);
  for (guint i = 0; i < joined; i++)
    memcpy(packet->merged + run.place + (writes[i].offset - run.offset), packet->written + writes[i].place,
           writes[i].bytes);
  packet->runs[packet->run_count++] = run;
  packet->merged_bytes += run.bytes;
  return joined;
}

void packet_merge(Packet *packet) {
  qsort(packet->writes, packet->write_count, sizeof(PacketSpan), compare_positions);
  for (guint done = 0; done < packet->write_count;)
    done += merge_run(packet, packet->writes + done, packet->write_count - done);
}

void packet_empty(Packet *packet) {
  packet->write_count = packet->run_count = 0;
  packet->written_bytes = packet->merged_bytes = 0;
}
