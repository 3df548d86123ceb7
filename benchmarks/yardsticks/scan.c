/* The ceilings of a scan: kernels that count the pairs within a threshold, and select nothing. */
#include "yardstick.h"

#include <stdlib.h>

#define REPEATS 3
#define MAX_PROBES 8192
#define MAX_CPU_PROBES 256
/* Each kernel is first held to a plain C scan of this many. */
#define CHECKED_RECORDS 4096
#define CHECKED_PROBES 1024

#define BIT_RECORD_SIZE 32
#define BYTE_RECORD_SIZE 128

#define WARPGROUP_SOURCE "/yardsticks/warpgroup.cl"
#define WARPGROUP_PROBES 128

typedef struct {
  const char *source; /* a resource */
  gsize record_size;
  gboolean (*is_hit)(const void *record, const void *probe, int threshold);
  gboolean sorts_by_weight; /* the probes come lightest first, and their weights in a buffer */
  int rare_threshold;       /* lets so few random pairs through that counting them costs nothing */
  int common_threshold;     /* lets enough through for the check to mean something */
} RecordKind;

typedef struct {
  const char *name, *kernel, *options;
  gsize records_per_item, group_size;
  gboolean needs_hopper; /* it is in WARPGROUP_SOURCE, and takes no fewer than WARPGROUP_PROBES */
} ScanVariant;

typedef struct {
  const BareDevice *device;
  const RecordKind *kind;
  gsize record_count;
  cl_mem records, probes, weights, hits;
  cl_uint checked_hits; /* what the plain C scan counted */
} Scan;

static gboolean bits_are_near(const void *record, const void *probe, int threshold) {
  const guint64 *record_words = record, *probe_words = probe;
  int distance = 0;
  for (gsize i = 0; i < BIT_RECORD_SIZE / sizeof(guint64); i++)
    distance += __builtin_popcountll(record_words[i] ^ probe_words[i]);
  return distance < threshold;
}

static gboolean dot_is_above(const void *record, const void *probe, int threshold) {
  const guint8 *record_bytes = record, *probe_bytes = probe;
  int dot = 0;
  for (gsize i = 0; i < BYTE_RECORD_SIZE; i++)
    dot += record_bytes[i] * probe_bytes[i];
  return dot > threshold;
}

static int weigh(const void *probe) {
  const guint64 *words = probe;
  int weight = 0;
  for (gsize i = 0; i < BIT_RECORD_SIZE / sizeof(guint64); i++)
    weight += __builtin_popcountll(words[i]);
  return weight;
}

static int compare_weights(const void *a, const void *b) {
  return weigh(a) - weigh(b);
}

/* Returns a buffer of the weights in their new order. */
static cl_mem sort_by_weight(const BareDevice *device, char *probes) {
  qsort(probes, MAX_PROBES, BIT_RECORD_SIZE, compare_weights);
  cl_int weights[MAX_PROBES];
  for (gsize probe = 0; probe < MAX_PROBES; probe++)
    weights[probe] = weigh(probes + probe * BIT_RECORD_SIZE);
  return new_buffer(device, CL_MEM_COPY_HOST_PTR, sizeof weights, weights);
}

static Scan prepare_scan(const BareDevice *device, const RecordKind *kind, gsize size) {
  g_autofree char *records = new_noise(size, 1);
  g_autofree char *probes = new_noise(MAX_PROBES * kind->record_size, 0x1234567);
  cl_mem weights = kind->sorts_by_weight ? sort_by_weight(device, probes) : NULL;
  Scan scan = {
      .device = device,
      .kind = kind,
      .record_count = size / kind->record_size,
      .records = new_buffer(device, CL_MEM_COPY_HOST_PTR, size, records),
      .probes = new_buffer(device, CL_MEM_COPY_HOST_PTR, MAX_PROBES * kind->record_size, probes),
      .weights = weights,
      .hits = new_buffer(device, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL),
  };
  for (gsize record = 0; record < CHECKED_RECORDS; record++) {
    for (gsize probe = 0; probe < CHECKED_PROBES; probe++)
      scan.checked_hits += kind->is_hit(records + record * kind->record_size, probes + probe * kind->record_size,
                                        kind->common_threshold);
  }
  return scan;
}

/* Returns NULL, and says why, if the device's compiler refuses the variant. */
static cl_kernel build_kernel(const Scan *scan, const ScanVariant *variant) {
  const char *resource = variant->needs_hopper ? WARPGROUP_SOURCE : scan->kind->source;
  g_autoptr(GBytes) bytes = g_resources_lookup_data(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  const char *source = g_bytes_get_data(bytes, NULL);
  cl_program program = variant->needs_hopper ? build_for_hopper(scan->device, variant->name, source, variant->options)
                                             : build_source(scan->device, variant->name, source, variant->options);
  if (!program)
    return NULL;
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, variant->kernel, &status);
  check_status(status, "clCreateKernel");
  if (variant->needs_hopper)
    CHECK(clSetKernelArg(kernel, 5, sizeof(cl_mem), &scan->weights));
  return kernel;
}

static void set_arguments(const Scan *scan, cl_kernel kernel, cl_int probe_count, cl_int threshold) {
  CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &scan->records));
  CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &scan->probes));
  CHECK(clSetKernelArg(kernel, 2, sizeof probe_count, &probe_count));
  CHECK(clSetKernelArg(kernel, 3, sizeof threshold, &threshold));
  CHECK(clSetKernelArg(kernel, 4, sizeof(cl_mem), &scan->hits));
}

/* Returns the seconds that the kernel took. */
static double run_kernel(const Scan *scan, const ScanVariant *variant, cl_kernel kernel, gsize record_count,
                         cl_uint *hits) {
  cl_command_queue queue = scan->device->queue;
  gsize item_count = record_count / variant->records_per_item;
  *hits = 0;
  CHECK(clEnqueueWriteBuffer(queue, scan->hits, CL_TRUE, 0, sizeof *hits, hits, 0, NULL, NULL));
  double begin = now();
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &item_count, &variant->group_size, 0, NULL, NULL));
  CHECK(clFinish(queue));
  double seconds = now() - begin;
  CHECK(clEnqueueReadBuffer(queue, scan->hits, CL_TRUE, 0, sizeof *hits, hits, 0, NULL, NULL));
  return seconds;
}

static void measure_variant(const Scan *scan, const ScanVariant *variant) {
  static const int probe_counts[] = {8, 64, MAX_CPU_PROBES, 1024, MAX_PROBES};
  cl_kernel kernel = build_kernel(scan, variant);
  if (!kernel)
    return;
  cl_uint hits = 0;
  set_arguments(scan, kernel, CHECKED_PROBES, scan->kind->common_threshold);
  run_kernel(scan, variant, kernel, CHECKED_RECORDS, &hits);
  if (hits != scan->checked_hits)
    give_up("%s counted %u hits, and the plain C scan %u", variant->name, hits, scan->checked_hits);

  int max_probes = scan->device->is_gpu ? MAX_PROBES : MAX_CPU_PROBES;
  for (gsize i = 0; i < G_N_ELEMENTS(probe_counts) && probe_counts[i] <= max_probes; i++) {
    if (variant->needs_hopper && probe_counts[i] < WARPGROUP_PROBES)
      continue;
    set_arguments(scan, kernel, probe_counts[i], scan->kind->rare_threshold);
    double best = G_MAXDOUBLE;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
      double seconds = run_kernel(scan, variant, kernel, scan->record_count, &hits);
      best = MIN(best, seconds);
    }
    double rate = (double)scan->record_count / best / 1e9;
    g_print("%-16s %4d probes %9.2f G pairs/s %8.1f GB/s %8u hits\n", variant->name, probe_counts[i],
            rate * probe_counts[i], rate * (double)scan->kind->record_size, hits);
  }
}

static gboolean has_vector_popcount(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512vpopcntdq") != 0;
#else
  return FALSE;
#endif
}

void measure_bits(const BareDevice *device, gsize size) {
  static const RecordKind kind = {
      .source = "/yardsticks/bits.cl",
      .record_size = BIT_RECORD_SIZE,
      .is_hit = bits_are_near,
      .sorts_by_weight = TRUE,
      .rare_threshold = 88,
      .common_threshold = 112,
  };
  static const ScanVariant plain = {
      .name = "plain", .kernel = "plain", .options = "", .records_per_item = 4, .group_size = 256};
  static const ScanVariant carry_save = {
      .name = "carry-save", .kernel = "plain", .options = "-DCARRY_SAVE", .records_per_item = 4, .group_size = 256};
  static const ScanVariant tensor = {
      .name = "tensor", .kernel = "tensor", .options = "-DTENSOR", .records_per_item = 4, .group_size = 256};
  static const ScanVariant warpgroup = {.name = "warpgroup",
                                        .kernel = "warpgroup",
                                        .options = "",
                                        .records_per_item = 2,
                                        .group_size = 128,
                                        .needs_hopper = TRUE};
  static const ScanVariant packed = {.name = "warpgroup-packed",
                                     .kernel = "warpgroup",
                                     .options = "-DPACKED",
                                     .records_per_item = 2,
                                     .group_size = 128,
                                     .needs_hopper = TRUE};
  static const ScanVariant wide = {
      .name = "wide", .kernel = "wide", .options = "-w -DWIDE", .records_per_item = 1024, .group_size = 1};
  static const ScanVariant avx512 = {
      .name = "avx-512", .kernel = "wide", .options = "-w -DWIDE -DAVX512", .records_per_item = 1024, .group_size = 1};

  Scan scan = prepare_scan(device, &kind, size);
  measure_variant(&scan, &plain);
  if (device->is_gpu) {
    measure_variant(&scan, &carry_save);
    measure_variant(&scan, &tensor);
    if (is_hopper(device)) {
      measure_variant(&scan, &warpgroup);
      measure_variant(&scan, &packed);
    }
  } else {
    measure_variant(&scan, &wide);
    if (has_vector_popcount())
      measure_variant(&scan, &avx512);
  }
}

void measure_bytes(const BareDevice *device, gsize size) {
  static const RecordKind kind = {
      .source = "/yardsticks/bytes.cl",
      .record_size = BYTE_RECORD_SIZE,
      .is_hit = dot_is_above,
      .rare_threshold = 3000000,
      .common_threshold = 2300000,
  };
  static const ScanVariant tensor = {
      .name = "tensor", .kernel = "tensor", .options = "", .records_per_item = 2, .group_size = 256};

  if (!device->is_gpu)
    give_up("bytes needs an NVIDIA GPU");
  Scan scan = prepare_scan(device, &kind, size);
  measure_variant(&scan, &tensor);
}
