/* Rotates probes of bits, with their masks, as np.roll would each of their rows. */
#pragma once

#include "gallery/gallery.h"

typedef struct Rotator Rotator;

/* For rows that lie as this gallery's do. `row_bits` must divide their width. */
Rotator *rotator_new(const RiffleGallery *gallery, Rotations rotations, GError **error);
void rotator_free(Rotator *rotator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rotator, rotator_free)

/* How many rotations a probe has, the unrotated one included. It is 1 for a NULL rotator. */
guint32 rotator_count(const Rotator *rotator);
/* Rotations are numbered in the order in which they win ties: by 0, -1, +1, -2, +2... steps. */
static inline gint32 rotation_get_steps(guint32 rotation) {
  return rotation % 2 ? -(gint32)(rotation / 2 + 1) : (gint32)(rotation / 2);
}

/* `row` and `into` are whole records, and do not overlap. */
void rotator_apply(const Rotator *rotator, const guint8 *row, gint32 steps, guint8 *into);
