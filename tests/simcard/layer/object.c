#include "object.h"

/* No address, and no number that a kernel argument is likely to hold. */
#define FIRST_HANDLE ((guintptr)0x51ca4d0000000000)

static const struct {
  const char *noun;
  cl_int invalid;
} kinds[] = {
    [SIMCARD_CONTEXT] = {"context", CL_INVALID_CONTEXT},  [SIMCARD_QUEUE] = {"queue", CL_INVALID_COMMAND_QUEUE},
    [SIMCARD_BUFFER] = {"buffer", CL_INVALID_MEM_OBJECT}, [SIMCARD_SVM] = {"SVM allocation", CL_INVALID_VALUE},
    [SIMCARD_PROGRAM] = {"program", CL_INVALID_PROGRAM},  [SIMCARD_KERNEL] = {"kernel", CL_INVALID_KERNEL},
    [SIMCARD_EVENT] = {"event", CL_INVALID_EVENT},        [SIMCARD_MAPPING] = {"mapping", CL_INVALID_VALUE},
};

typedef struct {
  DestructorCallback function;
  void *user_data;
} Destructor;

static guintptr next_handle = FIRST_HANDLE;
static GPtrArray *spare_handles[SIMCARD_KINDS];
/* Objects whose destructor callbacks wait for a moment at which this thread can give up the lock. */
static _Thread_local Object *unburied;

static GHashTable *objects(void) {
  static GHashTable *by_handle;
  if (!by_handle)
    by_handle = g_hash_table_new(NULL, NULL);
  return by_handle;
}

const char *object_noun(SimcardKind kind) {
  return kinds[kind].noun;
}

void *object_new(SimcardKind kind, gsize size, void (*clear)(void *object)) {
  Object *object = g_malloc0(size);
  *object = (Object){.kind = kind, .refs = 1, .clear = clear};
  return object;
}

void *object_ref(void *object) {
  ((Object *)object)->refs++;
  return object;
}

static void spare_handle(SimcardKind kind, void *handle) {
  if (!spare_handles[kind])
    spare_handles[kind] = g_ptr_array_new();
  g_ptr_array_add(spare_handles[kind], handle);
}

static void *invent_handle(SimcardKind kind) {
  GPtrArray *spares = spare_handles[kind];
  if (card.settings.reuse_handles && spares && spares->len > 0)
    return g_ptr_array_remove_index(spares, spares->len - 1);
  return (void *)next_handle++;
}

static void object_free(Object *object) {
  if (object->clear)
    object->clear(object);
  if (card.settings.reuse_handles && handle_is_invented(object->handle))
    spare_handle(object->kind, object->handle);
  g_free(object);
}

void object_unref(void *object) {
  Object *self = object;
  if (!self || --self->refs > 0)
    return;
  g_hash_table_remove(objects(), self->handle);
  if (self->destructors) {
    self->next_unburied = unburied;
    unburied = self;
  } else
    object_free(self);
}

void *object_attach(void *object) {
  ((Object *)object)->lent++;
  return object_ref(object);
}

void object_detach(void *object) {
  ((Object *)object)->lent--;
  object_unref(object);
}

void objects_bury(void) {
  while (unburied) {
    Object *object = unburied;
    unburied = object->next_unburied;
    for (guint i = object->destructors->len; i > 0; i--) {
      Destructor destructor = g_array_index(object->destructors, Destructor, i - 1);
      callback_begin();
      destructor.function(object->handle, destructor.user_data);
      callback_end();
    }
    g_array_unref(object->destructors);
    object_free(object);
  }
}

void *object_publish(void *object, void *handle) {
  Object *self = object;
  self->handle = handle ? handle : invent_handle(self->kind);
  self->held = 1;
  card.state.live[self->kind]++;
  g_hash_table_insert(objects(), self->handle, self);
  return self->handle;
}

gboolean handle_is_invented(const void *handle) {
  return (guintptr)handle >= FIRST_HANDLE && (guintptr)handle < next_handle;
}

static Object *find(SimcardKind kind, const void *handle, gboolean may_be_lent) {
  Object *object = g_hash_table_lookup(objects(), handle);
  if (object && object->kind == kind && (object->held > 0 || (may_be_lent && object->lent > 0)))
    return object;
  if (!handle || (object && object->kind != kind))
    bad_call(CL_SUCCESS, "the handle is not that of any %s", kinds[kind].noun);
  else
    violation(CL_SUCCESS, "the %s was released, or never made", kinds[kind].noun);
  return NULL;
}

void *object_find(SimcardKind kind, const void *handle) {
  return find(kind, handle, TRUE);
}

cl_int object_release(SimcardKind kind, const void *handle) {
  Object *object = find(kind, handle, FALSE);
  if (!object)
    return kinds[kind].invalid;
  if (--object->held > 0)
    return CL_SUCCESS;
  card.state.live[kind]--;
  if (object->released)
    object->released(object);
  object_unref(object);
  return CL_SUCCESS;
}

cl_int reply_references(Reply reply, const void *object) {
  return REPLY(reply, cl_uint, MAX(((const Object *)object)->held, 1));
}

cl_int call_retain(const char *name, SimcardKind kind, const void *handle) {
  CALL(name);
  TRY(fault);
  Object *object = object_find(kind, handle);
  if (!object)
    return kinds[kind].invalid;
  if (object->held++ == 0) {
    object_ref(object);
    card.state.live[kind]++;
  }
  return CL_SUCCESS;
}

cl_int call_release(const char *name, SimcardKind kind, const void *handle) {
  CALL(name);
  TRY(object_release(kind, handle));
  return fault;
}

cl_int call_get_references(const char *name, SimcardKind kind, const void *handle, Reply reply) {
  CALL(name);
  TRY(fault);
  const Object *object = object_find(kind, handle);
  return object ? reply_references(reply, object) : kinds[kind].invalid;
}

cl_int call_set_destructor(const char *name, SimcardKind kind, const void *handle, DestructorCallback function,
                           void *user_data) {
  CALL(name);
  TRY(fault);
  Object *object = object_find(kind, handle);
  if (!object)
    return kinds[kind].invalid;
  if (!function)
    return bad_call(CL_INVALID_VALUE, "the callback is NULL");
  if (!object->destructors)
    object->destructors = g_array_new(FALSE, FALSE, sizeof(Destructor));
  Destructor destructor = {function, user_data};
  g_array_append_val(object->destructors, destructor);
  return CL_SUCCESS;
}
