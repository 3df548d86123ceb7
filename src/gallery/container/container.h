/* A container is a file of named arrays: .npz, safetensors or HDF5. Each kind gives these operations. */
#pragma once

#include "gallery/binary/array.h"
#include "gallery/reader.h"

/* An open container. Only one thread uses it, and only until the array is picked. */
typedef struct {
  Source *file;
  const Reading *reading;
  GPtrArray *names; /* of its arrays */
  gpointer state;   /* the kind's own */
} Container;

/* The array that an operation is about. */
typedef struct {
  guint index;       /* in `names` */
  const char *label; /* "FILE:NAME", for messages */
  ArrayHeader header;
} Member;

struct ContainerKind {
  /* Fills `names` and `state`. */
  gboolean (*open)(Container *container, GError **error);
  /* Fills the member's header. */
  gboolean (*describe)(Container *container, Member *member, GError **error);
  /* The bytes of a described array of numbers or strings, with at least its first `rows` rows. They outlive the
   * container, and any thread may read them. It may amend the header. */
  Source *(*open_array)(Container *container, Member *member, guint64 rows, GError **error);
  /* Follows `open`, even if that failed. */
  void (*close)(Container *container);
};

/* Fails with a message about one array. */
#define refuse_member(member, error, format, ...)                                                                      \
  fail(error, RIFFLE_ERROR_INPUT, "%s: " format, (member)->label, ##__VA_ARGS__)

gboolean container_has_array(const Container *container, const char *name);
