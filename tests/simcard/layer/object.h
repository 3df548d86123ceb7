/* What a handle stands for. The program's references are counted apart from the card's own, so that a leak or a use
 * after release shows at once. All of it needs the card's lock. */
#pragma once

#include "card.h"

typedef struct Object Object;

struct Object {
  SimcardKind kind;
  void *handle;
  guint held; /* by the program */
  guint lent; /* to callbacks now running */
  guint refs; /* by the card, with one for all of `held` */
  void (*released)(void *object);
  void (*clear)(void *object);
};

const char *object_noun(SimcardKind kind);

/* Returns a zeroed struct of `size` bytes that starts with its Object, and has one reference. */
void *object_new(SimcardKind kind, gsize size, void (*clear)(void *object));
void *object_ref(void *object);
void object_unref(void *object);
/* Hands one reference to the program, under the driver's handle or, for NULL, one that is never used again. */
void *object_publish(void *object, void *handle);
gboolean handle_is_invented(const void *handle);

/* Reports a handle that the program does not hold, and returns NULL. */
void *object_find(SimcardKind kind, const void *handle);
cl_int object_release(SimcardKind kind, const void *handle);

/* Whole calls, which take the lock. */
cl_int call_retain(const char *name, SimcardKind kind, const void *handle);
cl_int call_release(const char *name, SimcardKind kind, const void *handle);

#define DEFINE_RETAIN_AND_RELEASE(Name, Handle, kind)                                                                  \
  static cl_int retain(Handle handle) {                                                                                \
    return call_retain("clRetain" #Name, kind, handle);                                                                \
  }                                                                                                                    \
  static cl_int release(Handle handle) {                                                                               \
    return call_release("clRelease" #Name, kind, handle);                                                              \
  }
