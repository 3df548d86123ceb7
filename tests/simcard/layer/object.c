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

static guintptr next_handle = FIRST_HANDLE;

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

void object_unref(void *object) {
  Object *self = object;
  if (!self || --self->refs > 0)
    return;
  g_hash_table_remove(objects(), self->handle);
  if (self->clear)
    self->clear(self);
  g_free(self);
}

void *object_publish(void *object, void *handle) {
  Object *self = object;
  self->handle = handle ? handle : (void *)next_handle++;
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

cl_int call_retain(const char *name, SimcardKind kind, const void *handle) {
  CALL(name);
  TRY(fault);
  Object *object = find(kind, handle, FALSE);
  if (!object)
    return kinds[kind].invalid;
  object->held++;
  return CL_SUCCESS;
}

cl_int call_release(const char *name, SimcardKind kind, const void *handle) {
  CALL(name);
  TRY(object_release(kind, handle));
  return fault;
}
