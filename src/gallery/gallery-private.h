/* What the files that make up RiffleGallery share. */
#pragma once

#include "gallery/gallery-file.h"
#include "gallery/new-ids.h"

/* The masks are read in the order that the gallery's model has by itself. Where pairing has moved that file's bits, the
 * other members move theirs in the same way; see Layout. */
typedef struct {
  RiffleGallery *rows; /* NULL: no masks. No other gallery shares it */
  guint swapped_word_bytes;
  gboolean reverses_bits;
  int rotation;
} Masks;

struct RiffleGallery {
  char *name;
  GArray *files;  /* of GalleryFile */
  GArray *starts; /* of guint64: each file's first record */
  guint model;    /* the file whose shape and order the others follow */
  guint64 records;
  Ids ids; /* from a file of labels, which overrides the files' own */
  guint64 id_bytes, labelled_records;
  NewIds *new_ids; /* of updated rows, which override all others; or NULL */
  Masks masks;
  GPtrArray *warnings;
  GArray *origins; /* the paths that were opened, and what they led to */
};

static inline GalleryFile *gallery_get_file(const RiffleGallery *gallery, guint index) {
  return &g_array_index(gallery->files, GalleryFile, index);
}

static inline const GalleryFile *gallery_get_model(const RiffleGallery *gallery) {
  return gallery_get_file(gallery, gallery->model);
}

RiffleGallery *gallery_new(void);
/* The copy shares the sources, and its readings can be changed. */
RiffleGallery *gallery_copy(const RiffleGallery *gallery);
/* Takes over what `file` holds. */
void gallery_add_file(RiffleGallery *gallery, GalleryFile *file);
void gallery_add_origin(RiffleGallery *gallery, const char *path, FileMark mark);
/* As `gallery_read`, but without the masks. */
gboolean gallery_read_files(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error);

/* Chooses the model of a new gallery, and makes its other files and its masks read as that does. */
gboolean gallery_align(RiffleGallery *gallery, GError **error);
/* Call it when readings have changed, since that of a 1-D array decides how many records it has. */
void gallery_count_records(RiffleGallery *gallery);

/* Gives the gallery the masks that its files hold, if they hold any. */
gboolean masks_take_from_files(RiffleGallery *gallery, GError **error);
/* Makes the masks, if any, read as the gallery's model now does, or fails where they do not fit it. */
gboolean masks_align(RiffleGallery *gallery, GError **error);
/* Fails where only one of the two has masks. Where either is empty, `rows` gains or loses its masks instead. */
gboolean masks_follow(RiffleGallery *rows, const RiffleGallery *gallery, GError **error);
gboolean masks_read_records(const RiffleGallery *gallery, guint64 first, guint64 count, guint8 *into, GError **error);
