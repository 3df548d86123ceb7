#include "files.h"

#include <math.h>

static const float rows[] = {1.5F, -2, 1000, 0.25F, 5, 6};

static void test_as_people_save_them(void) {
  static const TextCase cases[] = {
      {"1.5,-2,1000\n0.25,5,6"},
      {"1.5, -2, 1E3,\n\n.25, +5, 6.0,\n,,,\n"},
      {"1.5,\t-2,\t1000\n0.25,\t5,\t6\n"},
      {"1.5\t-2\t1000\n0.25\t5\t6\n"},
      {"  1.5   -2  1000\n 0.25    5     6\n"},
      {"1,5;-2;1000\n0,25;5;6\n"},
      {"1,5\t-2\t1000\n0,25\t5\t6\n"},
      {"1,5 -2,0 1000,0\n0,25 5,0 6,0\n"},
      {"\"1,5\",\"-2\",\"1000\"\n\"0,25\",\"5\",\"6\"\n"},
      {"x,y,z\n1.5,-2,1000\n0.25,5,6\n"},
      {"f0,f1,f2\n1.5,-2,1000\n0.25,5,6\n"},
      {"# x y z\n1.5 -2 1000\n# 9 9 9\n0.25 5 6\n"},
      {"cat,1.5,-2,1000\na1,0.25,5,6\n", "cat|a1"},
      {"Größe;x;y;z;\nZoë, 1;1,5;-2;1000;\ndog;0,25;5;6;\n", "Zoë, 1|dog"},
      {"Frame 1\t1.5\t-2\t1000\nFrame 2\t0.25\t5\t6\n", "Frame 1|Frame 2"},
      {"name,x,y,z\nid,1.5,-2,1000\nname,0.25,5,6\n", "id|name"},
      {"Export, 12 March 2024\n\n1.5 -2 1000\n0.25 5 6\n", NULL, "up to line 1"},
      {"Export, 12 March 2024\n\n1.5,-2,1000\n0.25,5,6\n", NULL, "up to line 1"},
      {"ID,x,y,z\n7,1.5,-2,1000\n8,0.25,5,6\n", "7|8"},
      {"x,y,z,name\n1.5,-2,1000,cat\n0.25,5,6,dog\n", "cat|dog"},
      {",0,1,2\n0,1.5,-2,1000\n1,0.25,5,6\n", "0|1"},
      {"id,400,410,420\n7,1.5,-2,1000\n8,0.25,5,6\n", "7|8"},
      {"0,1,2\n1.5,-2.0,1000.0\n0.25,5.0,6.0\n", NULL, "header of pandas"},
      {"\"x\" \"y\" \"z\"\n\"a cat\" 1.5 -2 1000\n\"dog\" 0.25 5 6\n", "a cat|dog"},
      {"2 3\nthe 1.5 -2 1000\n\" 0.25 5 6\n", "the|\""},
      {"7,1.5,-2,1000\n8,0.25,5,6\n", "7|8", .options = {.id_column = "1"}},
      {"0123456789abcdef,1.5,-2,1000\nfedcba9876543210,0.25,5,6\n", "0123456789abcdef|fedcba9876543210",
       .options = {.content = CONTENT_VECTORS}},
      {"Run of 5 May\n\nx;y;z\n1,5;-2;1000\n0,25;5;6\n", NULL, "up to line 1"},
      {"id,x,y,z,notes\ncat,1.5,-2,1000,ok\ndog,0.25,5,6,\n", "cat|dog", "column 5 (notes) is left out"},
      {"cat,1.5,-2,1000\nTotal,0.25,5,6\n", "cat|Total", "row of totals"},
  };
  check_text_cases("table.csv", cases, G_N_ELEMENTS(cases), "3 x float32", rows, sizeof rows);
}

static void test_doubt_is_named(void) {
  static const TextCase cases[] = {
      {"1,2,3\n4,5\n7,8,9\n", .refusal = "line 2: has no value in column 3"},
      {"1,2\n4,5,6\n7,8,9\n", .refusal = "line 1: has no value"},
      {"1,2,3\n4,5,6,7\n7,8,9\n", .refusal = "line 2: has 4 cells"},
      {"1,,3\n4,5,6\n7,,9\n", .refusal = "line 2: has a number in column 2"},
      {"1,oops,3\n4,5,6\n", .refusal = "line 1: 'oops'"},
      {"x,y\nn/a,2\n4,5\n", .refusal = "line 2: 'n/a' in column 1 (x)"},
      {"1,2\n#DIV/0!,3\n4,5\n", .refusal = "line 2"},
      {"x,y\n1,5,2,5\n3,5,4,5\n", .refusal = "the header has 2 cells, but the rows have 4"},
      {"\"1,234.5\",2\n\"2,234.5\",3\n", .refusal = "'1,234.5'"},
      {"1,234\t2\n2,234\t3\n", .refusal = "decimals or thousands"},
      {"1.5;2\n2,5;3\n", .refusal = "one decimal mark"},
      {"(1.5),2\n(2.5),3\n", .refusal = "'(1.5)'"},
      {"−1.5,2\n−2.5,3\n", .refusal = "not a plain number"},
      {"x,y\nm,kg\n1,2\n", .refusal = "line 2: is not a record"},
      {"[1.5, 2, 3]\n[4, 5, 6]\n", .refusal = "'[1.5'"},
      {"id,tokens,embedding\na,3,\"[0.5, 0.25]\"\n", .refusal = "'[0.5, 0.25]'"},
      {"1.5,2\n", .refusal = "neither a bit nor a byte", .options = {.content = CONTENT_BITS}},
      {"x,y\n1.5,2\n", .refusal = "--column picks a hash", .options = {.column = "x"}},
  };
  check_text_cases("table.csv", cases, G_N_ELEMENTS(cases), NULL, NULL, 0);
}

static void test_warnings(void) {
  static const TextCase counting[] = {{"0,0.5\n1,1.5\n2,2.5\n", NULL, "could be ids"},
                                      {"0,0.5\n1,1.5\n2,2.5\n", .options = {.id_column = "none"}}};
  check_text_cases("table.csv", counting, 2, "2 x float32", (float[]){0, 0.5F, 1, 1.5F, 2, 2.5F}, 24);
  static const TextCase thousands[] = {{"1.250;7\n", NULL, "not as thousands"},
                                       {"1.250\t7\n", NULL, "not as thousands"}};
  check_text_cases("table.csv", thousands, 2, "2 x float32", (float[]){1.25F, 7}, 8);
  static const TextCase padded[] = {{"26,07\n13,41\n"}};
  check_text_cases("table.csv", padded, 1, "2 x float32", (float[]){26, 7, 13, 41}, 16);
  static const TextCase large[] = {{"16777217\n-inf\nNaN\n", NULL, "line 1: a large number"}};
  check_text_cases("table.csv", large, 1, "1 x float32", (float[]){16777216, -INFINITY, NAN}, 12);
}

static void test_columns_pair_by_name(void) {
  harness_write("gallery.csv", "id,x,y,z\na,0,0,0\n", -1);
  harness_write("shuffled.csv", "Z,X,id,Y\n1000,1.5,a,-2\n6,0.25,b,5\n", -1);
  harness_write("renamed.csv", "z,y,w\n1.5,-2,1000\n0.25,5,6\n", -1);
  g_autoptr(RiffleGallery) gallery = open_file("gallery.csv", NULL);
  g_autoptr(RiffleGallery) shuffled = open_paired("shuffled.csv", NULL, gallery),
                           renamed = open_paired("renamed.csv", NULL, gallery);
  assert_rows(shuffled, "3 x float32", rows, sizeof rows);
  assert_rows(renamed, "3 x float32", rows, sizeof rows);
}

static void test_bits(void) {
  const TextCase bits[] = {{"1,0,1\n0,1,1\n", .options = *AS_BITS}};
  check_text_cases("table.csv", bits, 1, "3 bits", BYTES("\xa0\x60"));
  const TextCase named[] = {{"0,1,2,3,4,5,6,7\n1,0,0,0,0,0,0,1\n", NULL, "header of pandas", .options = *AS_BITS}};
  check_text_cases("table.csv", named, 1, "8 bits", BYTES("\x81"));
  const TextCase bytes[] = {{"1 255\n16 0\n", .options = *AS_BITS}};
  check_text_cases("table.txt", bytes, 1, "16 bits", BYTES("\x01\xff\x10\x00"));
}

/* Longer than the preview, and than the line reader's buffer. */
static void test_large(void) {
  const gsize dimensions[] = {1, 3, 100, 1536}, count = (gsize)1536 * 75;
  g_autofree float *values = g_new(float, count);
  for (gsize i = 0; i < G_N_ELEMENTS(dimensions); i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize at = 0; at < count; at++) {
      values[at] = (float)(at % 997) + 0.5F;
      g_string_append_printf(text, "%zu.5%s", at % 997, (at + 1) % dimensions[i] ? "," : "\r\n");
    }
    harness_write("large.csv", text->str, -1);
    g_autoptr(RiffleGallery) gallery = open_file("large.csv", NULL);
    g_autofree char *shape = g_strdup_printf("%zu x float32", dimensions[i]);
    assert_rows(gallery, shape, values, count * sizeof *values);
  }
}

static void test_limits(void) {
  assert_prints("seq 65537 | paste -sd, > wide.csv; "
                "head -c 17M /dev/zero | tr '\\0' 1 > long.csv",
                "");
  assert_refused("wide.csv", NULL, "above the limit of 65,536");
  assert_refused("long.csv", NULL, "line 1: is longer than the limit of 16 MiB");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/table/as-people-save-them", test_as_people_save_them);
  g_test_add_func("/table/doubt-is-named", test_doubt_is_named);
  g_test_add_func("/table/warnings", test_warnings);
  g_test_add_func("/table/columns-pair-by-name", test_columns_pair_by_name);
  g_test_add_func("/table/bits", test_bits);
  g_test_add_func("/table/large", test_large);
  g_test_add_func("/table/limits", test_limits);
  return harness_run();
}
