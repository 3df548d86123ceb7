#include "gallery/text/list.h"

#include "gallery/text/cell.h"

#include <string.h>

#define SPACES " \t\r\n"
#define NAME_LETTERS G_CSET_a_2_z G_CSET_DIGITS "._"

/* The items of a list, which `items_next` cuts out of a copy. */
typedef struct {
  char *copy;
  char *next; /* NULL after the last */
  gboolean has_commas, is_nested;
} Items;

static void items_clear(Items *items) {
  g_free(items->copy);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Items, items_clear)

/* What follows the name of a call, such as "array(" or "np.float32("; else `text`. */
static const char *skip_call(const char *text) {
  gsize name = g_ascii_islower(*text) ? strspn(text, NAME_LETTERS) : 0;
  return name > 0 && text[name] == '(' ? text + name + 1 : text;
}

gboolean list_opens(const char *text) {
  const char *bracket = skip_call(text);
  if (!*bracket || !strchr(bracket == text ? "[{(" : "[", *bracket))
    return FALSE;
  const char *first = skip_call(bracket + 1 + strspn(bracket + 1, "[{" SPACES));
  char *end = NULL;
  g_ascii_strtod(first, &end);
  return end > first || g_str_has_prefix(first, "np.") || g_ascii_strncasecmp(first, "true", 4) == 0 ||
         g_ascii_strncasecmp(first, "false", 5) == 0;
}

/* Takes off one pair of brackets, or returns NULL. */
static char *unwrap(char *text) {
  gsize length = strlen(text);
  int closing = *text == '[' ? ']' : *text == '{' ? '}' : *text == '(' ? ')' : 0;
  if (!closing || text[length - 1] != closing)
    return NULL;
  text[length - 1] = '\0';
  return g_strchomp(text + 1 + strspn(text + 1, SPACES));
}

static gboolean items_open(Items *items, const char *cell) {
  const char *start = skip_call(cell);
  items->copy = g_strdup(start);
  if (start != cell) {
    /* A type or a shape may follow the list within the call. */
    char *last = strrchr(items->copy, ']');
    if (!last || !g_str_has_suffix(last, ")"))
      return FALSE;
    last[1] = '\0';
  }
  char *inside = unwrap(items->copy);
  if (!inside)
    return FALSE;
  /* A model that is given one text returns a matrix of one row. */
  char *row = *inside != '(' && !strpbrk(inside + (*inside != '\0'), "[{") ? unwrap(inside) : NULL;
  inside = row ? row : inside;
  items->is_nested = strpbrk(inside, "[{") != NULL;
  items->has_commas = strchr(inside, ',') != NULL;
  items->next = *inside ? inside : NULL;
  return TRUE;
}

/* NumPy 2 prints its scalars as "np.float32(0.1)" and "np.True_". */
static char *unwrap_scalar(char *item) {
  if (!g_str_has_prefix(item, "np."))
    return item;
  char *number = (char *)skip_call(item), *last = item + strlen(item) - 1;
  if (*last != (number > item ? ')' : '_'))
    return item;
  *last = '\0';
  return number > item ? number : item + strlen("np.");
}

static const char *items_next(Items *items) {
  if (!items->next)
    return NULL;
  char *item = items->next + strspn(items->next, SPACES), *end = item + strcspn(item, items->has_commas ? "," : SPACES);
  items->next = *end ? end + 1 : NULL;
  *end = '\0';
  return unwrap_scalar(g_strchomp(item));
}

/* pgvector's sparsevec: "{1:0.5,7:2}/100". */
static gboolean is_sparse(const char *cell) {
  const char *end = *cell == '{' ? strstr(cell, "}/") : NULL;
  return end && cell_count_integer(end + 2) > 0;
}

guint list_count_numbers(const char *cell) {
  g_auto(Items) items = {0};
  if (!list_opens(cell) || !items_open(&items, cell))
    return is_sparse(cell);
  guint count = 0, numbers = 0;
  for (const char *item; (item = items_next(&items)); count++)
    numbers += items.is_nested || strchr(item, ';') || cell_parse_number(item, NULL) || cell_is_missing_mark(item);
  /* Accountants write a loss as "(1.5)" or "(1,500)". */
  gboolean is_loss = *cell == '(' && !strstr(cell, ", ");
  return numbers * 2 > count && !is_loss ? count : 0;
}

static gboolean open_record(Items *items, const Reading *reading, const char *cell, const char *place, GError **error) {
  if (!*cell)
    return refuse(reading->source, error, "%s: has no list; every record needs its numbers", place);
  if (is_sparse(cell))
    return refuse(reading->source, error, "%s: holds a sparsevec; copy it with all its numbers, cast with ::vector",
                  place);
  if (!items_open(items, cell))
    return refuse(reading->source, error, "%s: '%s' is not a list of numbers, such as [0.5, 2]", place,
                  excerpt(cell, -1).text);
  if (strstr(cell, "..."))
    return refuse(reading->source, error,
                  "%s: the list has '...' in place of most of its numbers, as NumPy prints a long array; save it "
                  "again after .tolist(), or with np.save",
                  place);
  if (items->is_nested)
    return refuse(reading->source, error, "%s: holds a list of lists; each record needs one flat list", place);
  if (!items->next)
    return refuse(reading->source, error, "%s: the list is empty; every record needs its numbers", place);
  return TRUE;
}

gboolean lists_start(Lists *lists, Reading *reading, const char *first, const char *place, GError **error) {
  gboolean takes_signs = reading->type && reading->type->kind == TYPE_BOOL;
  *lists = (Lists){.reading = reading, .as_bytes = reading->content == CONTENT_BITS && !takes_signs};
  g_auto(Items) items = {0};
  if (!open_record(&items, reading, first, place, error))
    return FALSE;
  while (items_next(&items))
    lists->width++;
  gsize most = reading->content == CONTENT_BITS ? 8 * MAX_RECORD_BYTES : MAX_RECORD_BYTES / sizeof(float);
  if (lists->width > most)
    return refuse(reading->source, error, "%s: a list of %s values is above the limit of %s", place,
                  count_text(lists->width).text, count_text(most).text);
  return TRUE;
}

gsize lists_get_row_bytes(const Lists *lists) {
  return lists->width * (lists->as_bytes ? 1 : sizeof(double));
}

gboolean lists_decode(Lists *lists, const char *cell, const char *place, guint8 *row, GError **error) {
  const Source *source = lists->reading->source;
  g_auto(Items) items = {0};
  if (!open_record(&items, lists->reading, cell, place, error))
    return FALSE;
  guint count = 0;
  for (const char *item; (item = items_next(&items)); count++) {
    double value = 0;
    const char *fault = cell_parse_number(item, &value) ? range_find_fault(&lists->range, lists->as_bytes, item, value)
                                                        : "is not a plain number; write it like -1234.5";
    if (fault)
      return refuse(source, error, "%s: '%s', item %u of the list, %s", place, excerpt(item, -1).text, count + 1,
                    fault);
    range_note(&lists->range, item, value);
    if (count < lists->width && lists->as_bytes)
      row[count] = (guint8)(int)value;
    else if (count < lists->width)
      memcpy(row + count * sizeof value, &value, sizeof value);
  }
  if (count != lists->width)
    return refuse(source, error, "%s: the list has a length of %s, but the first has %s; all need one length", place,
                  count_text(count).text, count_text(lists->width).text);
  return TRUE;
}

gboolean lists_finish(const Lists *lists, Decoded *decoded, GalleryFile *file, GError **error) {
  Reading *reading = decoded->reading;
  ElementType type = ELEMENT_FLOAT64;
  if (lists->as_bytes)
    type = lists->range.least < 0 ? ELEMENT_INT8 : ELEMENT_UINT8;
  decoded_take_rows(decoded, shape_of(type, lists->width), file);
  file->is_table = TRUE;
  file->traits[0].fits_single = !lists->as_bytes && range_fits_single(lists->range, lists->width);
  return reading_interpret(reading, file, reading->content == CONTENT_BITS, error);
}
