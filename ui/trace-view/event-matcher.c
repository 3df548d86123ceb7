#include "trace-view/event-matcher.h"

#include "chart/words.h"
#include "support/error.h"

#include <math.h>
#include <string.h>

#define MAX_WORDS 30
#define KNOWN (1U << MAX_WORDS)
#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* Names are as case folding leaves them. A list ends with a NULL name, whose factor is that of a bare number, or 0
 * where a unit is needed. */
typedef struct {
  const char *name;
  double factor;
} Unit;

static const Unit times[] = {{"ns", 1},  {"us", 1e3},   {"\u03bcs", 1e3}, {"ms", 1e6},
                             {"s", 1e9}, {"min", 6e10}, {NULL, 0}};
static const Unit sizes[] = {{"b", 1},     {"bytes", 1}, {"k", KIB}, {"kib", KIB}, {"kb", 1e3}, {"m", MIB},
                             {"mib", MIB}, {"mb", 1e6},  {"g", GIB}, {"gib", GIB}, {"gb", 1e9}, {NULL, 1}};
static const Unit rates[] = {{"b/s", 1},     {"kb/s", 1e3},  {"mb/s", 1e6},  {"gb/s", 1e9}, {"tb/s", 1e12},
                             {"kib/s", KIB}, {"mib/s", MIB}, {"gib/s", GIB}, {NULL, 0}};
static const Unit counts[] = {{NULL, 1}};

typedef enum {
  QUANTITY_DURATION,
  QUANTITY_START,
  QUANTITY_BYTES,
  QUANTITY_RATE,
  QUANTITY_CHUNK,
  QUANTITY_RECORD,
  QUANTITY_BUFFER,
  QUANTITY_COUNT
} Quantity;

static const struct {
  const char *name;
  const Unit *units;
  const char *example;
} quantities[QUANTITY_COUNT] = {
    [QUANTITY_DURATION] = {.name = "duration", .units = times, .example = "> 5 ms"},
    [QUANTITY_START] = {.name = "start", .units = times, .example = "> 1.5 s"},
    [QUANTITY_BYTES] = {.name = "bytes", .units = sizes, .example = ">= 1 MiB"},
    [QUANTITY_RATE] = {.name = "rate", .units = rates, .example = "< 10 GB/s"},
    [QUANTITY_CHUNK] = {.name = "chunk", .units = counts, .example = "= 3"},
    [QUANTITY_RECORD] = {.name = "record", .units = counts, .example = "= 1200"},
    [QUANTITY_BUFFER] = {.name = "buffer", .units = counts, .example = "= A"},
};

/* A comparison is the set of outcomes that it accepts. */
enum {
  LESS = 1,
  EQUAL = 2,
  GREATER = 4
};

typedef struct {
  Quantity quantity;
  guint comparison;
  double value;
} Condition;

struct EventMatcher {
  GPtrArray *words;
  GArray *conditions;
  GHashTable *found; /* a lasting text -> KNOWN, and a bit for each word that it holds */
};

static const char *skip_spaces(const char *text) {
  return text + strspn(text, " \t");
}

/* Returns 0, and stays where it is, if there is none. */
static guint read_comparison(const char **next) {
  static const struct {
    const char *sign;
    guint comparison;
  } signs[] = {{"<=", LESS | EQUAL}, {">=", GREATER | EQUAL}, {"!=", LESS | GREATER}, {"==", EQUAL}, {"=", EQUAL},
               {"<", LESS},          {">", GREATER}};
  for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
    if (g_str_has_prefix(*next, signs[i].sign)) {
      *next = skip_spaces(*next + strlen(signs[i].sign));
      return signs[i].comparison;
    }
  }
  return 0;
}

static gboolean ends_word(const char *text) {
  return !*text || g_ascii_isspace(*text);
}

/* Commas may group thousands, as the window writes them. */
static gboolean read_number(const char **next, double *number) {
  g_autoptr(GString) plain = g_string_new(NULL);
  const char *end = *next;
  for (; g_ascii_isdigit(*end) || *end == '.' || (*end == ',' && strspn(end + 1, DIGITS) == 3); end++) {
    if (*end != ',')
      g_string_append_c(plain, *end);
  }
  if (*end == 'e' && g_ascii_isdigit(end[1])) {
    gsize length = 1 + strspn(end + 1, DIGITS);
    g_string_append_len(plain, end, (gssize)length);
    end += length;
  }
  char *rest = NULL;
  *number = g_ascii_strtod(plain->str, &rest);
  *next = end;
  return plain->len > 0 && !*rest;
}

static gboolean is_buffer_letter(Quantity quantity, const char *text) {
  return quantity == QUANTITY_BUFFER && g_ascii_islower(*text) && ends_word(text + 1);
}

static gboolean read_value(const char **next, Condition *condition) {
  if (is_buffer_letter(condition->quantity, *next)) {
    condition->value = *(*next)++ - 'a' + 1;
    return TRUE;
  }
  if (!read_number(next, &condition->value))
    return FALSE;
  const char *word = skip_spaces(*next);
  const Unit *unit = quantities[condition->quantity].units;
  while (unit->name && !(g_str_has_prefix(word, unit->name) && ends_word(word + strlen(unit->name))))
    unit++;
  if (unit->name)
    *next = word + strlen(unit->name);
  /* Every quantity is a whole number of its least unit, and 0.3 ms must equal 300,000 ns. */
  condition->value = round(condition->value * unit->factor);
  return unit->factor > 0 && ends_word(*next);
}

static Quantity find_quantity(const char *name, gsize length) {
  Quantity quantity = 0;
  while (quantity < QUANTITY_COUNT &&
         !(strlen(quantities[quantity].name) == length && g_str_has_prefix(name, quantities[quantity].name)))
    quantity++;
  return quantity;
}

static gboolean read_word(EventMatcher *matcher, const char **next, GError **error) {
  if (matcher->words->len == MAX_WORDS)
    return fail(error, RIFFLE_ERROR_USAGE, "Use at most %d words", MAX_WORDS);
  gsize length = strcspn(*next, " \t");
  g_ptr_array_add(matcher->words, g_strndup(*next, length));
  *next += length;
  return TRUE;
}

static gboolean read_term(EventMatcher *matcher, const char **next, GError **error) {
  gsize length = strspn(*next, LETTERS);
  const char *value = skip_spaces(*next + length);
  Condition condition = {.quantity = find_quantity(*next, length), .comparison = read_comparison(&value)};
  if (condition.quantity == QUANTITY_COUNT) {
    if (condition.comparison && g_ascii_isdigit(*value))
      return fail(error, RIFFLE_ERROR_USAGE, "Try duration > 5 ms, or start, bytes, rate, chunk, record or buffer");
    return read_word(matcher, next, error);
  }
  /* "chunk 3" and "buffer A" need no sign. */
  gboolean is_named = quantities[condition.quantity].units == counts && value > *next + length &&
                      (g_ascii_isdigit(*value) || is_buffer_letter(condition.quantity, value));
  if (!condition.comparison && !is_named)
    return read_word(matcher, next, error);
  condition.comparison = condition.comparison ? condition.comparison : EQUAL;
  if (!read_value(&value, &condition))
    return fail(error, RIFFLE_ERROR_USAGE, "Write it as in “%s %s”", quantities[condition.quantity].name,
                quantities[condition.quantity].example);
  g_array_append_val(matcher->conditions, condition);
  *next = value;
  return TRUE;
}

EventMatcher *event_matcher_new(const char *text, GError **error) {
  g_autoptr(EventMatcher) matcher = g_new(EventMatcher, 1);
  *matcher = (EventMatcher){.words = g_ptr_array_new_with_free_func(g_free),
                            .conditions = g_array_new(FALSE, FALSE, sizeof(Condition)),
                            .found = g_hash_table_new(NULL, NULL)};
  g_autofree char *folded = g_utf8_casefold(text, -1);
  for (const char *next = skip_spaces(folded); *next; next = skip_spaces(next)) {
    if (!read_term(matcher, &next, error))
      return NULL;
  }
  return g_steal_pointer(&matcher);
}

void event_matcher_free(EventMatcher *matcher) {
  g_ptr_array_unref(matcher->words);
  g_array_unref(matcher->conditions);
  g_hash_table_unref(matcher->found);
  g_free(matcher);
}

gboolean event_matcher_is_empty(const EventMatcher *matcher) {
  return matcher->words->len == 0 && matcher->conditions->len == 0;
}

static guint words_in(EventMatcher *matcher, const char *text) {
  guint bits = text ? GPOINTER_TO_UINT(g_hash_table_lookup(matcher->found, text)) : KNOWN;
  if (bits)
    return bits;
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *folded = g_utf8_casefold(valid, -1);
  bits = KNOWN;
  for (guint i = 0; i < matcher->words->len; i++)
    bits |= (guint)(strstr(folded, matcher->words->pdata[i]) != NULL) << i;
  g_hash_table_insert(matcher->found, (gpointer)text, GUINT_TO_POINTER(bits));
  return bits;
}

/* NAN where the event has no such quantity. Of a chunk's records it gives the first. */
static double measure(const Event *event, Quantity quantity) {
  switch (quantity) {
  case QUANTITY_DURATION:
    return (double)(event->end - event->begin);
  case QUANTITY_START:
    return (double)event->begin;
  case QUANTITY_BYTES:
    return event->bytes ? (double)event->bytes : NAN;
  case QUANTITY_RATE:
    return event_get_rate(event) > 0 ? round(event_get_rate(event)) : NAN;
  case QUANTITY_CHUNK:
    return event->chunk.load ? (double)event->chunk.number : NAN;
  case QUANTITY_RECORD:
    return event->chunk.load ? (double)event->chunk.first_record : NAN;
  default:
    return event->chunk.buffer ? (double)event->chunk.buffer : NAN;
  }
}

/* A chunk meets a condition on records if any of its records does. */
static gboolean meets(const Event *event, const Condition *condition) {
  double least = measure(event, condition->quantity), value = condition->value;
  double most = condition->quantity == QUANTITY_RECORD ? least + (double)event->chunk.records - 1 : least;
  guint outcomes =
      (least < value ? LESS : 0) | (least <= value && value <= most ? EQUAL : 0) | (most > value ? GREATER : 0);
  return (outcomes & condition->comparison) != 0;
}

gboolean event_matcher_passes(EventMatcher *matcher, const Event *event, const char *lane_title) {
  for (guint i = 0; i < matcher->conditions->len; i++) {
    if (!meets(event, &g_array_index(matcher->conditions, Condition, i)))
      return FALSE;
  }
  const char *texts[] = {event_get_name(event),
                         event->label,
                         lane_title,
                         event_kind_name(event->kind),
                         event->memory ? memory_name(event->memory) : NULL,
                         event->status < 0 ? "failed" : NULL};
  guint every_word = (1U << matcher->words->len) - 1, bits = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(texts) && bits != every_word; i++)
    bits |= words_in(matcher, texts[i]) & ~KNOWN;
  return bits == every_word;
}
