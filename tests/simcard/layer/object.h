/* What a handle stands for. The program's references are counted apart from the card's own, so that a leak or a use
 * after release shows at once. All of it needs the card's lock. */
#pragma once

#include "card.h"

typedef struct Object Object;

struct Object {
  SimcardKind kind;
  void *handle;
  guint held; /* by the program */
  guint lent; /* to callbacks now running, and to objects that retain it, so that its handle stays valid */
  guint refs; /* by the card, with one for all of `held` */
  void (*released)(void *object);
  void (*clear)(void *object);
  GArray *destructors; /* NULL until one is set */
  Object *next_unburied;
};

typedef void(CL_CALLBACK *DestructorCallback)(void *handle, void *user_data);

const char *object_noun(SimcardKind kind);

/* Returns a zeroed struct of `size` bytes that starts with its Object, and has one reference. */
void *object_new(SimcardKind kind, gsize size, void (*clear)(void *object));
void *object_ref(void *object);
void object_unref(void *object);
/* A reference that also keeps the handle valid, as a kernel has to its program. */
void *object_attach(void *object);
void object_detach(void *object);
/* Calls the destructor callbacks of the objects that this thread has ended, and frees those. It gives up the lock. */
void objects_bury(void);
/* Hands one reference to the program, under the driver's handle or, for NULL, one that the card invents. */
void *object_publish(void *object, void *handle);
gboolean handle_is_invented(const void *handle);

/* Reports a handle that the program does not hold, and returns NULL. */
void *object_find(SimcardKind kind, const void *handle);
cl_int object_release(SimcardKind kind, const void *handle);
/* The answer to a query of its reference count, which leaves out the card's own references. */
cl_int reply_references(Reply reply, const void *object);

/* Whole calls, which take the lock. */
cl_int call_retain(const char *name, SimcardKind kind, const void *handle);
cl_int call_release(const char *name, SimcardKind kind, const void *handle);
cl_int call_get_references(const char *name, SimcardKind kind, const void *handle, Reply reply);
cl_int call_set_destructor(const char *name, SimcardKind kind, const void *handle, DestructorCallback function,
                           void *user_data);

#define DEFINE_RETAIN_AND_RELEASE(Name, Handle, kind)                                                                  \
  static cl_int retain(Handle handle) {                                                                                \
    return call_retain("clRetain" #Name, kind, handle);                                                                \
  }                                                                                                                    \
  static cl_int release(Handle handle) {                                                                               \
    return call_release("clRelease" #Name, kind, handle);                                                              \
  }
