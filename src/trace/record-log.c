#include "trace/record-log.h"

#include <string.h>

/* Growing by pages keeps an append from ever copying the log. */
#define PAGE_RECORDS 1024
/* Readers that keep up with a trace stay within these newest pages, so a short trace is never packed. */
#define PLAIN_PAGES 32
#define RECORD_WORDS (sizeof(TraceRecord) / sizeof(guint32))
#define RECORD_KINDS 16

/* A record differs little from the last one of its kind. Packed, it is its kind, a mask of the words that differ, and
 * those words. */
typedef struct {
  guint32 words[RECORD_WORDS];
} RecordWords;

G_STATIC_ASSERT(sizeof(RecordWords) == sizeof(TraceRecord) && RECORD_WORDS <= 64);
#define LONGEST_PACKED_RECORD (1 + sizeof(guint64) + sizeof(TraceRecord))

/* One of the two is set. */
typedef struct {
  TraceRecord *records;
  guint8 *packed;
} Page;

struct RecordLog {
  guint64 capacity, length;
  GArray *pages;
  guint64 first_page;       /* the number of the first of `pages` */
  guint64 first_plain_page; /* those before it are packed, or gone */
};

static void page_clear(gpointer data) {
  Page *page = data;
  g_free(page->records);
  g_free(page->packed);
}

static void pack_page(Page *page) {
  RecordWords last[RECORD_KINDS] = {0};
  g_autofree guint8 *packed = g_malloc(PAGE_RECORDS * LONGEST_PACKED_RECORD);
  guint8 *next = packed;
  for (const TraceRecord *record = page->records; record < page->records + PAGE_RECORDS; record++) {
    RecordWords present, *before = &last[record->kind];
    memcpy(&present, record, sizeof present);
    *next++ = record->kind;
    guint8 *mask_place = next;
    guint64 mask = 0;
    next += sizeof mask;
    for (gsize i = 0; i < RECORD_WORDS; i++) {
      guint64 differs = present.words[i] != before->words[i];
      memcpy(next, &present.words[i], sizeof(guint32));
      next += differs * sizeof(guint32);
      mask |= differs << i;
    }
    memcpy(mask_place, &mask, sizeof mask);
    *before = present;
  }
  g_free(page->records);
  *page = (Page){.packed = g_memdup2(packed, next - packed)};
}

static void unpack(const guint8 *next, gsize first, gsize count, TraceRecord *into) {
  RecordWords last[RECORD_KINDS] = {0};
  for (gsize i = 0; i < first + count; i++) {
    RecordWords *record = &last[*next++];
    guint64 mask = 0;
    memcpy(&mask, next, sizeof mask);
    for (next += sizeof mask; mask; mask &= mask - 1, next += sizeof(guint32))
      memcpy(&record->words[__builtin_ctzll(mask)], next, sizeof(guint32));
    if (i >= first)
      memcpy(into++, record, sizeof *record);
  }
}

RecordLog *record_log_new(guint64 capacity) {
  RecordLog *log = g_new(RecordLog, 1);
  *log = (RecordLog){.capacity = capacity, .pages = g_array_new(FALSE, FALSE, sizeof(Page))};
  g_array_set_clear_func(log->pages, page_clear);
  return log;
}

void record_log_free(RecordLog *log) {
  g_array_unref(log->pages);
  g_free(log);
}

static Page *get_page(const RecordLog *log, guint64 number) {
  return &g_array_index(log->pages, Page, number - log->first_page);
}

/* The new page takes the memory of the oldest, if none of that one's records need be kept. */
static void add_page(RecordLog *log) {
  Page page = {0};
  guint64 later_records = log->pages->len > 0 ? (guint64)(log->pages->len - 1) * PAGE_RECORDS : 0;
  if (log->pages->len > 0 && later_records >= log->capacity) {
    page.records = g_steal_pointer(&get_page(log, log->first_page)->records);
    g_array_remove_index(log->pages, 0);
    log->first_page++;
    log->first_plain_page = MAX(log->first_plain_page, log->first_page);
  }
  if (!page.records)
    page.records = g_new(TraceRecord, PAGE_RECORDS);
  g_array_append_val(log->pages, page);
}

void record_log_append(RecordLog *log, const TraceRecord *record) {
  if (log->length % PAGE_RECORDS == 0)
    add_page(log);
  get_page(log, log->length / PAGE_RECORDS)->records[log->length % PAGE_RECORDS] = *record;
  log->length++;
}

void record_log_read(const RecordLog *log, guint64 first, gsize count, TraceRecord *into) {
  for (guint64 next = first; next < first + count;) {
    const Page *page = get_page(log, next / PAGE_RECORDS);
    gsize place = next % PAGE_RECORDS, taken = MIN(first + count - next, PAGE_RECORDS - place);
    if (page->packed)
      unpack(page->packed, place, taken, into);
    else
      memcpy(into, page->records + place, taken * sizeof *into);
    into += taken;
    next += taken;
  }
}

void record_log_settle(RecordLog *log, guint64 first, gsize count, const TraceRecord *records) {
  for (guint64 next = MAX(first, log->first_page * PAGE_RECORDS); next < first + count; next++)
    get_page(log, next / PAGE_RECORDS)->records[next % PAGE_RECORDS] = records[next - first];
  while (log->first_plain_page + PLAIN_PAGES < (first + count) / PAGE_RECORDS)
    pack_page(get_page(log, log->first_plain_page++));
}
