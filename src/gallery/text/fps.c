/* FPS fingerprints: "#key=value" lines, then a record a line as hex, a tab and an id. */
#include "gallery/text/cell.h"
#include "gallery/text/decoded.h"
#include "gallery/text/lines.h"

#include <string.h>

#define SEPARATORS "\t ,;"

typedef struct {
  Reading *reading;
  Decoded *decoded;
  GalleryFile *file;
  guint64 bits; /* 0 until the header or the first record gives them */
  gboolean has_started, has_warned;
  guint64 title_line;
} Fps;

gboolean fps_has_magic(const char *start) {
  return g_ascii_strncasecmp(start + strspn(start, "\xef\xbb\xbf"), "#FPS1", 5) == 0;
}

static gboolean is_separator(char letter) {
  return strchr(SEPARATORS, letter) != NULL;
}

static void advance(Line *line, gsize bytes) {
  line->text += bytes;
  line->length -= bytes;
}

static void trim(Line *line, const char *letters) {
  while (line->length > 0 && strchr(letters, line->text[line->length - 1]))
    line->length--;
  while (line->length > 0 && line->text[0] == ' ')
    advance(line, 1);
}

static gboolean set_bits(Fps *fps, const char *text, guint64 line, GError **error) {
  guint64 bits = 0;
  if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_RECORD_BYTES * 8, &bits, NULL))
    return refuse_line(fps->reading, line, error, "num_bits is '%s', but must be from 1 to the limit of %s",
                       excerpt(text, -1).text, count_text(MAX_RECORD_BYTES * 8).text);
  if (fps->bits && bits != fps->bits)
    return refuse_line(fps->reading, line, error, "num_bits is %s, but the fingerprints above have %s",
                       count_text(bits).text, count_text(fps->bits).text);
  fps->bits = bits;
  return TRUE;
}

/* Files that were joined have header lines in the middle too. */
static gboolean read_header_line(Fps *fps, Line line, GError **error) {
  trim(&line, SEPARATORS);
  g_autofree char *key = g_strndup(line.text + 1, line.length - 1);
  char *value = strchr(key, '=');
  if (!value)
    return TRUE;
  *value = '\0';
  value = g_strstrip(value + 1);
  if (g_ascii_strcasecmp(g_strstrip(key), "num_bits") == 0)
    return set_bits(fps, value, line.number, error);
  if (g_ascii_strcasecmp(key, "type") != 0)
    return TRUE;
  if (!fps->file->fingerprint_type) {
    fps->file->fingerprint_type = g_utf8_make_valid(value, -1);
  } else if (!g_str_equal(value, fps->file->fingerprint_type) && !fps->has_warned) {
    fps->has_warned = TRUE;
    reading_warn(fps->reading, "line %" G_GUINT64_FORMAT ": the fingerprints change to type '%s'", line.number,
                 excerpt(value, -1).text);
  }
  return TRUE;
}

static gboolean refuse_record(const Fps *fps, Line line, GError **error) {
  gsize digits = hex_count_digits(line.text, line.length);
  if (digits == 0 || (digits < line.length && !is_separator(line.text[digits])))
    return refuse_line(fps->reading, line.number, error, "'%s' is not hex; a record is hex, a tab and an id",
                       excerpt(line.text + digits, (gssize)(line.length - digits)).text);
  if (fps->bits == 0)
    return refuse_line(fps->reading, line.number, error,
                       "the fingerprint has %s hex digits, but needs an even number, up to the limit of %s",
                       count_text(digits).text, count_text(2 * MAX_RECORD_BYTES).text);
  return refuse_line(fps->reading, line.number, error, "the fingerprint has %s hex digits, but %s bits take %s",
                     count_text(digits).text, count_text(fps->bits).text, count_text(2 * divide_up(fps->bits, 8)).text);
}

/* `rest` starts at the separator after the hex. */
static gboolean add_id(Fps *fps, Line rest, GError **error) {
  trim(&rest, "");
  char separator = '\t';
  if (rest.length > 0 && is_separator(rest.text[0])) {
    separator = rest.text[0];
    advance(&rest, 1);
  }
  const char *end = memchr(rest.text, separator, rest.length);
  rest.length = end ? (gsize)(end - rest.text) : rest.length;
  trim(&rest, " ");
  return decoded_add_id(fps->decoded, rest.text, rest.length, rest.number, error);
}

static gboolean read_record(Fps *fps, Line line, GError **error) {
  gsize digits = fps->bits ? 2 * divide_up(fps->bits, 8) : hex_count_digits(line.text, line.length);
  if (digits == 0 || digits % 2 || digits > 2 * MAX_RECORD_BYTES || digits > line.length ||
      (digits < line.length && !is_separator(line.text[digits])))
    return refuse_record(fps, line, error);
  fps->bits = fps->bits ? fps->bits : 4 * digits;
  if (fps->reading->limit == 0)
    return TRUE;
  guint8 *row = decoded_add_row(fps->decoded, digits / 2, error);
  if (!row)
    return FALSE;
  if (!hex_decode(line.text, digits, row))
    return refuse_record(fps, line, error);
  if (fps->bits % 8 && row[digits / 2 - 1] >> fps->bits % 8)
    return refuse_line(fps->reading, line.number, error,
                       "the fingerprint has bits set beyond num_bits=%" G_GUINT64_FORMAT, fps->bits);
  advance(&line, digits);
  return add_id(fps, line, error);
}

static gsize measure_first_word(Line line) {
  gsize word = 0;
  while (word < line.length && !is_separator(line.text[word]))
    word++;
  return word;
}

/* Words above the header and the records. */
static gboolean is_title(Line line) {
  gsize word = measure_first_word(line);
  return hex_count_digits(line.text, word) < word && !cell_resembles_hash(line.text, word, HASH_DIGITS);
}

static gboolean read_line(Fps *fps, Line line, GError **error) {
  Line filled = line;
  trim(&filled, SEPARATORS);
  trim(&line, "");
  if (filled.length == 0)
    return TRUE;
  if (!fps->has_started && line.text[0] != '#' && is_title(line)) {
    fps->title_line = line.number;
    return TRUE;
  }
  fps->has_started = TRUE;
  return line.text[0] == '#' ? read_header_line(fps, line, error) : read_record(fps, line, error);
}

gboolean fps_read(Reading *reading, GalleryFile *file, GError **error) {
  g_autoptr(Lines) lines = lines_new(reading);
  g_auto(Decoded) decoded = {reading};
  Fps fps = {reading, &decoded, file};
  for (Line line; (decoded.records < reading->limit || !fps.bits) && lines_next(lines, &line);)
    if (!read_line(&fps, line, error))
      return FALSE;
  if (!lines_check(lines, error))
    return FALSE;
  if (fps.title_line && !fps.bits)
    return refuse(reading->source, error, "is not an FPS file: no line is hex, a tab and an id");
  if (fps.title_line)
    reading_warn_of_title(reading, fps.title_line);
  decoded_take_rows(&decoded, shape_of(ELEMENT_BITS, (guint32)fps.bits), file);
  file->default_metric = "tanimoto";
  file->spelling = SPELLING_FPS;
  file->prefers_bits = TRUE;
  return TRUE;
}
