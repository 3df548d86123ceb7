/* What the fields of a JSON record hold, and which of them are the record itself and its id. */
#pragma once

#include "gallery/json/records.h"

#define IRIS_CODES_KEY "iris_codes"
#define IRIS_MASKS_KEY "mask_codes"
#define IRIS_VERSION_KEY "iris_code_version"
#define IRIS_WEIGHTS_KEY "weights"

typedef enum {
  FIELD_OTHER,
  FIELD_LIST, /* an array of numbers, or a string that spells one */
  FIELD_HEX,
  FIELD_IRIS, /* an object that has IRIS_CODES_KEY */
} FieldKind;

FieldKind json_classify(json_object *value);
/* A list, a template, or hex that is too long to be a word. */
gboolean json_is_surely_record(json_object *value);
/* Whether a key is the name that an option gives. `given` may be NULL. */
gboolean json_key_is_named(const char *key, const char *given);

/* Starts as zeros. */
typedef struct {
  char *value_key; /* NULL: the record is its own value */
  char *id_key;    /* or NULL */
  gboolean names_are_ids;
  /* Where the value's key was picked from several with no option's help: the first record, and how well it did. */
  json_object *first;
  int value_rank;
} Fields;

gboolean fields_choose(Fields *fields, const Reading *reading, const JsonRecord *first, GError **error);
/* Asks where a key that the first record left empty turns out to be as likely to hold the record. */
gboolean fields_check_rivals(const Fields *fields, const Reading *reading, json_object *record, GError **error);
/* The keys that reading and checking a record look at. */
GStrv fields_dup_keys(const Fields *fields);
void fields_clear(Fields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fields, fields_clear)
