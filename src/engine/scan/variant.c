#include "engine/scan/variant.h"

#include "engine/score/probes.h"
#include "support/error.h"
#include "support/units.h"

#define CPU_SLICE_BYTES (32 * KIB)
/* A tile of wider probes would not fit the room that variant-cpu-filter.cl takes on the stack. */
#define MAX_FILTERED_DIMENSION 4096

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

static const char *lacks_tensor(const DeviceInfo *device) {
  return device->cuda_capability >= 80 ? NULL : "it needs an NVIDIA GPU of compute capability 8.0 or later";
}

static const char *tile_tensor(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  if (!scoring->metric->follows_from_products)
    return "it takes only metrics that follow from an inner product";
  if (scoring->metric->compares_bits && scoring->shape.record_bytes > MAX_HELD_BYTES)
    return "it takes records of at most 4,096 bits";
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

static const char *lacks_cpu(const DeviceInfo *device) {
  return device->type == DEVICE_CPU ? NULL : "it runs only on CPU devices";
}

static gboolean suits_cpu_filter(const DeviceInfo *device, const Scoring *scoring) {
  return !scoring->metric->compares_bits && scoring->metric->follows_from_products &&
         scoring->shape.dimension <= MAX_FILTERED_DIMENSION && (device->has_doubles || !scoring_is_float64(scoring));
}

static const char *tile_cpu(const DeviceInfo *device, const Scoring *scoring, Tiling *tiling) {
  gboolean side_by_side = scoring->metric->compares_bits && bit_slabs(scoring) <= 16;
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
    [PORTABLE] = {.choice = {"portable", "Plain OpenCL 1.2, for any device"}, .tile = tile_portable},
    {.choice = {"tensor", "NVIDIA's tensor cores, by inline PTX"}, .why_lacking = lacks_tensor, .tile = tile_tensor},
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

const Variant *variant_pick(const DeviceInfo *device, const Scoring *scoring) {
  for (gsize i = PORTABLE + 1; i < G_N_ELEMENTS(variants); i++) {
    Tiling tiling;
    if (!variant_why_lacking(&variants[i], device) && !variants[i].tile(device, scoring, &tiling))
      return &variants[i];
  }
  return &variants[PORTABLE];
}

/* A CPU device is this processor, so the host can ask it. */
static gboolean has_vpopcntq(const DeviceInfo *device) {
#ifdef __x86_64__
  return device->type == DEVICE_CPU && __builtin_cpu_supports("avx512vpopcntdq");
#else
  return FALSE;
#endif
}

static gboolean has_vnni(const DeviceInfo *device) {
#ifdef __x86_64__
  return device->type == DEVICE_CPU && __builtin_cpu_supports("avx512vnni");
#else
  return FALSE;
#endif
}

static char *dup_options(const DeviceInfo *device, const Scoring *scoring, const Tiling *tiling) {
  static const char *const element_types[ELEMENT_COUNT] = {[ELEMENT_UINT8] = "uchar",
                                                           [ELEMENT_INT8] = "char",
                                                           [ELEMENT_FLOAT16] = "half",
                                                           [ELEMENT_FLOAT32] = "float",
                                                           [ELEMENT_FLOAT64] = "double"};
  Shape shape = scoring->shape;
  GString *options = g_string_new("-cl-std=CL1.2 -w");
  g_string_append_printf(options, " -D RECORD_BYTES=%zu -D GROUP_SIZE=%u -D GROUP_RECORDS=%uU", shape.record_bytes,
                         tiling->group_size, tiling->group_records);
  g_string_append_printf(options, " -D ROWS=%u -D TILE=%u -D STACK=%u -D HELD=%d -D HAS_VPOPCNTQ=%d", tiling->rows,
                         tiling->tile, tiling->stack, tiling->held, has_vpopcntq(device));
  g_string_append_printf(options, " -D GROUP_PROBES=%uU -D PROBE_BYTES=%zuU -D NARROW_OFFSET=%zu", tiling->group_probes,
                         probes_stride(scoring), probes_narrow_offset(scoring));
  if (tiling->slice_records > 0)
    g_string_append_printf(options, " -D SLICE_RECORDS=%uU -D FEWEST_FILTERED=%uU -D HAS_VNNI=%d",
                           tiling->slice_records, tiling->fewest_filtered, has_vnni(device));
  if (tiling->stack > 0 && shape.type != ELEMENT_BITS)
    g_string_append_printf(options, " -D RECORD_SIGN=%s -D PROBE_SIGN=%s", shape.type == ELEMENT_INT8 ? "s" : "u",
                           scoring->probe_type == ELEMENT_INT8 ? "s" : "u");
  if (shape.type != ELEMENT_BITS) {
    g_string_append_printf(options, " -D DIMENSION=%u -D ELEMENT=%s -D HALF_ELEMENTS=%d -D INTEGER_SUMS=%d%s",
                           shape.dimension, element_types[shape.type], shape.type == ELEMENT_FLOAT16,
                           scoring->integer_sums,
                           device->rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    gboolean is_float64 = scoring_is_float64(scoring);
    g_string_append_printf(options, " -D FLOAT64_SCORES=%d -D HAS_DOUBLES=%d -D LANES=%d", is_float64,
                           device->has_doubles, is_float64 ? FLOAT64_LANES : SLAB_LANES);
  }
  return g_string_free(options, FALSE);
}

static gboolean build_for(ScanProgram *program, Device *device, const DeviceInfo *info, const Variant *variant,
                          const Scoring *scoring, GError **error) {
  *program = (ScanProgram){.variant = variant, .scoring = *scoring};
  program->host_rescores = !scoring->integer_sums && !info->has_doubles;
  const char *why = variant->tile(info, scoring, &program->tiling);
  if (why)
    return fail(error, RIFFLE_ERROR_DEVICE, "--kernel %s cannot run this search: %s; use --kernel portable",
                variant->choice.name, why);
  g_autofree char *metric_file = g_strdup_printf("metric-%s.cl", scoring->metric->choice.name);
  const char *const *own = program->tiling.files;
  const char *for_bits[] = {"emit.cl", "record.cl", "type-bits.cl", metric_file, "rows.cl", own[0], own[1], NULL};
  const char *for_numbers[] = {
      "emit.cl", "record.cl", "type-numbers.cl", "keys.cl", metric_file, "rescore.cl", "rows.cl", own[0], own[1], NULL};
  const char *const *files = scoring->metric->compares_bits ? for_bits : for_numbers;
  g_autofree char *options = dup_options(info, scoring, &program->tiling);
  program->kernel = kernel_get(device, "scan", files, options, error);
  return program->kernel != NULL;
}

gboolean scan_program_build(ScanProgram *program, Device *device, const Variant *variant, const Scoring *scoring,
                            GError **error) {
  DeviceInfo info = *device_get_info(device);
  /* Only a built kernel tells how large a group it allows. The tuned ones have one size. */
  do {
    if (!build_for(program, device, &info, variant, scoring, error))
      return FALSE;
    info.largest_group = kernel_get_largest_group(program->kernel);
  } while (variant == variant_get_portable() && program->tiling.group_size > info.largest_group);
  return TRUE;
}
