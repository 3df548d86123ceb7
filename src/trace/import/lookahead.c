#include "trace/import/lookahead.h"

#include "support/parallel.h"

#include <string.h>

#define LINES_A_PIECE 256
#define SHORTEST_EVENT_BYTES 32

typedef struct {
  const char *begin, *end; /* of the line, then of its event; `end` is NULL where it has none */
  StoredEvent event;
} Line;

struct Lookahead {
  GArray *lines;
  guint next;
};

Lookahead *lookahead_new(void) {
  Lookahead *lookahead = g_new(Lookahead, 1);
  *lookahead = (Lookahead){.lines = g_array_new(FALSE, TRUE, sizeof(Line))};
  return lookahead;
}

void lookahead_free(Lookahead *lookahead) {
  g_array_unref(lookahead->lines);
  g_free(lookahead);
}

/* Half of the events that Riffle writes are the ends of flows, which tell a reader nothing, and would take a quarter of
 * its time. Returns NULL for whatever differs from what the writer makes. */
static const char *skip_flow(const char *text) {
  static const char source[] = "{\"ph\":\"s\",\"name\":\"enqueue\",", target[] = "{\"ph\":\"f\",\"name\":\"enqueue\",";
  const gsize length = sizeof source - 1;
  if (strncmp(text, source, length) != 0 && strncmp(text, target, length) != 0)
    return NULL;
  text += length + strspn(text + length, "\"abcdefilopstw:,.-0123456789");
  return *text == '}' ? text + 1 : NULL;
}

static gboolean parse_lines(guint64 first, guint64 count, gpointer data, GError **error) {
  const Lookahead *lookahead = data;
  json_tokener *tokener = json_tokener_new_ex(DEEPEST_NESTING);
  for (guint64 i = first; i < first + count; i++) {
    Line *line = &g_array_index(lookahead->lines, Line, i);
    int length = (int)(line->end - line->begin);
    line->end = skip_flow(line->begin);
    if (line->end)
      continue;
    json_tokener_reset(tokener);
    g_autoptr(json_object) object = json_tokener_parse_ex(tokener, line->begin, length);
    if (!object)
      continue;
    line->end = line->begin + json_tokener_get_parse_end(tokener);
    line->event = stored_event_from_json(object);
    /* Metadata needs its object, so the reader parses it for itself. */
    if (line->event.type == STORED_METADATA)
      line->end = NULL;
  }
  json_tokener_free(tokener);
  return TRUE;
}

void lookahead_parse(Lookahead *lookahead, const char *block, const char *end) {
  lookahead->next = 0;
  g_array_set_size(lookahead->lines, 0);
  for (const char *begin = block, *stop; (stop = memchr(begin, '\n', end - begin)); begin = stop + 1) {
    if (*begin == '{' && stop - begin >= SHORTEST_EVENT_BYTES)
      g_array_append_vals(lookahead->lines, &(Line){.begin = begin, .end = stop}, 1);
  }
  parallel_for(lookahead->lines->len, LINES_A_PIECE, parse_lines, lookahead, NULL);
}

const StoredEvent *lookahead_take(Lookahead *lookahead, const char **text) {
  for (; lookahead->next < lookahead->lines->len; lookahead->next++) {
    const Line *line = &g_array_index(lookahead->lines, Line, lookahead->next);
    if (line->begin > *text)
      break;
    if (line->begin == *text && line->end) {
      *text = line->end;
      return &line->event;
    }
  }
  return NULL;
}
