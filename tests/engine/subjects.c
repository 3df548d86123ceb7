/* Groups, subsets, the ratio and mutual tests, clusters and rotations, each held to the plain answer. */
#include "engine/subject-setup.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

#define CENTRES 6
#define WIDTH 48

/* A Subject with all that it points to. */
typedef struct {
  Subject subject;
  GPtrArray *tables, *arrays;
  GRand *random;
} Draw;

static Draw draw_make(guint32 seed) {
  return (Draw){.subject = {.metric = "hamming", .threshold = -1},
                .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
                .arrays = g_ptr_array_new_with_free_func(g_free),
                .random = g_rand_new_with_seed(seed)};
}

static void draw_clear(Draw *draw) {
  g_ptr_array_unref(draw->tables);
  g_ptr_array_unref(draw->arrays);
  g_rand_free(draw->random);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draw, draw_clear)

static guint below(Draw *draw, guint64 end) {
  return (guint)g_rand_int_range(draw->random, 0, (gint32)end);
}

static ReferenceTable *draw_table(Draw *draw, Shape shape, guint64 count) {
  g_ptr_array_add(draw->tables, table_new_random(shape, count, g_rand_int(draw->random)));
  return draw->tables->pdata[draw->tables->len - 1];
}

static gpointer draw_array(Draw *draw, gsize bytes) {
  g_ptr_array_add(draw->arrays, g_malloc0(bytes + 1));
  return draw->arrays->pdata[draw->arrays->len - 1];
}

/* Most rows lie a few bits from one of a few centres, so that ties and near matches are common. */
static ReferenceTable *draw_codes(Draw *draw, const ReferenceTable *centres, guint64 count) {
  ReferenceTable *table = draw_table(draw, centres->shape, count);
  for (guint64 row = 0; row < count; row++) {
    if (below(draw, 4) == 0)
      continue;
    memcpy(table_row(table, row), table_row(centres, below(draw, centres->count)), table->shape.record_bytes);
    for (guint flips = below(draw, 6); flips > 0; flips--) {
      guint bit = below(draw, table->shape.dimension);
      table_row(table, row)[bit / 8] ^= 0x80 >> bit % 8;
    }
  }
  return table;
}

static ReferenceTable *draw_masks(Draw *draw, Shape shape, guint64 count) {
  ReferenceTable *masks = draw_table(draw, shape, count);
  for (guint64 row = 0; row < count; row++) {
    if (below(draw, 8) == 0)
      memset(table_row(masks, row), 0, shape.record_bytes);
  }
  return masks;
}

/* No groups, groups of one, one group, runs, scattered groups, or one large group among small ones. */
static gint64 *draw_labels(Draw *draw, guint64 count) {
  guint kind = below(draw, 7), size = 1 + below(draw, 40);
  gint64 *labels = draw_array(draw, count * sizeof(gint64));
  for (guint64 row = 0; row < count; row++) {
    const gint64 by_kind[] = {0,
                              -(gint64)row,
                              7,
                              (gint64)(row / size) << 32,
                              below(draw, size),
                              below(draw, 50) ? -1 : (gint64)row,
                              (gint64)(row / size % 3)};
    labels[row] = by_kind[kind];
  }
  return kind == 0 ? NULL : labels;
}

/* None, one, all, half, or a few stretches. */
static guint8 *draw_allowed(Draw *draw, guint64 count) {
  guint kind = below(draw, 7), one = below(draw, count + 1);
  guint8 *allowed = draw_array(draw, count);
  for (guint64 row = 0; row < count; row++) {
    const guint8 by_kind[] = {FALSE, row == one, TRUE, row / 90 % 2, below(draw, 10) == 0};
    allowed[row] = kind < G_N_ELEMENTS(by_kind) ? by_kind[kind] : below(draw, 2);
  }
  return allowed;
}

static void draw_question(Draw *draw, double near) {
  Subject *subject = &draw->subject;
  gboolean has_groups = subject->records.labels || subject->probes.labels;
  gboolean is_distance = !g_str_equal(subject->metric, "tanimoto");
  guint kind = below(draw, 6);
  subject->k = (const guint64[]){0, 0, 1, 3, 40, 5000}[below(draw, 6)];
  subject->threshold = below(draw, 2) ? near : -1;
  if (kind == 0 && !subject->probes.codes) {
    subject->records.labels = NULL;
    subject->k = 0;
    subject->threshold = near;
    subject->clusters = TRUE;
  } else if (kind == 1 && has_groups) {
    subject->group_score = "coverage";
    subject->threshold = near;
  } else if (kind <= 3) {
    subject->group_score = has_groups && below(draw, 3) ? "votes" : NULL;
    subject->ratio = is_distance ? (const double[]){0, 0, 0.75, 1}[below(draw, 4)] : 0;
    subject->mutual = below(draw, 2) == 0;
  }
}

typedef struct {
  const char *name, *metric, *words;
  ElementType type;
  guint32 dimension;
  double near; /* a threshold that rows of one centre often pass */
  guint seeds;
} Kind;

static void draw_subject(Draw *draw, const Kind *kind) {
  Subject *subject = &draw->subject;
  Shape shape = shape_of(kind->type, kind->dimension);
  gboolean is_self = below(draw, 3) == 0, is_masked = g_str_has_prefix(kind->metric, "masked");
  const ReferenceTable *centres = draw_table(draw, shape, CENTRES);
  guint64 records = below(draw, 10) ? below(draw, is_self ? 130 : 500) : below(draw, 3), probes = below(draw, 80);
  subject->metric = kind->metric;
  subject->records = (Side){draw_codes(draw, centres, records), is_masked ? draw_masks(draw, shape, records) : NULL,
                            draw_labels(draw, records)};
  if (!is_self)
    subject->probes = (Side){draw_codes(draw, centres, probes), is_masked ? draw_masks(draw, shape, probes) : NULL,
                             draw_labels(draw, probes)};
  if (below(draw, 3) == 0)
    subject->records.labels = subject->probes.labels = NULL;
  subject->allowed = below(draw, 2) ? draw_allowed(draw, records) : NULL;
  if (kind->type == ELEMENT_BITS && below(draw, is_masked ? 2 : 5) == 0) {
    subject->shifts = 1 + below(draw, 2);
    subject->row_bits = kind->dimension / (const guint[]){1, 2, 4}[below(draw, 3)];
    subject->shift_bits = 1 + below(draw, MIN(subject->row_bits - 1, 11));
  }
  draw_question(draw, kind->near);
}

static const Kind kinds[] = {
    {"hamming", "hamming", "kernel=auto", ELEMENT_BITS, WIDTH, 5, 260},
    {"hamming-portable", "hamming", "kernel=portable", ELEMENT_BITS, WIDTH, 5, 140},
    {"tanimoto", "tanimoto", "kernel=auto", ELEMENT_BITS, WIDTH, 0.8, 40},
    {"masked", "masked-hamming", "kernel=auto", ELEMENT_BITS, 44, 0.125, 100},
    {"masked-portable", "masked-hamming", "kernel=portable", ELEMENT_BITS, 128, 0.04, 30},
    {"l2-portable", "l2", "kernel=portable", ELEMENT_UINT8, 32, 20000, 60},
};

static const Kind tuned_kinds[] = {
    {"short-bits", "hamming", .type = ELEMENT_BITS, .dimension = 256},
    {"long-bits", "tanimoto", .type = ELEMENT_BITS, .dimension = 1000},
    {"bytes", "l2", .type = ELEMENT_UINT8, .dimension = 96},
    {"floats", "cosine", .type = ELEMENT_FLOAT32, .dimension = 40},
};

/* Small chunks make groups span them. A small host takes several rounds, and spills. */
static void test_random(gconstpointer data) {
  static const char *const budgets[] = {"", "chunk=600 device-memory=1M",
                                        "chunk=1K device-memory=200K host-memory=200K"};
  const Kind *kind = data;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  guint seeds = g_test_thorough() ? 20 * kind->seeds : kind->seeds / (harness_is_sanitized() ? 3 : 1);
  for (guint32 seed = 1; seed <= seeds; seed++) {
    g_auto(Draw) draw = draw_make(seed);
    g_test_message("seed %u", seed);
    draw_subject(&draw, kind);
    matchers.ranks = below(&draw, 3) ? 1 : 2 + below(&draw, 2);
    g_autofree char *words =
        g_strdup_printf("%s transfer=%s %s", kind->words, modes[below(&draw, g_strv_length(modes))],
                        budgets[below(&draw, G_N_ELEMENTS(budgets))]);
    subject_check(&matchers, &draw.subject, words);
  }
}

/* The one record that is a group of its own sets a bound that half the other pairs pass. */
static void test_group_of_a_million(void) {
  const guint64 records = harness_is_sanitized() ? 100000 : 1000001;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(1);
  gint64 *labels = draw_array(&draw, records * sizeof(gint64));
  labels[records / 3] = 1;
  draw.subject.records = (Side){.codes = draw_table(&draw, BITS(WIDTH), records), .labels = labels};
  draw.subject.probes = (Side){.codes = draw_table(&draw, BITS(WIDTH), 2), .labels = labels};
  RifflePassStats pass = subject_check(&matchers, &draw.subject, "chunk=256K device-memory=16M");
  g_assert_cmpuint(pass.candidates, <, records / 4);
}

/* The host has room for only some of a group's probes, so its list is filled over several passes. */
static void test_probe_group_beyond_memory(void) {
  const guint64 records = 200, probes = 9000;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(4);
  gint64 *labels = draw_array(&draw, probes * sizeof(gint64));
  for (guint64 row = 0; row < probes; row += 1000)
    labels[row] = 1;
  draw.subject.records = (Side){.codes = draw_table(&draw, BITS(WIDTH), records)};
  draw.subject.probes = (Side){.codes = draw_table(&draw, BITS(WIDTH), probes), .labels = labels};
  RifflePassStats pass = subject_check(&matchers, &draw.subject, "device-memory=200K host-memory=200K");
  g_assert_cmpuint(pass.scanned_bytes, >, 2 * records * WIDTH / 8);
}

/* The records that are left out equal the probes, so any limit that a sample took from them would lose every match. */
static void test_samples_keep_to_the_subset(gconstpointer data) {
  const Kind *kind = data;
  const guint64 records = 6000, probes = 130;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(2);
  ReferenceTable *gallery = draw_table(&draw, shape_of(kind->type, kind->dimension), records);
  ReferenceTable *sought = draw_table(&draw, gallery->shape, probes);
  guint8 *allowed = draw_array(&draw, records);
  for (guint64 row = 0; row < records; row++) {
    allowed[row] = row % 4 == 0;
    if (!allowed[row])
      memcpy(table_row(gallery, row), table_row(sought, row % 3), gallery->shape.record_bytes);
  }
  draw.subject = (Subject){{gallery}, {sought}, allowed, kind->metric, .k = 3, .threshold = -1};
  RifflePassStats pass = subject_check(&matchers, &draw.subject, kind->words);
  g_assert_cmpuint(pass.seed_records, >, 0);
  /* The device has dropped the others, so they never reached the host. */
  g_assert_cmpuint(pass.candidates, <=, 3 * probes * pass.scans);
}

typedef struct {
  const char *name;
  guint64 probes; /* 0: under --self */
  guint group_records, shifts;
  gboolean scatters, leaves_out;
  const char *group_score;
  guint ranks; /* 0: one */
} Seeding;

static const Seeding seedings[] = {
    {"groups", 60, .group_records = 400},
    {"scattered-groups", 60, .group_records = 400, .scatters = TRUE},
    {"subset", 60, .leaves_out = TRUE},
    {"subset-of-groups", 60, .group_records = 400, .leaves_out = TRUE},
    {"ranks", 60, .group_records = 400, .leaves_out = TRUE, .ranks = 3},
    {"rotations", 12, .shifts = 2},
    {"own-groups", 0, .group_records = 150},
    {"own-groups-by-votes", 0, .group_records = 150, .group_score = "votes"},
};

/* Each record has no more ones than the one before, and the last ones differ most. So the best seeds are of one group,
 * or one record in several rotations, or are left out. A bound from those would lose matches. */
static void test_seeds(gconstpointer data) {
  const Seeding *seeding = data;
  const guint64 records = seeding->probes ? 12800 : 1200;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(6);
  ReferenceTable *gallery = draw_table(&draw, BITS(WIDTH), records);
  ReferenceTable *probes = draw_table(&draw, BITS(WIDTH), seeding->probes);
  gint64 *labels = draw_array(&draw, records * sizeof(gint64));
  guint8 *allowed = draw_array(&draw, records);
  memset(gallery->bytes, 0, records * WIDTH / 8);
  memset(probes->bytes, 0, probes->count * WIDTH / 8);
  for (guint64 row = 0; row < records; row++) {
    allowed[row] = !seeding->leaves_out || row % 5 != 0;
    labels[row] = seeding->scatters && row % 2 ? -1 : (gint64)(row / MAX(seeding->group_records, 1));
    for (guint bit = 0; allowed[row] && bit < WIDTH * cbrt(1 - (double)row / (double)records); bit++)
      table_row(gallery, row)[bit / 8] |= 0x80 >> bit % 8;
  }
  draw.subject = (Subject){{gallery, NULL, seeding->group_records ? labels : NULL},
                           {seeding->probes ? probes : NULL},
                           seeding->leaves_out ? allowed : NULL,
                           "hamming",
                           seeding->group_score,
                           .k = 5,
                           .threshold = -1,
                           .shifts = seeding->shifts,
                           .shift_bits = 1,
                           .row_bits = WIDTH};
  matchers.ranks = MAX(seeding->ranks, 1);
  RifflePassStats pass = subject_check(&matchers, &draw.subject, "");
  g_assert_cmpuint(pass.seed_records, >, 0);
}

/* The hits that a gallery of only the even records would give. */
static GArray *dup_even_hits(const GArray *findings) {
  GArray *hits = g_array_new(FALSE, FALSE, sizeof(Hit));
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = &g_array_index(findings, Finding, i);
    g_assert_cmpint(finding->record % 2, ==, 0);
    g_array_append_vals(hits, &(Hit){finding->list, finding->record / 2, finding->score}, 1);
  }
  return hits;
}

/* Between them the shapes reach each program of each tuned kernel, with few probes and with many. The records that are
 * left out equal the probes, so a kernel that overlooked the subset would give them first. */
static void test_subset_in_tuned_kernels(gconstpointer data) {
  const Kind *kind = data;
  const guint64 records = g_test_thorough() ? 40000 : 2000, probe_counts[] = {3, 270};
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(5);
  g_auto(GStrv) kernels = search_setup_dup_supported("kernel");
  g_autofree char *asked = g_strconcat("k=4 metric=", kind->metric, NULL);
  g_autoptr(RiffleOptions) options = search_setup_options(asked);
  Shape shape = shape_of(kind->type, kind->dimension);
  ReferenceTable *gallery = draw_table(&draw, shape, records), *even = draw_table(&draw, shape, records / 2);
  guint8 *allowed = draw_array(&draw, records);
  for (gsize size = 0; size < G_N_ELEMENTS(probe_counts); size++) {
    const ReferenceTable *probes = draw_table(&draw, shape, probe_counts[size]);
    for (guint64 row = 0; row < records; row++) {
      allowed[row] = row % 2 == 0;
      memcpy(table_row(gallery, row),
             allowed[row] ? table_row(even, row / 2) : table_row(probes, row / 2 % probes->count), shape.record_bytes);
    }
    Subject subject = {{gallery}, {probes}, allowed, kind->metric, .k = 4, .threshold = -1};
    for (gsize i = 2; kernels[i]; i++) {
      g_autofree char *words = g_strconcat("kernel=", kernels[i], NULL);
      g_autoptr(GArray) findings = subject_search(&matchers, &subject, words);
      g_autoptr(GArray) hits = dup_even_hits(findings);
      assert_hits(hits, even, probes, options);
    }
  }
}

/* Codes of whole blocks and of odd bytes, with enough rotated probes for several tiles, in every kernel that is here.
 */
static void test_long_masked_records(void) {
  g_auto(Matchers) matchers = matchers_make();
  g_auto(GStrv) kernels = search_setup_dup_supported("kernel");
  for (guint32 bits = 1024; bits <= 1064; bits += 40) {
    g_auto(Draw) draw = draw_make(bits);
    const ReferenceTable *centres = draw_table(&draw, BITS(bits), CENTRES);
    guint8 *allowed = draw_array(&draw, 150);
    for (guint row = 0; row < 150; row++)
      allowed[row] = below(&draw, 2);
    Subject subject = {{draw_codes(&draw, centres, 150), draw_masks(&draw, BITS(bits), 150)},
                       {draw_codes(&draw, centres, 5), draw_masks(&draw, BITS(bits), 5)},
                       bits == 1024 ? NULL : allowed,
                       .metric = "masked-hamming",
                       .k = bits == 1024 ? 3 : 0,
                       .threshold = bits == 1024 ? -1 : 0.45,
                       .shifts = 15,
                       .shift_bits = 4,
                       .row_bits = bits / 4};
    g_autoptr(GArray) expected = subject_dup_findings(&subject);
    for (gsize i = 1; kernels[i]; i++) {
      g_autofree char *words = g_strconcat("kernel=", kernels[i], NULL);
      g_autoptr(GArray) findings = subject_search(&matchers, &subject, words);
      assert_findings(findings, expected);
    }
  }
}

static guint64 count_matches(RiffleMatcher *matcher, const ReferenceTable *probes, const RiffleOptions *query) {
  g_assert_true(riffle_matcher_query(matcher, probes->gallery, query, NULL, NULL, NULL, NULL));
  return riffle_matcher_get_pass_stats(matcher)->matches;
}

static void test_subset_changes_between_searches(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(WIDTH), 1000, 1);
  g_autoptr(RiffleOptions) placing = search_setup_options("transfer=staged chunk=600");
  g_autoptr(RiffleOptions) query = search_setup_options("threshold=0");
  g_autoptr(RiffleSubset) subset = riffle_subset_new(gallery->count, FALSE, NULL);
  riffle_options_set_subset(query, subset);
  g_assert_true(riffle_matcher_place(matcher, gallery->gallery, placing, NULL, NULL));
  g_assert_cmpuint(count_matches(matcher, gallery, query), ==, 0);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->uploaded_bytes, ==, 0);
  g_assert_true(riffle_subset_set(subset, 3, (const gint64[]){150, 199, 999}, TRUE, NULL));
  g_assert_cmpuint(count_matches(matcher, gallery, query), ==, 3);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->uploaded_bytes, ==, 1200);
  g_assert_true(riffle_subset_set(subset, 1, (const gint64[]){999}, FALSE, NULL));
  g_assert_cmpuint(count_matches(matcher, gallery, query), ==, 2);
  g_assert_cmpuint(count_matches(matcher, gallery, NULL), ==, 10 * gallery->count);

  g_autoptr(GError) error = NULL;
  g_assert_false(riffle_subset_set(subset, 2, (const gint64[]){0, 1000}, TRUE, &error));
  assert_contains(error->message, "no record 1000");
  g_assert_cmpuint(count_matches(matcher, gallery, query), ==, 2);
}

/* Clusters that are large and scattered, large and together, or joined only by a chain, among lone records. */
static void test_large_clusters(void) {
  const guint64 records = 40000;
  g_auto(Matchers) matchers = matchers_make();
  g_auto(Draw) draw = draw_make(3);
  ReferenceTable *gallery = draw_table(&draw, BITS(WIDTH), records);
  guint8 *allowed = draw_array(&draw, records);
  g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(Finding));
  guint64 sizes[2] = {0};
  for (guint64 row = 0; row < records; row++) {
    /* Row 3's kind lie 4 bits from row 0's, and only the last row lies between them. */
    gboolean is_last = row == records - 1, is_late = row >= 30000 && !is_last;
    allowed[row] = row % 1000 != 999 || is_last;
    if (row % 2 && row % 4 != 3 && !is_late)
      continue;
    memset(table_row(gallery, row), is_late ? 0xff : 0, WIDTH / 8);
    table_row(gallery, row)[0] ^= is_late ? 1 << row % 8 : is_last ? 0x03 : (int)(row % 2 * 0x0f);
    Finding finding = {.list = row, .record = is_late ? 30000 : 0};
    g_array_append_vals(expected, &finding, allowed[row]);
    sizes[is_late] += allowed[row];
  }
  for (guint i = 0; i < expected->len; i++)
    g_array_index(expected, Finding, i).score = (double)sizes[g_array_index(expected, Finding, i).record > 0];
  draw.subject = (Subject){{gallery}, .allowed = allowed, .metric = "hamming", .threshold = 2, .clusters = TRUE};
  for (matchers.ranks = 1; matchers.ranks <= 3; matchers.ranks += 2) {
    g_autoptr(GArray) findings = subject_search(&matchers, &draw.subject, "");
    assert_findings(findings, expected);
    /* There are some 200 million pairs. */
    g_assert_cmpuint(riffle_matcher_get_pass_stats(matchers.matchers[0])->candidates, <, 50 * records);
  }
}

static void assert_refused(RiffleMatcher *matcher, const ReferenceTable *table, const RiffleOptions *query,
                           const char *message) {
  g_autoptr(GError) error = NULL;
  g_assert_false(riffle_matcher_query(matcher, table->gallery, query, NULL, NULL, NULL, &error));
  g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE);
  assert_contains(error->message, message);
}

static void test_refusals(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(WIDTH), 10, 1);
  g_autoptr(RiffleOptions) query = search_setup_options("ratio=0.8");
  g_autoptr(RiffleSubset) subset = riffle_subset_new(11, TRUE, NULL);
  g_autoptr(RiffleGroups) groups = riffle_groups_new(2, (const gint64[]){5, 5}, NULL);
  g_assert_true(riffle_matcher_set_share(matcher, 0, 2, 0, 1, NULL));
  g_assert_true(riffle_matcher_place(matcher, gallery->gallery, NULL, NULL, NULL));
  assert_refused(matcher, gallery, query, "riffle_matcher_set_exchange");
  riffle_options_set_groups(query, NULL, groups);
  assert_refused(matcher, gallery, query, "the groups have 2 labels");
  riffle_options_set_subset(query, subset);
  assert_refused(matcher, gallery, query, "the subset is of 11 records");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
    g_autofree char *random = g_strconcat("/subjects/random/", kind->name, NULL);
    g_autofree char *samples = g_strconcat("/subjects/samples-keep-to-the-subset/", kind->name, NULL);
    g_test_add_data_func(random, kind, test_random);
    if (g_str_has_suffix(kind->name, "portable") && !g_str_has_prefix(kind->name, "masked"))
      g_test_add_data_func(samples, kind, test_samples_keep_to_the_subset);
  }
  for (const Kind *kind = tuned_kinds; kind < tuned_kinds + G_N_ELEMENTS(tuned_kinds); kind++) {
    g_autofree char *path = g_strconcat("/subjects/subset-in-tuned-kernels/", kind->name, NULL);
    g_test_add_data_func(path, kind, test_subset_in_tuned_kernels);
  }
  for (const Seeding *seeding = seedings; seeding < seedings + G_N_ELEMENTS(seedings); seeding++) {
    g_autofree char *path = g_strconcat("/subjects/seeds/", seeding->name, NULL);
    g_test_add_data_func(path, seeding, test_seeds);
  }
  g_test_add_func("/subjects/group-of-a-million", test_group_of_a_million);
  g_test_add_func("/subjects/probe-group-beyond-memory", test_probe_group_beyond_memory);
  g_test_add_func("/subjects/subset-changes-between-searches", test_subset_changes_between_searches);
  g_test_add_func("/subjects/large-clusters", test_large_clusters);
  g_test_add_func("/subjects/long-masked-records", test_long_masked_records);
  g_test_add_func("/subjects/refusals", test_refusals);
  return harness_run();
}
