/* The ids that a gallery's rows take from the records that replace them. */
#pragma once

#include "gallery/gallery.h"

typedef struct NewIds NewIds;

/* Keeps a reference to `records`, which must have ids. `rows` is an array of guint64, which it takes: the row that each
 * record replaces. Where two replace one row, the later wins. */
NewIds *new_ids_new(RiffleGallery *records, GArray *rows);
void new_ids_free(NewIds *ids);

guint64 new_ids_get_held_bytes(const NewIds *ids);
/* The records that hold the row's new id, with `row` changed to its place among them; or NULL if it has none. */
const RiffleGallery *new_ids_find(const NewIds *ids, guint64 *row);

/* Takes `ids`. Call it at most once, before another thread has the gallery. */
void gallery_set_new_ids(RiffleGallery *gallery, NewIds *ids);
