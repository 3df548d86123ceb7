#include "capture/layer/intern.h"

#include "capture/layer/hash.h"
#include "capture/layer/log.h"

#include <stdlib.h>
#include <string.h>

#define MIN_BUCKETS 1024

typedef struct Interned {
  struct Interned *next;
  guint64 hash;
  WireKind kind;
  guint32 number, bytes;
  guint8 payload[];
} Interned;

static struct {
  Interned **buckets;
  gsize bucket_count, count;
  guint32 counts[WIRE_KIND_COUNT];
} table;
/* A forked child counts on, so that a number from its parent names nothing. */
static guint32 last_number;

static void link_entry(Interned *entry) {
  Interned **bucket = &table.buckets[entry->hash & (table.bucket_count - 1)];
  entry->next = *bucket;
  *bucket = entry;
}

static void grow_table(void) {
  Interned **old = table.buckets;
  gsize old_count = table.bucket_count;
  gsize count = MAX(2 * old_count, MIN_BUCKETS);
  Interned **buckets = calloc(count, sizeof(Interned *));
  if (!buckets)
    return;
  table.buckets = buckets;
  table.bucket_count = count;
  for (gsize i = 0; i < old_count; i++) {
    for (Interned *entry = old[i], *next; entry; entry = next) {
      next = entry->next;
      link_entry(entry);
    }
  }
  free(old);
}

guint32 intern(WireKind kind, const void *payload, gsize bytes) {
  if (table.count == table.bucket_count)
    grow_table();
  if (!table.buckets || bytes > WIRE_LONGEST_PAYLOAD)
    return 0;
  guint64 hash = hash_more(0, payload, bytes);
  for (const Interned *entry = table.buckets[hash & (table.bucket_count - 1)]; entry; entry = entry->next) {
    if (entry->hash == hash && entry->kind == kind && entry->bytes == bytes && !memcmp(entry->payload, payload, bytes))
      return entry->number;
  }
  Interned *entry = table.counts[kind] < SIDE_TABLE_CAPACITY ? malloc(sizeof *entry + bytes) : NULL;
  guint32 number = entry ? ++last_number : 0;
  if (!entry || !log_define(kind, number, payload, bytes)) {
    free(entry);
    return 0;
  }
  *entry = (Interned){.hash = hash, .kind = kind, .number = number, .bytes = bytes};
  memcpy(entry->payload, payload, bytes);
  link_entry(entry);
  table.count++;
  table.counts[kind]++;
  return number;
}

guint32 intern_text(const char *text) {
  return text ? intern(WIRE_TEXT, text, strnlen(text, WIRE_LONGEST_TEXT - 1)) : 0;
}

guint32 intern_build_log(const char *log) {
  return intern(WIRE_BUILD_LOG, log, strnlen(log, WIRE_LONGEST_PAYLOAD));
}

void intern_forget(void) {
  memset(&table, 0, sizeof table);
}
