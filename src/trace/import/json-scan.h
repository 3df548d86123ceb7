/* Parses one JSON value where it lies, and allocates nothing for it. json-c, which builds an object for each member,
 * takes ten times as long over a trace.
 *
 * Like json-c it also takes NaN and Infinity, a comma before a closing bracket, and control characters in strings. */
#pragma once

#include <glib.h>

/* Deeper JSON is no trace. */
#define DEEPEST_NESTING 32

typedef enum {
  JSON_NULL,
  JSON_FALSE,
  JSON_TRUE,
  JSON_NUMBER,
  JSON_STRING,
  JSON_ARRAY,
  JSON_OBJECT,
} JsonType;

/* The values inside an array or an object follow it in memory. */
typedef struct {
  char *key; /* of a member; else NULL */
  union {
    char *text;   /* of a string, with its escapes undone. Of a number it is `length` bytes, with no 0 after them */
    guint64 keys; /* of an object: the `json_key_bit` of each member, so that one that it lacks needs no search */
  };
  guint32 key_length, length;
  guint32 extent; /* how many values it is, with all those inside it */
  JsonType type;
} JsonValue;

static inline guint64 json_key_bit(const char *key, gsize length) {
  return length ? (guint64)1 << ((guchar)key[0] + 5 * (gsize)(guchar)key[length - 1] + 11 * length) % 64 : 1;
}

#define FOR_EACH_JSON_VALUE(name, container)                                                                           \
  for (const JsonValue *name = (container) + 1; /* NOLINT(bugprone-macro-parentheses) */                               \
       (name) < (container) + (container)->extent; (name) += (name)->extent)

typedef enum {
  JSON_SCAN_DONE,
  JSON_SCAN_INCOMPLETE, /* the text ends before the value does */
  JSON_SCAN_TOO_DEEP,
  JSON_SCAN_DAMAGED,
} JsonScanStatus;

/* Starts as zeros. */
typedef struct {
  JsonValue *values; /* the first is the whole, and they last until the next scan or until the text changes */
  guint32 count, room;
  /* These tell of the last scan. */
  char *next;         /* where it stopped */
  guint64 lines;      /* how many line ends it passed */
  const char *damage; /* what it expected there */
  gboolean has_escapes;
} JsonScan;

void json_scan_clear(JsonScan *scan);

/* The scanner reads ahead, by up to this many bytes. */
#define JSON_SCAN_PADDING 8

/* `end` must point at JSON_SCAN_PADDING zeros, less than 4 GiB on. The text is changed only where the result is
 * JSON_SCAN_DONE. */
JsonScanStatus json_scan(JsonScan *scan, char *text, const char *end);
