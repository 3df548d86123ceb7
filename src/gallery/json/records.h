/* The records of a JSON file, in whichever form it lays them out. */
#pragma once

#include "gallery/json/cursor.h"

typedef struct {
  json_object *value;  /* an object of fields, or a bare list or hash */
  const GString *name; /* its key in an object of records, or its label in pandas' index; else NULL */
  guint64 line;
  gboolean is_whole_file; /* it is an object, and the only one */
} JsonRecord;

typedef struct JsonRecords JsonRecords;

/* Starts a first pass, which is for a look at the first record. */
JsonRecords *json_records_open(Reading *reading, GError **error);
void json_records_free(JsonRecords *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonRecords, json_records_free)

/* Starts the second and last pass, whose records may lack any field but those in `keys`. */
void json_records_restart(JsonRecords *records, const char *const *keys);
/* The record lasts until the next. NULL at the end, or after a failure, which `json_records_check` then reports. */
const JsonRecord *json_records_next(JsonRecords *records);
gboolean json_records_check(const JsonRecords *records, GError **error);

/* Whether one line holds each record, so that a message needs to give only that. */
gboolean json_records_are_lines(const JsonRecords *records);
