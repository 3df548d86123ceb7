/* Which record replaces each updated row of a gallery, and so gives it its id. */
#pragma once

#include "gallery/gallery.h"

typedef struct NewIds NewIds;

/* Keeps a reference to `records`. `rows` is an array of guint64, whose reference it takes: the row that each
 * record replaces. Where two replace one row, the later wins. */
NewIds *new_ids_new(RiffleGallery *records, GArray *rows);
void new_ids_free(NewIds *ids);

guint64 new_ids_get_held_bytes(const NewIds *ids);
/* The records that hold the row's new id, with `row` changed to its place among them; or NULL if it has none. */
const RiffleGallery *new_ids_find(const NewIds *ids, guint64 *row);

/* Takes `ids`, whose records must have ids. Call it at most once, before another thread has the gallery. */
void gallery_set_new_ids(RiffleGallery *gallery, NewIds *ids);
