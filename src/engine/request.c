#include "engine/request.h"

#include "engine/plan/planner.h"
#include "support/error.h"

/* NULL for `auto`, whether it was named or left as the default. */
static const TransferMode *named_transfer(const PlaceOptions *place) {
  return place->transfer == transfer_mode_get(TRANSFER_AUTO) ? NULL : place->transfer;
}

static const UpdateMode *named_update(const PlaceOptions *place) {
  return update_is_auto(place->update) ? NULL : place->update;
}

gboolean place_options_agree(const PlaceOptions *place, const PlaceOptions *other) {
  return g_strcmp0(place->device, other->device) == 0 && named_transfer(place) == named_transfer(other) &&
         named_update(place) == named_update(other) && place->chunk_bytes == other->chunk_bytes &&
         place->buffers == other->buffers && place->device_memory == other->device_memory &&
         place->host_memory == other->host_memory && place->has_limit == other->has_limit &&
         place->limit == other->limit;
}

guint64 place_options_get_passes(const PlaceOptions *place) {
  if (named_transfer(place))
    return 1;
  if (place->passes == 0 || place->passes >= PASSES_WORTH_PINNING)
    return PASSES_WORTH_PINNING;
  return MIN(place->passes, 2);
}

GStrv modes_dup_supported(const Choices *modes, WhyLackingFunc why_lacking, const DeviceInfo *device) {
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (gsize i = 0; i < modes->count; i++) {
    const Choice *row = choices_get(modes, i);
    if (!why_lacking(row, device))
      g_strv_builder_add(names, row->name);
  }
  return g_strv_builder_end(names);
}

/* `asked` is a row of `modes`, or NULL. */
static gboolean check_mode(const char *option, const void *asked, const Choices *modes, WhyLackingFunc why_lacking,
                           const DeviceInfo *device, GError **error) {
  const char *why = asked ? why_lacking(asked, device) : NULL;
  if (!why)
    return TRUE;
  g_auto(GStrv) names = modes_dup_supported(modes, why_lacking, device);
  g_autofree char *working = g_strjoinv(", ", names);
  return fail(error, RIFFLE_ERROR_DEVICE, "%s lacks --%s %s: %s\nThese would work: %s", device->name, option,
              ((const Choice *)asked)->name, why, working);
}

gboolean request_check_device(const PlaceOptions *place, const QueryOptions *query, const DeviceInfo *device,
                              GError **error) {
  return check_mode("transfer", place->transfer, &transfer_choices, transfer_why_lacking, device, error) &&
         check_mode("readback", place->readback, &readback_choices, readback_why_lacking, device, error) &&
         check_mode("update", place->update, &update_choices, update_why_lacking, device, error) &&
         check_mode("kernel", query->kernel, &variant_choices, variant_why_lacking, device, error);
}
