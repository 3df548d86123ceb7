#include "engine/scan/variant.h"

#include "support/units.h"

#define CPU_SLICE_BYTES (32 * KIB)
/* A tile of wider probes would not fit the room that variant-cpu-filter.cl takes on the stack. */
#define MAX_FILTERED_DIMENSION 4096
/* Shorter vectors would be mostly padding in a narrow copy. */
#define MIN_NARROWED_DIMENSION 32
/* With longer bits or bytes, the ranks of filter-long.cl could overflow. */
#define MAX_COUNTED_BYTES 4096
#define MAX_SHORT_BYTES 64
/* filter-long.cl takes records in blocks of so many bytes. */
#define BLOCK_BYTES 128

static guint bit_slabs(const Scoring *scoring) {
  return (guint)divide_up(scoring->shape.record_bytes, BIT_SLAB_BYTES);
}

static const char *tile_portable(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  *tiling = (Tiling){.files = {"variant-portable.cl"}, .rows = 1, .tile = 4};
  if (scoring->metric->compares_bits && bit_slabs(scoring) <= 8) {
    /* About 32 words of records in registers. */
    tiling->held = TRUE;
    tiling->rows = MAX(4 / bit_slabs(scoring), 1);
    tiling->tile = 1;
  }
  gsize group_on_gpu = tiling->held ? 256 : 128;
  tiling->group_size = (guint)MIN(device->largest_group, device->type == DEVICE_GPU ? group_on_gpu : 64);
  tiling->group_records = tiling->group_size * tiling->rows;
  return NULL;
}

static gboolean suits_narrowing(const Scoring *scoring) {
  return !scoring->metric->compares_bits && scoring->metric->follows_from_products &&
         scoring->shape.dimension >= MIN_NARROWED_DIMENSION;
}

static guint narrow_bytes_of(const Scoring *scoring) {
  return (guint)round_up(scoring->shape.dimension * sizeof(guint16), BLOCK_BYTES);
}

static void tile_portable_bulk(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  tile_portable(device, scoring, tiling);
  if (suits_narrowing(scoring)) {
    /* The group is a square of work-items, each with eight records and eight probes. */
    guint side = device->type == DEVICE_GPU && device->largest_group >= 256 ? 16 : device->largest_group >= 64 ? 8 : 4;
    *tiling = (Tiling){.files = {"filter-portable.cl"},
                       .group_size = side * side,
                       .group_records = 8 * side,
                       .group_probes = 8 * side,
                       .probe_tile = 8 * side,
                       .rows = 1,
                       .tile = 1,
                       .filters = TRUE,
                       .narrows = TRUE,
                       .narrow_bytes = narrow_bytes_of(scoring)};
  }
  tiling->fewest_probes = 64;
}

gboolean arithmetic_suits(Arithmetic arithmetic, const DeviceInfo *device, const Scoring *scoring) {
  gboolean compares_bits = scoring->metric->compares_bits;
  switch (arithmetic) {
  case ARITHMETIC_POPCOUNTS:
    /* Shorter records are always counted so. */
    return compares_bits && !scoring->shape.is_masked && scoring->shape.record_bytes > BIT_SLAB_BYTES / 2;
  case ARITHMETIC_MUL24:
    return !compares_bits && scoring->integer_sums;
  case ARITHMETIC_DOT_PRODUCTS:
    return !compares_bits && device->has_dot_products && scoring->metric->follows_from_products &&
           scoring_has_exact_products(scoring);
  default:
    return TRUE;
  }
}

void tiling_set_arithmetic(Tiling *tiling, Arithmetic arithmetic) {
  /* The filter multiplies floats. */
  if (tiling->filters)
    return;
  tiling->arithmetic = arithmetic;
  if (arithmetic == ARITHMETIC_DOT_PRODUCTS) {
    tiling->files[0] = "variant-portable-dot.cl";
    tiling->tile = 8;
  }
}

static const char *lacks_tensor(const DeviceInfo *device) {
  return device->cuda_capability >= 80 ? NULL : "it needs an NVIDIA GPU of compute capability 8.0 or later";
}

static const char *tile_tensor(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  if (!scoring->metric->follows_from_products)
    return "it takes only metrics that follow from an inner product";
  if (scoring->metric->compares_bits && scoring->shape.dimension > 8 * MAX_COUNTED_BYTES)
    return "it takes records of at most 32,768 bits";
  /* Bits that have masks, or that a warp cannot hold, reach the tensor cores only in the bulk program. */
  if (scoring->metric->compares_bits && !scoring_has_exact_products(scoring))
    return tile_portable(device, scoring, tiling);
  if (scoring_is_float64(scoring) && !device->has_doubles)
    return "it takes float64 only on a device that has doubles";
  *tiling = (Tiling){.files = {"warp.cl", "variant-tensor-rough.cl"},
                     .group_size = 128,
                     .group_probes = 128,
                     .rows = 1,
                     .tile = 1,
                     .stack = 2};
  if (scoring_has_exact_products(scoring)) {
    tiling->files[1] = "variant-tensor-exact.cl";
    tiling->group_size = 256;
    tiling->group_probes = 0;
    tiling->stack = CLAMP(16 / bit_slabs(scoring), 1, 8);
  }
  tiling->group_records = tiling->group_size / 32 * 16 * tiling->stack;
  return NULL;
}

static gboolean is_counted_exactly(const Scoring *scoring) {
  return scoring->integer_sums && !scoring->metric->needs_roots && scoring->shape.record_bytes <= MAX_COUNTED_BYTES;
}

static void tile_long(const Scoring *scoring, const char *multiply_file, Tiling *tiling) {
  gboolean narrows = !is_counted_exactly(scoring);
  guint narrow_bytes = narrows ? narrow_bytes_of(scoring) : (guint)round_up(scoring->shape.record_bytes, BLOCK_BYTES);
  /* Groups that run together share long records through the cache, as long as each takes only some of the probes. */
  gboolean is_held = narrow_bytes <= 2 * BLOCK_BYTES;
  *tiling = (Tiling){.files = {"warp.cl", "tiles.cl", multiply_file, "filter-long.cl"},
                     .group_size = 128,
                     .group_records = 128,
                     .group_probes = is_held ? 0 : 512,
                     .probe_tile = 128,
                     .rows = 1,
                     .tile = 1,
                     .stack = 2,
                     .filters = TRUE,
                     .narrows = narrows,
                     .packs = TRUE,
                     .narrow_bytes = narrow_bytes};
  /* A narrow copy costs as much as a direct scan for 256 probes. Long bits have no direct scan on tensor cores. */
  gboolean are_long_bits = scoring->metric->compares_bits && scoring->shape.record_bytes > MAX_HELD_BYTES;
  tiling->fewest_probes = narrows ? 256 : are_long_bits ? 16 : 128;
}

static void tile_masked(const Scoring *scoring, const char *multiply_file, Tiling *tiling) {
  *tiling = (Tiling){.files = {"warp.cl", "tiles.cl", multiply_file, "filter-masked.cl"},
                     .group_size = 128,
                     .group_records = 64,
                     .group_probes = 512,
                     .probe_tile = 128,
                     .rows = 1,
                     .tile = 1,
                     .stack = 1,
                     .fewest_probes = 16,
                     .filters = TRUE,
                     .packs = TRUE,
                     .narrow_bytes = (guint)round_up(scoring->shape.record_bytes, BLOCK_BYTES)};
}

static void tile_tensor_bulk(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  tile_tensor(device, scoring, tiling);
  tiling->fewest_probes = 128;
  if (scoring->shape.is_masked)
    tile_masked(scoring, "multiply-warp.cl", tiling);
  else if (!scoring_has_exact_products(scoring) && (is_counted_exactly(scoring) || suits_narrowing(scoring)))
    tile_long(scoring, "multiply-warp.cl", tiling);
}

static const char *lacks_warpgroup(const DeviceInfo *device) {
  return device->cuda_capability == 90 ? NULL : "it needs an NVIDIA GPU of compute capability 9.0";
}

static void tile_short(const Scoring *scoring, Tiling *tiling) {
  *tiling = (Tiling){.files = {"warp.cl", "tiles.cl", "multiply-warpgroup.cl", "filter-short.cl"},
                     .group_size = 128,
                     .group_records = 256,
                     .probe_tile = 128,
                     .rows = 1,
                     .tile = 1,
                     .stack = 4,
                     .fewest_probes = 128,
                     .filters = TRUE,
                     .packs = TRUE,
                     .packs_limits = TRUE,
                     .narrow_bytes = bit_slabs(scoring) * BIT_SLAB_BYTES};
}

static void tile_warpgroup_bulk(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  gboolean is_short = scoring->shape.record_bytes <= MAX_SHORT_BYTES;
  if (scoring->shape.is_masked)
    tile_masked(scoring, "multiply-warpgroup.cl", tiling);
  else if (is_short && scoring->metric->ranks_by_count)
    tile_short(scoring, tiling);
  else if (is_counted_exactly(scoring) ? !is_short : suits_narrowing(scoring))
    tile_long(scoring, "multiply-warpgroup.cl", tiling);
  else
    tile_tensor_bulk(device, scoring, tiling);
}

static const char *lacks_cpu(const DeviceInfo *device) {
  return device->type == DEVICE_CPU ? NULL : "it runs only on CPU devices";
}

static gboolean suits_cpu_filter(const DeviceInfo *device, const Scoring *scoring) {
  return !scoring->metric->compares_bits && scoring->metric->follows_from_products &&
         scoring->shape.dimension <= MAX_FILTERED_DIMENSION && (device->has_doubles || !scoring_is_float64(scoring));
}

static const char *tile_cpu(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  gboolean side_by_side = scoring->metric->compares_bits && !scoring->shape.is_masked && bit_slabs(scoring) <= 16;
  *tiling = (Tiling){
      .files = {side_by_side ? "variant-cpu-bits.cl" : "variant-cpu-rows.cl"}, .group_size = 1, .rows = 2, .tile = 4};
  guint64 records = CPU_SLICE_BYTES / scoring->shape.record_bytes / 64 * 64;
  tiling->group_records = tiling->slice_records = (guint)CLAMP(records, 64, 2048);
  if (suits_cpu_filter(device, scoring)) {
    tiling->files[0] = "variant-cpu-filter.cl";
    tiling->files[1] = "variant-cpu-rows.cl";
    /* A group rounds its own records and probes, which pays only where it has many of both. */
    tiling->group_records = MAX(tiling->group_records, 1024);
    tiling->probe_tile = 32;
    tiling->fewest_filtered = 16;
  }
  return NULL;
}

enum {
  AUTO,
  PORTABLE
};

static const Variant variants[] = {
    [AUTO] = {.choice = {"auto", "Picks the fastest that runs on the device"}},
    [PORTABLE] = {.choice = {"portable", "Plain OpenCL 1.2, for any device"},
                  .tile = tile_portable,
                  .tile_bulk = tile_portable_bulk},
    {.choice = {"warpgroup", "Hopper's tensor cores, by its warpgroup instructions"},
     .why_lacking = lacks_warpgroup,
     .tile = tile_tensor,
     .tile_bulk = tile_warpgroup_bulk},
    {.choice = {"tensor", "NVIDIA's tensor cores, by inline PTX"},
     .why_lacking = lacks_tensor,
     .tile = tile_tensor,
     .tile_bulk = tile_tensor_bulk},
    {.choice = {"cpu", "Vector instructions, on CPU devices"}, .why_lacking = lacks_cpu, .tile = tile_cpu},
};

const Choices variant_choices = CHOICES("kernel", variants);

const char *variant_why_lacking(const void *variant, const DeviceInfo *device) {
  const Variant *row = variant;
  return row->why_lacking ? row->why_lacking(device) : NULL;
}

gboolean variant_is_auto(const Variant *variant) {
  return !variant || variant == &variants[AUTO];
}

const Variant *variant_get_portable(void) {
  return &variants[PORTABLE];
}

const Variant *variant_pick(const DeviceInfo *device, const Scoring *scoring, const Variant *after) {
  for (gsize i = (after ? (gsize)(after - variants) : PORTABLE) + 1; i < G_N_ELEMENTS(variants); i++) {
    Tiling tiling;
    if (!variant_why_lacking(&variants[i], device) && !variants[i].tile(device, scoring, &tiling))
      return &variants[i];
  }
  return &variants[PORTABLE];
}
