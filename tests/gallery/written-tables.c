/* Seeded tables, written as pandas, NumPy, R and word2vec write them. Each gives its true rows and ids, or a question
 * whose answer gives them. The usual ones draw no question. */
#include "files.h"

#include <string.h>

#define TABLES 600

typedef enum {
  PANDAS,
  SAVETXT,
  R_CSV,
  R_TABLE,
  WORD2VEC,
  GLOVE,
  TOOLS
} Tool;

typedef enum {
  DOUBLES,
  SINGLES,
  ROUNDED,
  COORDINATES,
  SIFT,
  BITS,
  TRUTHS,
  VALUE_KINDS
} ValueKinds;

typedef enum {
  NO_IDS,
  COUNTER,
  FILES,
  WORDS,
  SMILES,
  DATES,
  SERIALS,
  ID_KINDS
} IdKind;

typedef enum {
  NO_HEADER,
  NUMBERED,
  SERIES,
  FEATURES,
  NAME_KINDS
} NameKind;

typedef struct {
  GRand *random;
  Tool tool;
  ValueKinds values;
  IdKind ids;
  NameKind names;
  const char *index_name;
  char separator;
  guint rows, width;
  GString *text, *id_list;
  double *numbers;
} Table;

#define PICK(table, ...) pick((table)->random, (const char *const[]){__VA_ARGS__, NULL})

static const char *pick(GRand *random, const char *const *choices) {
  return choices[g_rand_int_range(random, 0, (gint32)g_strv_length((char **)choices))];
}

static int draw(const Table *table, int count) {
  return g_rand_int_range(table->random, 0, count);
}

static gboolean is_r(const Table *table) {
  return table->tool == R_CSV || table->tool == R_TABLE;
}

static gboolean holds_fractions(const Table *table) {
  return table->values <= COORDINATES;
}

static void choose_form(Table *table) {
  const guint rows[] = {3, 5, 40, 230}, widths[] = {2, 3, 4, 9, 33};
  table->rows = rows[draw(table, G_N_ELEMENTS(rows))];
  table->width = widths[draw(table, G_N_ELEMENTS(widths))];
  table->tool = draw(table, 2) ? PANDAS : draw(table, TOOLS);
  gboolean has_words = table->tool == WORD2VEC || table->tool == GLOVE;
  table->values = draw(table, has_words ? COORDINATES : table->tool == SAVETXT ? TRUTHS : VALUE_KINDS);
  table->ids = table->tool == SAVETXT ? NO_IDS : has_words ? WORDS : draw(table, ID_KINDS);
  table->names = has_words ? NO_HEADER : is_r(table) ? SERIES + draw(table, 2) : draw(table, NAME_KINDS);
  table->index_name = table->tool == PANDAS ? PICK(table, "", "", "id", "image_id", "word", "cid") : "";
  table->separator = *(has_words ? " " : table->tool == R_CSV ? PICK(table, ",", ";") : PICK(table, ",", "\t", " "));
  if (table->tool == R_TABLE)
    table->separator = *PICK(table, " ", "\t");
  if (table->tool == PANDAS && draw(table, 5) == 0)
    table->separator = ';';
  /* Nothing tells whole-number ids from the values of a bare table of whole numbers. */
  if (table->ids == SERIALS && table->names == NO_HEADER && table->values == SIFT)
    table->ids = COUNTER;
}

static void add_text(Table *table, const char *text) {
  gboolean needs_quotes = is_r(table) || (table->tool == PANDAS && strchr(text, table->separator));
  g_string_append_printf(table->text, needs_quotes ? "\"%s\"" : "%s", text);
}

static void write_header(Table *table) {
  if (table->tool == WORD2VEC)
    g_string_append_printf(table->text, "%u %u\n", table->rows, table->width);
  if (table->names == NO_HEADER)
    return;
  if (table->tool == SAVETXT)
    g_string_append(table->text, "# ");
  if (table->ids != NO_IDS && table->tool != R_TABLE) {
    add_text(table, table->index_name);
    g_string_append_c(table->text, table->separator);
  }
  const char *stem = table->names == NUMBERED ? "" : PICK(table, "f", "V", "dim_", "pixel");
  for (guint column = 0; column < table->width; column++) {
    const char *feature = PICK(table, "alcohol", "MALIC_ACID", "valid", "LIPID", "refractive_index", "e", "Grid.Width");
    g_autofree char *name = table->names == FEATURES ? g_strdup_printf("%s%.*s", feature, (int)column % 2, "s")
                                                     : g_strdup_printf("%s%u", stem, column);
    add_text(table, name);
    g_string_append_c(table->text, column + 1 < table->width ? table->separator : '\n');
  }
}

static char *dup_id(const Table *table, guint row) {
  switch (table->ids) {
  case COUNTER:
    return g_strdup_printf("%u", row + (guint)is_r(table));
  case FILES:
    return g_strdup_printf("IMG %u.jpg", row);
  case WORDS:
    return g_strdup(row % 4 < 3 ? PICK(table, "the", "of", "said", "l'an")
                                : PICK(table, "1999", "nan", "true", "#1", "id"));
  case SMILES:
    return g_strdup_printf("%.*s%s", (int)(row % 7 + 1), "CCCCCCC", PICK(table, "O", "N", "(=O)O", "F", "c1ccccc1"));
  case DATES:
    return g_strdup_printf("20%02u-%02u-15", row / 12, row % 12 + 1);
  default:
    return g_strdup_printf("%u", 1000 * (table->rows - row) + (guint)draw(table, 1000));
  }
}

static char *dup_cell(const Table *table) {
  double value = g_rand_double_range(table->random, -2, 2);
  switch (table->values) {
  case DOUBLES:
    return g_strdup_printf(table->tool == SAVETXT ? "%.18e" : "%.17g", value);
  case SINGLES:
    return g_strdup_printf(table->tool == SAVETXT ? "%.18e" : "%.9g", (float)value);
  case ROUNDED:
    return g_strdup_printf("%.4f", value);
  case COORDINATES:
    return g_strdup_printf("%.3f", 4.2e6 + 100 * value);
  case SIFT:
    return g_strdup_printf("%d", draw(table, 140));
  case BITS:
    return g_strdup(value > 0 ? "1" : "0");
  default:
    return g_strdup(is_r(table) ? (value > 0 ? "TRUE" : "FALSE") : (value > 0 ? "True" : "False"));
  }
}

static void write_rows(Table *table) {
  for (guint row = 0; row < table->rows; row++) {
    if (table->ids != NO_IDS) {
      g_autofree char *id = dup_id(table, row);
      add_text(table, id);
      g_string_append_c(table->text, table->separator);
      g_string_append_printf(table->id_list, "%s%s", row > 0 ? "|" : "", id);
    }
    for (guint column = 0; column < table->width; column++) {
      g_autofree char *cell = dup_cell(table);
      table->numbers[row * table->width + column] = *cell == 'T' ? 1 : g_ascii_strtod(cell, NULL);
      g_string_append(table->text, table->separator == ';' ? g_strdelimit(cell, ".", ',') : cell);
      g_string_append_c(table->text, column + 1 < table->width ? table->separator : '\n');
    }
  }
}

static gboolean is_usual(const Table *table) {
  gboolean has_open_ids = (table->ids == COUNTER || table->ids == SERIALS) &&
                          (table->names == NO_HEADER || strchr("wc", *table->index_name ? *table->index_name : '.'));
  if (has_open_ids)
    return FALSE;
  /* Whole numbers can look like a header or like ids, but not for many rows and columns. */
  gboolean is_large = table->rows >= 200 && table->width > 4;
  gboolean has_numbered_header = table->names == NUMBERED && table->values == SIFT;
  return holds_fractions(table) || (is_large && !has_numbered_header);
}

static void assert_reads_truly(const Table *table, const Inputs *inputs) {
  Shape shape = gallery_get_shape(inputs->gallery);
  g_assert_cmpuint(riffle_gallery_get_records(inputs->gallery), ==, table->rows);
  g_assert_cmpuint(shape.dimension, ==, table->width);
  assert_ids(inputs->gallery, table->ids == NO_IDS ? NULL : table->id_list->str);
  if (table->values == DOUBLES || table->values == COORDINATES)
    g_assert_cmpint(shape.type, ==, ELEMENT_FLOAT64);
  else
    g_assert_cmpint(shape.type, ==, table->values >= BITS ? ELEMENT_BITS : ELEMENT_FLOAT32);
  g_autoptr(GBytes) rows = read_rows(inputs->gallery);
  const guint8 *bytes = g_bytes_get_data(rows, NULL);
  for (gsize at = 0; at < (gsize)table->rows * table->width; at++) {
    gsize column = at % table->width;
    const guint8 *record = bytes + at / table->width * shape.record_bytes;
    double value = 0;
    if (shape.type == ELEMENT_BITS)
      value = record[column / 8] >> (7 - column % 8) & 1;
    else
      elements_to_doubles(shape.type, record + column * element_get(shape.type)->bits / 8, &value, 1);
    g_assert_cmpfloat(value, ==, shape.type == ELEMENT_FLOAT32 ? (float)table->numbers[at] : table->numbers[at]);
  }
}

/* Returns whether the table drew a question. */
static gboolean check_table(const Table *table) {
  g_autoptr(GString) command = g_string_new("table.txt --self");
  if (table->values >= BITS)
    g_string_append(command, " --metric tanimoto");
  for (int questions = 0;; questions++) {
    g_auto(Inputs) inputs = {0};
    g_autoptr(GError) error = NULL;
    if (open_command(&inputs, command->str, &error)) {
      assert_reads_truly(table, &inputs);
      return questions > 0;
    }
    if (error->code != RIFFLE_ERROR_USAGE || is_usual(table) || questions == 2)
      g_error("%s: %s\n%.600s", command->str, error->message, table->text->str);
    gboolean has_header = table->names != NO_HEADER && table->tool != SAVETXT;
    if (strstr(error->message, "--header yes or"))
      g_string_append(command, has_header ? " --header yes" : " --header no");
    else
      g_string_append(command, table->ids == NO_IDS ? " --id-column none" : " --id-column 1");
  }
}

static void test_tables(void) {
  guint questions = 0;
  for (guint32 seed = 0; seed < TABLES; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL), id_list = g_string_new(NULL);
    Table table = {.random = random, .text = text, .id_list = id_list};
    choose_form(&table);
    g_autofree double *numbers = table.numbers = g_new(double, (gsize)table.rows *table.width);
    write_header(&table);
    write_rows(&table);
    harness_write("table.txt", text->str, -1);
    g_autofree char *start = g_strndup(text->str, 200), *shown = g_strescape(start, "\"");
    g_test_message("seed %u: %s", seed, shown);
    questions += (guint)check_table(&table);
  }
  g_assert_cmpuint(questions, >, 0);
  g_assert_cmpuint(questions, <, TABLES / 5);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/written-tables/true-rows-or-a-question", test_tables);
  return harness_run();
}
