#include "engine/scan/program.h"

#include "engine/score/probes.h"
#include "support/error.h"

/* kernels/select.cl takes this much local memory. */
#define BULK_LOCAL_BYTES 32768
/* Scoring so many bytes of records for each probe takes about as long as another stage. */
#define UNFILTERED_BYTES 16384
#define SELECT_SIZE 128
#define SMALLEST_BULK_GROUP 16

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

char *scan_program_dup_options(const DeviceInfo *device, const Scoring *scoring, const Tiling *tiling) {
  static const char *const element_types[ELEMENT_COUNT] = {[ELEMENT_UINT8] = "uchar",
                                                           [ELEMENT_INT8] = "char",
                                                           [ELEMENT_FLOAT16] = "half",
                                                           [ELEMENT_FLOAT32] = "float",
                                                           [ELEMENT_FLOAT64] = "double"};
  Shape shape = scoring->shape;
  /* Compilers declare the dot products only for OpenCL C 3.0. */
  GString *options =
      g_string_new(tiling->arithmetic == ARITHMETIC_DOT_PRODUCTS ? "-cl-std=CL3.0 -w" : "-cl-std=CL1.2 -w");
  g_string_append_printf(options, " -D RECORD_BYTES=%zu -D GROUP_SIZE=%u -D GROUP_RECORDS=%uU", shape.record_bytes,
                         tiling->group_size, tiling->group_records);
  g_string_append_printf(options, " -D ROWS=%u -D TILE=%u -D STACK=%u -D HELD=%d -D HAS_VPOPCNTQ=%d", tiling->rows,
                         tiling->tile, tiling->stack, tiling->held, has_vpopcntq(device));
  g_string_append_printf(options, " -D GROUP_PROBES=%uU -D PROBE_BYTES=%zuU -D NARROW_OFFSET=%zu", tiling->group_probes,
                         probes_stride(scoring), probes_narrow_offset(scoring));
  g_string_append_printf(options, " -D BULK=%d -D FILTERS=%d -D SELECT_SIZE=%u", tiling->is_bulk, tiling->filters,
                         tiling->select_size);
  if (tiling->filters)
    g_string_append_printf(options, " -D NARROWS=%d -D NARROW_BYTES=%uU -D MOST_UNFILTERED=%u", tiling->narrows,
                           tiling->narrow_bytes, tiling->most_unfiltered);
  if (tiling->slice_records > 0)
    g_string_append_printf(options, " -D SLICE_RECORDS=%uU -D FEWEST_FILTERED=%uU -D HAS_VNNI=%d",
                           tiling->slice_records, tiling->fewest_filtered, has_vnni(device));
  if (scoring->has_subset)
    g_string_append(options, " -D HAS_SUBSET");
  if (tiling->arithmetic == ARITHMETIC_POPCOUNTS)
    g_string_append(options, " -D PLAIN_POPCOUNTS");
  if (tiling->arithmetic == ARITHMETIC_MUL24)
    g_string_append(options, " -D SHORT_MULTIPLIES");
  if ((tiling->stack > 0 || tiling->arithmetic == ARITHMETIC_DOT_PRODUCTS) && shape.type != ELEMENT_BITS)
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

GStrv scan_program_dup_files(const Scoring *scoring, const Tiling *tiling) {
  g_autofree char *metric_file = g_strdup_printf("metric-%s.cl", scoring->metric->choice.name);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "emit.cl", "record.cl", NULL);
  if (scoring->metric->compares_bits)
    g_strv_builder_add_many(builder, scoring->shape.is_masked ? "type-masked.cl" : "type-bits.cl", metric_file,
                            "rows.cl", NULL);
  else
    g_strv_builder_add_many(builder, "type-numbers.cl", "keys.cl", metric_file, "rescore.cl", "rows.cl", NULL);
  if (tiling->filters)
    g_strv_builder_add_many(builder, "survivors.cl", "score.cl", NULL);
  if (tiling->is_bulk)
    g_strv_builder_add(builder, "select.cl");
  if (tiling->narrows)
    g_strv_builder_add(builder, "narrow.cl");
  for (gsize i = 0; i < G_N_ELEMENTS(tiling->files) && tiling->files[i]; i++)
    g_strv_builder_add(builder, tiling->files[i]);
  return g_strv_builder_end(builder);
}

static Kernel *get_kernel(Device *device, const char *name, const Scoring *scoring, const Tiling *tiling,
                          GError **error) {
  g_auto(GStrv) files = scan_program_dup_files(scoring, tiling);
  g_autofree char *options = scan_program_dup_options(device_get_info(device), scoring, tiling);
  return kernel_get(device, name, (const char *const *)files, options, error);
}

gboolean scan_program_build(ScanProgram *program, Device *device, const Variant *variant, Arithmetic arithmetic,
                            const Scoring *scoring, GError **error) {
  DeviceInfo info = *device_get_info(device);
  *program = (ScanProgram){.variant = variant, .scoring = *scoring};
  program->host_rescores = !scoring->integer_sums && !info.has_doubles;
  /* Only a built kernel tells how large a group it allows. The tuned ones have one size. */
  do {
    const char *why = variant->tile(&info, scoring, &program->tiling);
    if (why)
      return fail(error, RIFFLE_ERROR_DEVICE, "--kernel %s cannot run this search: %s; use --kernel portable",
                  variant->choice.name, why);
    tiling_set_arithmetic(&program->tiling, arithmetic);
    program->kernel = get_kernel(device, "scan", scoring, &program->tiling, error);
    if (!program->kernel)
      return FALSE;
    info.largest_group = kernel_get_largest_group(program->kernel);
  } while (variant == variant_get_portable() && program->tiling.group_size > info.largest_group);
  return TRUE;
}

/* Lowers `largest_group` to what all the kernels allow. */
static gboolean get_bulk_kernels(BulkProgram *bulk, Device *device, const Scoring *scoring, gsize *largest_group,
                                 GError **error) {
  const Tiling *tiling = &bulk->tiling;
  const struct {
    Kernel **kernel;
    const char *name;
    gboolean is_used;
  } rows[] = {{&bulk->scan, "scan", TRUE},
              {&bulk->select, "select_best", TRUE},
              {&bulk->score, "score", tiling->filters},
              {&bulk->find_centre, "find_centre", tiling->narrows},
              {&bulk->narrow_records, "narrow_records", tiling->narrows},
              {&bulk->narrow_probes, "narrow_probes", tiling->narrows},
              {&bulk->pack_probes, "pack_probes", tiling->packs},
              {&bulk->pack_limits, "pack_limits", tiling->packs_limits}};
  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!rows[i].is_used)
      continue;
    *rows[i].kernel = get_kernel(device, rows[i].name, scoring, tiling, error);
    if (!*rows[i].kernel)
      return FALSE;
    *largest_group = MIN(*largest_group, kernel_get_largest_group(*rows[i].kernel));
  }
  return TRUE;
}

Tiling scan_program_tile_bulk(const ScanProgram *program, const DeviceInfo *device) {
  Tiling tiling;
  program->variant->tile_bulk(device, &program->scoring, &tiling);
  tiling_set_arithmetic(&tiling, program->tiling.arithmetic);
  tiling.is_bulk = TRUE;
  tiling.select_size = MIN(tiling.group_size, SELECT_SIZE);
  if (tiling.filters)
    tiling.most_unfiltered = CLAMP(UNFILTERED_BYTES / program->scoring.shape.record_bytes, 64, 256);
  return tiling;
}

gboolean scan_program_add_bulk(ScanProgram *program, Device *device, guint64 probes, GError **error) {
  DeviceInfo info = *device_get_info(device);
  const Variant *variant = program->variant;
  /* Where the device only estimates scores, it has no keys to select by. */
  gboolean has_keys = info.has_doubles || !scoring_is_float64(&program->scoring);
  if (!variant->tile_bulk || !has_keys || info.local_bytes < BULK_LOCAL_BYTES)
    return TRUE;
  while (info.largest_group >= SMALLEST_BULK_GROUP) {
    BulkProgram bulk = {.tiling = scan_program_tile_bulk(program, &info)};
    if (probes < bulk.tiling.fewest_probes)
      break;
    if (!get_bulk_kernels(&bulk, device, &program->scoring, &info.largest_group, error))
      return FALSE;
    if (variant != variant_get_portable() || bulk.tiling.group_size <= info.largest_group) {
      program->bulk = bulk;
      break;
    }
  }
  return TRUE;
}
