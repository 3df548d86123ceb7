/* Steps through the outer arrays and objects of a JSON file, and has json-c parse the values within them one by one. A
 * whole file would take json-c some twenty times its size in memory, and would lose the records whose names repeat. */
#pragma once

#include "gallery/reader.h"
#include "support/json.h"

typedef struct {
  guint64 offset, line;
} JsonPlace;

#define JSON_START ((JsonPlace){.offset = 0, .line = 1})

/* An array or an object that a cursor is in. All zeros stands for the file itself, whose values have no commas. */
typedef struct {
  char closing;
  gboolean has_begun;
} JsonLevel;

/* After a failure every function acts as at the end of the file, and `json_cursor_check` reports the cause. */
typedef struct JsonCursor JsonCursor;

JsonCursor *json_cursor_new(Reading *reading, JsonPlace place);
/* For the last pass over a file, from its start. What gzip or a pipe gives this one is not kept. */
JsonCursor *json_cursor_new_last(Reading *reading);
void json_cursor_free(JsonCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonCursor, json_cursor_free)

gboolean json_cursor_check(const JsonCursor *cursor, GError **error);

/* Skips spaces, and returns the byte that follows them, or EOF. */
int json_cursor_peek(JsonCursor *cursor);
JsonPlace json_cursor_get_place(const JsonCursor *cursor);

/* Steps into the array or object that comes next. */
JsonLevel json_cursor_enter(JsonCursor *cursor);
/* Moves to the level's next value, or else out of the level. In an object, it sets `name` to the value's key. */
gboolean json_cursor_next(JsonCursor *cursor, JsonLevel *level, GString *name);
/* Each passes over a value. JSON's null is NULL too. */
json_object *json_cursor_read(JsonCursor *cursor);
void json_cursor_skip(JsonCursor *cursor);
/* Fails unless the file ends here. */
void json_cursor_expect_end(JsonCursor *cursor);
