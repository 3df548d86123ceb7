/* Every mode gives the plain scan's results, by the calls that it stands for. */
#include "engine/search-setup.h"

#include <string.h>

#define RECORDS 1000
#define CHUNKS 8 /* of 4K, the last ragged */
#define UPDATES 40
#define INVALIDATE CL_MAP_WRITE_INVALIDATE_REGION

typedef struct {
  const char *mode;
  const char *call, *label;
  guint64 flags;
  guint least, most;
} Sign;

#define NEVER 0, 0
#define SOME 1, G_MAXUINT
#define EACH_CHUNK CHUNKS, CHUNKS

static const Sign transfer_signs[] = {
    {"pageable", "clEnqueueWriteBuffer", "chunk", 0, EACH_CHUNK},
    {"staged", "clEnqueueWriteBuffer", "chunk", 0, EACH_CHUNK},
    {"pinned", "clEnqueueWriteBuffer", "chunk", 0, EACH_CHUNK},
    {"alloc-host-ptr", "clEnqueueWriteBuffer", "chunk", 0, EACH_CHUNK},
    {"alloc-host-ptr", "clCreateBuffer", NULL, CL_MEM_ALLOC_HOST_PTR, SOME},
    {"use-host-ptr", "clCreateBuffer", NULL, CL_MEM_USE_HOST_PTR, SOME},
    {"use-host-ptr", "clEnqueueWriteBuffer", "chunk", 0, NEVER},
    {"copy", "clEnqueueMapBuffer", "chunk", INVALIDATE, EACH_CHUNK},
    {"copy", "clEnqueueCopyBuffer", "chunk", 0, EACH_CHUNK},
    {"map", "clEnqueueMapBuffer", "chunk", INVALIDATE, EACH_CHUNK},
    {"map", "clEnqueueUnmapMemObject", "chunk", 0, EACH_CHUNK},
    {"map-host-ptr", "clCreateBuffer", NULL, CL_MEM_USE_HOST_PTR, SOME},
    {"map-host-ptr", "clEnqueueMapBuffer", "chunk", INVALIDATE, EACH_CHUNK},
    {"persistent", "clCreateBuffer", NULL, AMD_MEM_PERSISTENT, SOME},
    {"persistent", "clEnqueueMapBuffer", "chunk", INVALIDATE, EACH_CHUNK},
    {"svm", "clEnqueueSVMMap", "chunk", 0, EACH_CHUNK},
    {"zero-copy", "clEnqueueWriteBuffer", "chunk", 0, NEVER},
    {"zero-copy", "clEnqueueMapBuffer", "chunk", 0, NEVER},
    {"resident", "clEnqueueWriteBuffer", "chunk", 0, NEVER},
    {NULL},
};

static const Sign readback_signs[] = {
    {"read", "clEnqueueReadBuffer", "results", 0, SOME},
    {"read-pinned", "clEnqueueReadBuffer", "results", 0, SOME},
    {"copy", "clEnqueueCopyBuffer", "results", 0, SOME},
    {"copy", "clEnqueueMapBuffer", "results", CL_MAP_READ, SOME},
    {"map", "clEnqueueMapBuffer", "results", CL_MAP_READ, SOME},
    {"map", "clEnqueueReadBuffer", "results", 0, NEVER},
    {"map-pinned", "clEnqueueMapBuffer", "results", CL_MAP_READ, SOME},
    {"map-pinned", "clCreateBuffer", NULL, CL_MEM_ALLOC_HOST_PTR, SOME},
    {"use-host-ptr", "clEnqueueMapBuffer", "results", CL_MAP_READ, SOME},
    {"use-host-ptr", "clCreateBuffer", NULL, CL_MEM_USE_HOST_PTR, SOME},
    {NULL},
};

static const Sign update_signs[] = {
    {"write", "clEnqueueWriteBuffer", "update", 0, UPDATES, UPDATES},
    {"map", "clEnqueueMapBuffer", "update", 0, UPDATES, UPDATES},
    {"persistent", "clCreateBuffer", NULL, AMD_MEM_PERSISTENT, 1, 1},
    {"persistent", "clEnqueueWriteBuffer", "update", 0, NEVER},
    {"scatter", "clEnqueueWriteBuffer", "update", 0, 1, 1},
    {"scatter", "clEnqueueNDRangeKernel", "scatter", 0, 1, 1},
    {NULL},
};

static void assert_signs(Trace *trace, const Sign *signs, const char *mode) {
  gboolean known = g_str_equal(mode, "auto");
  for (const Sign *sign = signs; sign->mode; sign++) {
    if (!g_str_equal(sign->mode, mode))
      continue;
    guint count = search_setup_count_calls(trace, sign->call, sign->label, sign->flags);
    if (count < sign->least || count > sign->most)
      g_error("%s made %u calls of %s", mode, count, sign->call);
    known = TRUE;
  }
  g_assert_true(known);
}

/* Warms the matcher up, so that no self-test shows in the trace. */
static Trace *start_trace(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes) {
  search_setup_check(matcher, gallery, probes, "readback=read device-memory=1M");
  riffle_matcher_unplace(matcher);
  Trace *trace = trace_new(TRACE_DEFAULT_CAPACITY);
  matcher_set_trace(matcher, trace);
  return trace;
}

void check_transfer_modes(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 9, 2);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    g_autoptr(Trace) trace = start_trace(matcher, gallery, probes);
    search_setup_check(matcher, gallery, probes, "transfer=%s chunk=4K device-memory=1M", modes[i]);
    assert_signs(trace, transfer_signs, modes[i]);
    RifflePlacementStats placement = *riffle_matcher_get_placement_stats(matcher);
    g_assert_cmpuint(placement.chunks, ==, CHUNKS);
    g_assert_true(i == 0 || g_str_equal(placement.transfer, modes[i]));
    search_setup_check(matcher, gallery, probes, "transfer=%s chunk=4K device-memory=1M k=300", modes[i]);
    g_assert_true(riffle_matcher_get_placement_stats(matcher)->reused);
  }
}

/* On NVIDIA, waiting for the map behind a copy is not enough. */
static void assert_copies_awaited(Trace *trace) {
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  TracePosition position = {0};
  TraceRecord record;
  while (trace_read(trace, &position, &record, 1)) {
    if (record.kind == RECORD_CALL && record.activity == ACTIVITY_COPY)
      g_hash_table_add(copies, GSIZE_TO_POINTER(record.id));
    else if (record.kind == RECORD_CALL && record.activity == ACTIVITY_WAIT)
      g_hash_table_remove(copies, GSIZE_TO_POINTER(record.waits[0]));
  }
  g_assert_cmpuint(g_hash_table_size(copies), ==, 0);
}

void check_readback_modes(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 3);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 9, 4);
  g_auto(GStrv) modes = search_setup_dup_supported("readback");
  for (gsize i = 0; modes[i]; i++) {
    g_autoptr(Trace) trace = start_trace(matcher, gallery, probes);
    search_setup_check(matcher, gallery, probes, "readback=%s transfer=pageable chunk=4K device-memory=1M", modes[i]);
    assert_signs(trace, readback_signs, modes[i]);
    assert_copies_awaited(trace);
    /* More candidates than the first fetch brings, and than the buffer holds. */
    search_setup_check(matcher, gallery, probes, "readback=%s threshold=256 device-memory=1M", modes[i]);
    g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->repeated_scans, >, 0);
  }
}

/* Makes the same changes to the placed gallery and to `expected`. */
static void update_at_random(RiffleMatcher *matcher, ReferenceTable *expected, GRand *random, gboolean disjoint) {
  g_autoptr(Updates) updates = updates_new();
  gint32 bytes = (gint32)(expected->count * expected->shape.record_bytes);
  for (gint32 i = 0; i < UPDATES; i++) {
    gint32 offset = disjoint ? i * (bytes / UPDATES) + i : g_rand_int_range(random, 0, bytes);
    gint32 length = g_rand_int_range(random, 1, disjoint || i % 8 ? 300 : 9000);
    length = MIN(length, bytes - offset);
    for (gint32 j = 0; j < length; j++)
      expected->bytes[offset + j] = (guint8)g_rand_int(random);
    updates_add(updates, offset, expected->bytes + offset, length, NULL);
  }
  g_autoptr(GError) error = NULL;
  matcher_update(matcher, updates, &error);
  g_assert_no_error(error);
}

static void check_updates(RiffleMatcher *matcher, const char *update, const char *transfer, const char *sizes) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 5);
  g_autoptr(ReferenceTable) expected = table_new_random(BITS(256), RECORDS, 5);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 6);
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  g_autofree char *words = g_strdup_printf("update=%s transfer=%s threshold=256 %s", update, transfer, sizes);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  search_setup_check(matcher, gallery, probes, "%s", words);
  for (int round = 0; round < 2; round++) {
    update_at_random(matcher, expected, random, FALSE);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) hits = search_setup_search(matcher, probes, NULL, &error);
    g_assert_no_error(error);
    assert_hits(hits, expected, probes, options);
  }
  g_autoptr(ReferenceTable) original = table_new_random(BITS(256), RECORDS, 5);
  g_assert_cmpint(memcmp(gallery->bytes, original->bytes, RECORDS * original->shape.record_bytes), ==, 0);
}

void check_update_modes(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 5);
  g_autoptr(ReferenceTable) scratch = table_new_random(BITS(256), RECORDS, 5);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 6);
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  g_auto(GStrv) modes = search_setup_dup_supported("update");
  g_auto(GStrv) transfers = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    g_autoptr(Trace) trace = start_trace(matcher, gallery, probes);
    search_setup_check(matcher, gallery, probes, "update=%s transfer=resident device-memory=4M", modes[i]);
    update_at_random(matcher, scratch, random, TRUE);
    assert_signs(trace, update_signs, modes[i]);
    for (gsize j = 0; transfers[j]; j++)
      check_updates(matcher, modes[i], transfers[j], "chunk=9000 device-memory=512K");
    check_updates(matcher, modes[i], "resident", "chunk=2K device-memory=32K");
    g_assert_nonnull(riffle_matcher_get_placement_stats(matcher)->rest_transfer);
  }
}
