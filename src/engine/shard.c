#include "engine/shard.h"

#include "engine/scan/selftest.h"
#include "engine/scan/tuning.h"
#include "engine/scan/workspace.h"
#include "support/units.h"

/* Tuning compiles more programs, so it waits until searches have this many bytes to compare. */
#define BYTES_WORTH_TUNING (64 * GIB)

DeviceShard *shard_new(Device *device) {
  DeviceShard *shard = g_new(DeviceShard, 1);
  *shard = (DeviceShard){.device = device,
                         .proven = g_hash_table_new(NULL, NULL),
                         .failed = g_hash_table_new(NULL, NULL),
                         .arithmetics = g_hash_table_new(NULL, NULL)};
  return shard;
}

void shard_unplace(DeviceShard *shard) {
  g_clear_pointer(&shard->placement, placement_free);
  g_clear_pointer(&shard->scanner, scanner_free);
  shard->program = (ScanProgram){0};
}

void shard_free(DeviceShard *shard) {
  shard_unplace(shard);
  device_close(shard->device);
  g_hash_table_unref(shard->proven);
  g_hash_table_unref(shard->failed);
  g_hash_table_unref(shard->arithmetics);
  g_free(shard);
}

static gboolean read_gallery(gpointer gallery, guint64 first, guint64 count, void *into, GError **error) {
  return gallery_read(gallery, first, count, into, error);
}

Feed feed_of_gallery(RiffleGallery *gallery) {
  return (Feed){gallery_get_shape(gallery).record_bytes, read_gallery, gallery};
}

gboolean shard_set_readback(DeviceShard *shard, const ReadbackMode *mode, GError **error) {
  mode = readback_resolve(mode, device_get_info(shard->device), shard->plan.may_pin);
  if (shard->scanner && mode == shard->readback)
    return TRUE;
  g_clear_pointer(&shard->scanner, scanner_free);
  shard->readback = mode;
  shard->scanner = scanner_new(shard->device, mode, shard->plan.unit, shard->plan.may_pin, error);
  return shard->scanner != NULL;
}

gboolean shard_place(DeviceShard *shard, const Plan *plan, RiffleGallery *gallery, const PlaceOptions *options,
                     Placement *lender, Filling filling, GError **error) {
  Charge decoded = {.host = lender ? 0 : gallery_get_held_bytes(gallery)};
  *device_get_budget(shard->device) = (Budget){plan->limit, decoded, decoded};
  shard->plan = *plan;
  shard->plan.arrangement.update = options->update;
  filling.staging = plan->may_pin ? ROLE_PINNED : ROLE_HEAP;
  filling.staging_bytes = FILL_UNITS * plan->unit;
  if (!shard_set_readback(shard, options->readback, error))
    return FALSE;
  Feed feed = feed_of_gallery(gallery);
  shard->placement = placement_new(shard->device, &shard->plan.arrangement, &feed, lender, &filling, error);
  return shard->placement != NULL;
}

/* Tests the program as it stands, whose newest part is `kernel`. */
static gboolean prove(DeviceShard *shard, Kernel *kernel, GError **error) {
  if (!kernel || g_hash_table_contains(shard->proven, kernel))
    return TRUE;
  if (!selftest_run(shard->scanner, &shard->program, error))
    return FALSE;
  g_hash_table_add(shard->proven, kernel);
  return TRUE;
}

static gboolean build_and_prove(DeviceShard *shard, const Variant *variant, Arithmetic arithmetic,
                                const Scoring *scoring, guint64 probes, GError **error) {
  ScanProgram *program = &shard->program;
  return scan_program_build(program, shard->device, variant, arithmetic, scoring, error) &&
         prove(shard, program->kernel, error) && scan_program_add_bulk(program, shard->device, probes, error) &&
         prove(shard, program->bulk.scan, error);
}

static gboolean recover(DeviceShard *shard, GError **error) {
  device_finish(shard->device, NULL);
  return scanner_reset(shard->scanner, error);
}

/* Interned. */
static gpointer name_scoring(const Scoring *scoring) {
  g_autofree char *name = g_strdup_printf("%s %d %u %d", scoring->metric->choice.name, scoring->shape.type,
                                          scoring->shape.dimension, scoring->probe_type);
  return (gpointer)g_intern_string(name);
}

static void settle_arithmetic(DeviceShard *shard, const Scoring *scoring, Arithmetic arithmetic) {
  g_hash_table_insert(shard->arithmetics, name_scoring(scoring), GUINT_TO_POINTER(arithmetic));
}

/* A search does not fail for want of a timing, unless the device cannot go on. */
static gboolean tune_if_worthwhile(DeviceShard *shard, const Scoring *scoring, GError **error) {
  Arithmetic arithmetic = ARITHMETIC_USUAL;
  if (g_hash_table_contains(shard->arithmetics, name_scoring(scoring)))
    return TRUE;
  gboolean is_cached = tuning_load(device_get_info(shard->device), scoring, &arithmetic);
  if (!is_cached && shard->compared_bytes < BYTES_WORTH_TUNING)
    return TRUE;
  gboolean is_known = is_cached || tuning_run(shard->scanner, scoring, &arithmetic, NULL);
  settle_arithmetic(shard, scoring, is_known ? arithmetic : ARITHMETIC_USUAL);
  return is_known || recover(shard, error);
}

static gboolean build_fastest_portable(DeviceShard *shard, const Scoring *scoring, guint64 records, guint64 probes,
                                       GError **error) {
  const Variant *portable = variant_get_portable();
  shard->compared_bytes += (double)records * (double)probes * (double)scoring->shape.record_bytes;
  if (!tune_if_worthwhile(shard, scoring, error))
    return FALSE;
  Arithmetic arithmetic = GPOINTER_TO_UINT(g_hash_table_lookup(shard->arithmetics, name_scoring(scoring)));
  if (arithmetic != ARITHMETIC_USUAL) {
    if (build_and_prove(shard, portable, arithmetic, scoring, probes, NULL))
      return TRUE;
    settle_arithmetic(shard, scoring, ARITHMETIC_USUAL);
    if (!recover(shard, error))
      return FALSE;
  }
  return build_and_prove(shard, portable, ARITHMETIC_USUAL, scoring, probes, error);
}

gboolean shard_choose_program(DeviceShard *shard, const Variant *asked, const Scoring *scoring, guint64 records,
                              guint64 probes, char **warning, GError **error) {
  const DeviceInfo *info = device_get_info(shard->device);
  const Variant *variant = variant_is_auto(asked) ? variant_pick(info, scoring, NULL) : asked;
  Arithmetic arithmetic = ARITHMETIC_USUAL;
  gboolean is_forced = variant == variant_get_portable() && tuning_get_forced(info, scoring, &arithmetic);
  if (is_forced || !variant_is_auto(asked))
    return build_and_prove(shard, variant, arithmetic, scoring, probes, error);
  if (tuning_has_choice(info, scoring))
    return build_fastest_portable(shard, scoring, records, probes, error);
  for (; variant != variant_get_portable(); variant = variant_pick(info, scoring, variant)) {
    if (g_hash_table_contains(shard->failed, variant))
      continue;
    g_autoptr(GError) cause = NULL;
    if (build_and_prove(shard, variant, ARITHMETIC_USUAL, scoring, probes, &cause))
      return TRUE;
    g_hash_table_add(shard->failed, (gpointer)variant);
    g_free(*warning);
    *warning = g_strdup_printf("the %s kernel gives way to %s: %s", variant->choice.name,
                               variant_pick(info, scoring, variant)->choice.name, cause->message);
    if (!recover(shard, error))
      return FALSE;
  }
  return build_and_prove(shard, variant, ARITHMETIC_USUAL, scoring, probes, error);
}
