#include "engine/step-down.h"

#include "transfer/free-memory.h"

/* With less than one part in so many of the pinned memory that a plan wants, chunks and scans would be so short that
 * pinning nothing is faster. */
#define LEAST_SHARE_WORTH_PINNING 16

#define CARD_IN_USE "other programs hold too much of the card's memory for a faster plan"
#define PINNING_REFUSED "the driver refused the pinned memory for a faster plan"
#define MEMORY_REFUSED "the driver refused the memory for a faster plan"

typedef enum {
  LOOK_FOUND_ROOM,
  LOOK_FOUND_SHORTAGE,
  LOOK_FAILED,
} Look;

static gboolean is_card(const Attempt *attempt, guint index) {
  return !attempt->infos[index]->shares_host_memory;
}

static PlanNeeds needs_of(const Attempt *attempt, guint index) {
  return plan_get_needs(&attempt->plans[index], attempt->infos[index], attempt->request->shape.record_bytes);
}

static void note_free_bytes(Attempt *attempt, guint index, guint64 free_bytes) {
  attempt->shortages[index].device_bytes = MAX(budget_share_of_card(free_bytes), 1);
  attempt->shortages[index].reason = CARD_IN_USE;
}

gboolean step_down_before_placing(Attempt *attempt) {
  gboolean is_short = FALSE;
  for (guint i = 0; i < attempt->count; i++) {
    guint64 free_bytes = 0;
    if (!is_card(attempt, i) || !device_info_ask_free_memory(attempt->infos[i], &free_bytes))
      continue;
    /* No refusal will come, so the driver's own part must be left free from the start. */
    if (needs_of(attempt, i).device > budget_share_of_card(free_bytes)) {
      note_free_bytes(attempt, i, free_bytes);
      is_short = TRUE;
    }
  }
  return is_short;
}

static Look look_at_cards(Attempt *attempt) {
  gboolean is_short = FALSE;
  for (guint i = 0; i < attempt->count; i++) {
    guint64 free_bytes = 0;
    if (!is_card(attempt, i))
      continue;
    if (!device_info_ask_free_memory(attempt->infos[i], &free_bytes) &&
        !free_memory_measure(attempt->devices[i], MEMORY_DEVICE, needs_of(attempt, i).device, &free_bytes, NULL))
      return LOOK_FAILED;
    if (needs_of(attempt, i).device > free_bytes) {
      note_free_bytes(attempt, i, free_bytes);
      is_short = TRUE;
    }
  }
  return is_short ? LOOK_FOUND_SHORTAGE : LOOK_FOUND_ROOM;
}

/* The cards draw on one supply of pinned memory, so the first measures it for all. */
static Look look_at_pinning(Attempt *attempt) {
  guint cards = 0, first = 0;
  guint64 wanted = 0, granted = 0;
  for (guint i = 0; i < attempt->count; i++) {
    if (!is_card(attempt, i))
      continue;
    if (cards++ == 0)
      first = i;
    wanted += needs_of(attempt, i).pinned;
  }
  if (cards == 0)
    return LOOK_FOUND_ROOM;
  if (!free_memory_measure(attempt->devices[first], memory_for(ROLE_PINNED, attempt->infos[first]), wanted, &granted,
                           NULL))
    return LOOK_FAILED;
  if (granted == wanted)
    return LOOK_FOUND_ROOM;
  for (guint i = 0; i < attempt->count; i++) {
    if (!is_card(attempt, i))
      continue;
    Shortage *shortage = &attempt->shortages[i];
    shortage->pinned_bytes = granted / cards;
    shortage->pins_nothing = granted / cards == 0 || granted < wanted / LEAST_SHARE_WORTH_PINNING;
    shortage->reason = PINNING_REFUSED;
  }
  return LOOK_FOUND_SHORTAGE;
}

/* What is left is a gallery that the host cannot hold or pin, which would take too long to measure, or a limit that
 * plain buffers do not meet, such as that of AMD's persistent memory. */
static gboolean guess_at_shortage(Attempt *attempt) {
  const PlanRequest *request = attempt->request;
  gboolean may_rearrange = plan_request_is_auto(request) || request->mode == transfer_mode_get(TRANSFER_RESIDENT);
  if (!may_rearrange && (request->mode->keeps || request->chunk_bytes))
    return FALSE;
  gboolean host_keeps_gallery = FALSE;
  for (guint i = 0; i < attempt->count; i++)
    host_keeps_gallery |= needs_of(attempt, i).host_keeps_gallery;
  for (guint i = 0; i < attempt->count; i++) {
    Shortage *shortage = &attempt->shortages[i];
    shortage->host_refuses_gallery |= host_keeps_gallery;
    if (!host_keeps_gallery)
      shortage->device_bytes = needs_of(attempt, i).device / 2;
    shortage->reason = MEMORY_REFUSED;
  }
  return TRUE;
}

gboolean step_down_after_refusal(Attempt *attempt) {
  Look look = look_at_cards(attempt);
  if (look == LOOK_FOUND_ROOM)
    look = look_at_pinning(attempt);
  return look == LOOK_FOUND_ROOM ? guess_at_shortage(attempt) : look == LOOK_FOUND_SHORTAGE;
}
