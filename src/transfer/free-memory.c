#include "transfer/free-memory.h"

#include "support/error.h"
#include "support/units.h"

/* No plan asks for a larger block unless the user does. */
#define LARGEST_PIECE GIB
#define SMALLEST_PIECE (4 * KIB)
/* The search ends with pieces of one part in so many of what it has found. */
#define PRECISION 64

/* Drivers allocate lazily, so only a piece that has been used counts. */
static Buffer *try_piece(Device *device, Memory memory, guint64 bytes, GError **error) {
  return memory_is_pinned(memory) ? memory_allocate_mapped(device, memory, bytes, error)
                                  : memory_allocate_touched(device, memory, bytes, error);
}

static gboolean take_pieces(Device *device, Memory memory, guint64 wanted, guint64 *granted, GError **error) {
  g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
  guint64 bytes = MIN(LARGEST_PIECE, device_get_info(device)->largest_buffer);
  for (*granted = 0; *granted < wanted;) {
    g_autoptr(GError) cause = NULL;
    bytes = MIN(bytes, wanted - *granted);
    Buffer *piece = try_piece(device, memory, bytes, &cause);
    if (piece) {
      g_ptr_array_add(pieces, piece);
      *granted += bytes;
      continue;
    }
    if (!g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY)) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
    bytes /= 2;
    if (bytes < MAX(SMALLEST_PIECE, *granted / PRECISION))
      break;
  }
  return TRUE;
}

gboolean free_memory_measure(Device *device, Memory memory, guint64 wanted, guint64 *granted, GError **error) {
  Budget *budget = device_get_budget(device), before = *budget;
  *budget = (Budget){.limit = {G_MAXUINT64, G_MAXUINT64}};
  gboolean measured = take_pieces(device, memory, wanted, granted, error);
  *budget = before;
  return measured;
}
