/* What the fields of a JSON record hold, and which of them are the record itself and its id. */
#pragma once

#include "gallery/json/records.h"

#define IRIS_CODES_KEY "iris_codes"
#define IRIS_MASKS_KEY "mask_codes"
#define IRIS_VERSION_KEY "iris_code_version"
#define IRIS_WEIGHTS_KEY "weights"
/* All four, and then NULL. */
extern const char *const iris_keys[];

typedef enum {
  FIELD_OTHER,
  FIELD_LIST, /* an array of numbers, or a string that spells one */
  FIELD_HEX,
  FIELD_IRIS, /* an object that has IRIS_CODES_KEY */
} FieldKind;

FieldKind json_classify(json_object *value);
/* Whether a key is the name that an option gives. `given` may be NULL. */
gboolean json_key_is_named(const char *key, const char *given);

/* Starts as zeros. */
typedef struct {
  char *value_key; /* NULL: the record is its own value */
  char *id_key;    /* or NULL */
  gboolean names_are_ids;
} Fields;

gboolean fields_choose(Fields *fields, const Reading *reading, const JsonRecord *first, GError **error);
void fields_clear(Fields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fields, fields_clear)
