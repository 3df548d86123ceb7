#include "files.h"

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
      {"0,1,2\n1.5,-2.0,1000.0\n0.25,5.0,6.0\n"},
      {"\"x\" \"y\" \"z\"\n\"a cat\" 1.5 -2 1000\n\"dog\" 0.25 5 6\n", "a cat|dog"},
      {"2 3\nthe 1.5 -2 1000\n\" 0.25 5 6\n", "the|\""},
      {"7,1.5,-2,1000\n8,0.25,5,6\n", "7|8", .options = {.id_column = "1"}},
      {"0123456789abcdef,1.5,-2,1000\nfedcba9876543210,0.25,5,6\n", "0123456789abcdef|fedcba9876543210",
       .options = {.content = CONTENT_VECTORS}},
      {"Run of 5 May\n\nx;y;z\n1,5;-2;1000\n0,25;5;6\n", NULL, "up to line 1"},
      {"id,x,y,z,notes\ncat,1.5,-2,1000,ok\ndog,0.25,5,6,\n", "cat|dog", "column 5 (notes) is left out"},
      {"cat,1.5,-2,1000\nTotal,0.25,5,6\n", "cat|Total"},
      {"2024-01-05,1.5,-2,1000\n50-78-2,0.25,5,6\n", "2024-01-05|50-78-2"},
      {" 0 1 2\ncat 1.5 -2 1000\ndog 0.25 5 6\n", "cat|dog"},
      {"x\ty\tz\n40\t1.5\t-2\t1000\n7\t0.25\t5\t6\n", "40|7"},
      {"# made today\n1.5 -2 1000\n0.25 5 6\n"},
      {"CC,1.5,-2,1000\nCCc1ccccc1,0.25,5,6\n", "CC|CCc1ccccc1"},
      {"x,y,z\n4,1.5,-2,1000\n1,0.25,5,6\n", "4|1", .options = {.id_column = "1"}},
      {",,x,y,z\nu,1,1.5,-2,1000\nv,1,0.25,5,6\n", "u|v", "column 2 is left out"},
      {"a b c d e f\n1.5 -2 1000\n0.25 5 6\n", NULL, "title", .options = {.header = HEADER_YES}},
      {"id,0,1,2\n#note\ncat,1.5,-2,1000\ndog,0.25,5,6\n", "cat|dog"},
      {"term,0,1,2\ncat,1.5,-2.0,1000.0\ndog,0.25,5.0,6.0\n", "cat|dog"},
      {"isbn,0,1,2\n7,1.5,-2,1000\n9,0.25,5,6\n", "7|9", .options = {.id_column = "ISBN"}},
      {"gene,3.5,4.5,5.5\ncat,1.5,-2,1000\ndog,0.25,5,6\n", "cat|dog", .options = {.id_column = "gene"}},
      {"0,1,2\n1.5,-2,1000\n0.25,5,6\n", .options = {.header = HEADER_YES}},
      {"name 1.5 -2 1000\nage 0.25 5 6\n", "name|age", .options = {.header = HEADER_NO}},
      {"\"V1\" \"V2\" \"V3\"\n\"4\" 1.5 -2 1000\n\"9\" 0.25 5 6\n", "4|9"},
      {"2 3\n17 1.5 -2.5 1000\n4 0.25 5.5 6\nx\n", .refusal = "line 4"},
      {"# id x y z\n7.0e+00 1.5 -2 1000\n9.0e+00 0.25 5 6\n", "7.0e+00|9.0e+00"},
      {"LIPID,CITRIC_ACID,valid\n1.5,-2,1000\n0.25,5,6\n"},
      {"cell_id,y,z\n1.5,-2,1000\n0.25,5,6\n"},
      {"x,y,z,imageID\n1.5,-2,1000,7\n0.25,5,6,7\n", "7|7"},
      {"A10001,1.5,-2,1000\nA10002,0.25,5,6\n", .refusal = "--format hashes or --format table"},
      {"1.5:-2:1000\n0.25:5:6\n", .options = {.separator = ":"}},
      {",name,x,y,z\n0,cat,1.5,-2,1000\n1,dog,0.25,5,6\n", "cat|dog", "column 1 is left out"},
  };
  check_text_cases("table.csv", cases, G_N_ELEMENTS(cases), "3 x float32", rows, sizeof rows);
}

static void test_doubt_is_named(void) {
  static const TextCase cases[] = {
      {"1,2,3\n4,5\n7,8,9\n", .refusal = "line 2: has no value in column 3"},
      {"1,2\n4,5,6\n7,8,9\n", .refusal = "line 1: has no value"},
      {"1,2,3\n4,5,6,7\n7,8,9\n", .refusal = "line 2: has 4 cells"},
      {"1,,3\n4,5,6\n7,,9\n", .refusal = "line 1: has no value in column 2"},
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
      {",4,7\n5,2,9\n5,1,3\n", .refusal = "line 1 could be a header"},
      {"f0\n10\n20\n", .refusal = "line 1 could be a header"},
      {"key,a,b\n0123456789abcdef,3,4\n", .refusal = "--format hashes or --format table"},
      {"user,101,102\nu,5,3\nv,4,1\n", .refusal = "line 1 could be a header"},
      {"compound,400.5,401.0,401.5\nu,0.5,0.3,0.9\n", .refusal = "line 1 could be a header"},
      {"2,0,1\n0.5,0.3,0.9\n0.4,0.1,0.7\n", .refusal = "line 1 could be a header"},
      {"name,x,y\nfoo,,\nbar,,\nBob,3.5,4.5\n", .refusal = "line 2: has no value"},
      {"u1,\\N,\\N\nn1x,0.5,0.7\nn2x,0.5,0.7\n", .refusal = "line 1: '\\N'"},
      {"Doe, Jane,1.5,2.5\nBob,3.5,4.5\nAnn,3.5,4.5\n", .refusal = "line 1: has 4 cells"},
      {"New York 1.5 2.5\nParis 3.5 4.5\nRome 3.5 4.5\n", .refusal = "line 1: has 4 cells"},
      {"tag,x,y\nfoo,1,2\n#bar,3,\nbaz,5,6\n", .refusal = "line 3: has no value"},
      {"x y\n4 5 6\n1 10 20\n3 11 21\n", .refusal = "--id-column 1 if they start with row names"},
      {"x,y,z\n1.5,2.5,<LOD\n3.5,4.5,<LOD\n5.5,6.5,7.5\n", .refusal = "line 2: '<LOD'"},
      {",cid,x\n0,2244,1.5\n1,3672,2.5\n2,1983,4.5\n", .refusal = "give --id-column 2"},
      {",0,1\na,1.5,2.5\nb,1.5,2.5\n,0,1\nc,1.1,2.2\n", .refusal = "line 4: repeats the header"},
      {"0,1,2\n9,4,4\n9,5,7\n", .refusal = "give --header yes or --header no"},
      {"file 4 5\nsize 6 7\n", .refusal = "line 1 could be a header or a record"},
      {"gene,2019,2020\na,1.5,2.5\nb,3.5,4.5\n", .refusal = "line 1 could be a header"},
      {"x,y\n1.5,2\n", .refusal = "line 1: 'x'", .options = {.header = HEADER_NO}},
      {"isbn,x,y\n900,3,4\n17,3,5\n", .refusal = "column 1 (isbn) holds whole numbers that could be ids"},
      {"40,0.5\n7,1.5\n", .refusal = "give --id-column 1 or --id-column none"},
      {"4,9,9\n5,3,8\n6,1,7\n", .refusal = "give --id-column 1 or --id-column none"},
      {"40,0,1\n7,1,1\n", .refusal = "--id-column 1", .options = {.content = CONTENT_BITS}},
      {"x,key,y\n0.5,3,1\n1.5,3,2\n", .refusal = "give --id-column 2 or --id-column none"},
      {"0.5,cat,1\n1.5,dog,2\n", .refusal = "column 2 is text among numbers"},
      {"id,x\na,1.5\nb,2\nTotal,3.5\n", .refusal = "line 4: is the total"},
      {"26,07\n13,41\n", .refusal = "--decimal-mark comma"},
      {"my points\n26,7\n13,41\n", .refusal = "--separator comma"},
      {"1.250;7\n", .refusal = "give --decimal-mark point"},
      {"1.250\t7\n", .refusal = "decimals or thousands"},
      {"cat 0.5,1.5\ndog 2.5,3.5\n", .refusal = "'cat 0.5'"},
      {"0.5,9007199254740993\n", .refusal = "beyond 2^53", .options = {.content = CONTENT_VECTORS}},
      {"1,2\n", .refusal = "--separator 'ab' is not", .options = {.separator = "ab"}},
      {"1.5,2\n", .refusal = "neither a bit nor a byte", .options = {.content = CONTENT_BITS}},
      {"x,y\n1.5,2\n", .refusal = "--format hashes if they are hex", .options = {.column = "x"}},
  };
  check_text_cases("table.csv", cases, G_N_ELEMENTS(cases), NULL, NULL, 0);
}

static void test_doubt_is_settled(void) {
  static const TextCase counting[] = {{"0,0.5\n1,1.5\n2,2.5\n", .options = {.id_column = "none"}},
                                      {"f0,f1\n0,0.5\n1,1.5\n2,2.5\n"}};
  check_text_cases("table.csv", counting, 2, "2 x float32", (float[]){0, 0.5F, 1, 1.5F, 2, 2.5F}, 24);
  static const TextCase below_names[] = {{"x,y\n0,1\n0.5,1.5\n"}};
  check_text_cases("table.csv", below_names, 1, "2 x float32", (float[]){0, 1, 0.5F, 1.5F}, 16);
  static const TextCase thousands[] = {{"1.250;7\n", .options = {.decimal_mark = '.'}},
                                       {"1,250\t7\n", .options = {.decimal_mark = ','}},
                                       {"1.250\t7.000\n"},
                                       {"1,250;7,000\n"},
                                       {"1,25 7,0\n"}};
  check_text_cases("table.csv", thousands, G_N_ELEMENTS(thousands), "2 x float32", (float[]){1.25F, 7}, 8);
  static const TextCase pairs[] = {{"26,07\n13,41\n", .options = {.separator = "comma"}},
                                   {"26,7\n13,41\n"},
                                   {"Points\n\n26,7\n13,41\n", NULL, "title"},
                                   {"Points,\n26,7\n13,41\n", NULL, "title"}};
  check_text_cases("table.csv", pairs, G_N_ELEMENTS(pairs), "2 x float32", (float[]){26, 7, 13, 41}, 16);
  static const TextCase single[] = {{"Preis\n3\n26,5\n13,25\n"},
                                    {"3,0\n26,50\n13,25\n", .options = {.decimal_mark = ','}},
                                    {"0\n3.0\n26.5\n13.25\n"}};
  check_text_cases("table.csv", single, G_N_ELEMENTS(single), "1 x float32", (float[]){3, 26.5F, 13.25F}, 12);
  static const TextCase truths[] = {{"a,b\nTrue,0.5\nFALSE,0.5\n"}, {"true 0.5\nfalse 0.5\n"}};
  check_text_cases("table.csv", truths, G_N_ELEMENTS(truths), "2 x float32", (float[]){1, 0.5F, 0, 0.5F}, 16);
}

static void test_nothing_is_rounded_unasked(void) {
  const struct {
    const char *cell;
    gboolean is_single;
  } cases[] = {
      {"0.1", TRUE},          {"0.100000001", TRUE}, {"1.000000014901161194e-01", TRUE},
      {"0.33333334", TRUE},   {"-inf", TRUE},        {"3072", TRUE},
      {"0.100000000", FALSE}, {"4200000.10", FALSE}, {"1.000000000000000056e-01", FALSE},
      {"16777217", FALSE},    {"1e-50", FALSE},      {"1e39", FALSE},
      {"3073", FALSE},        {"-1025", FALSE},      {"-9007199254740992", FALSE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    harness_write("cell.csv", cases[i].cell, -1);
    double value = g_ascii_strtod(cases[i].cell, NULL);
    g_autoptr(RiffleGallery) gallery = open_file("cell.csv", AS_VECTORS);
    if (cases[i].is_single)
      assert_rows(gallery, "1 x float32", &(float){(float)value}, sizeof(float));
    else
      assert_rows(gallery, "1 x float64", &value, sizeof value);
  }
  harness_write("cell.csv", "4200000.10", -1);
  g_autoptr(RiffleGallery) rounded = open_file("cell.csv", OPTIONS(.type = TYPE("float32")));
  assert_rows(rounded, "1 x float32", &(float){4200000}, sizeof(float));
}

static void test_columns_pair_by_name(void) {
  harness_write("gallery.csv", "id,x,y,z\na,0,0,0\n", -1);
  harness_write("shuffled.csv", "Z,X,id,Y\n1000,1.5,a,-2\n6,0.25,b,5\n", -1);
  harness_write("renamed.csv", "u,y,w\n1.5,-2,1000\n0.25,5,6\n", -1);
  g_autoptr(RiffleGallery) gallery = open_file("gallery.csv", NULL);
  g_autoptr(RiffleGallery) shuffled = open_paired("shuffled.csv", NULL, gallery),
                           renamed = open_paired("renamed.csv", NULL, gallery);
  assert_rows(shuffled, "3 x float32", rows, sizeof rows);
  assert_rows(renamed, "3 x float32", rows, sizeof rows);
}

static void test_bits(void) {
  const TextCase bits[] = {{"1,0,1\n0,1,1\n", .options = *AS_BITS},
                           {"1.0,-1.0,1.0\n-1.0,1.0,1.0\n", .options = *AS_BITS},
                           {"0,1,2\nTrue,False,True\nFalse,True,True\n", .options = *AS_BITS},
                           {"mol,0,1,2\nCO,1,0,1\nCN,0,1,1\n", "CO|CN", .options = *AS_BITS},
                           {"7001,1,0,1\n15,0,1,1\n", "7001|15", .options = *AS_BITS},
                           {"id,fp\na,101\nb,011\n", "a|b", .options = *AS_BITS},
                           {"3,-0.5,0.25\n0,7,1\n", .options = {.type = TYPE("bool"), .id_column = "none"}}};
  check_text_cases("table.csv", bits, G_N_ELEMENTS(bits), "3 bits", BYTES("\xa0\x60"));
  const TextCase named[] = {{"0,1,2,3,4,5,6,7\n1,0,0,0,0,0,0,1\n", .options = *AS_BITS}};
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
  g_test_add_func("/table/doubt-is-settled", test_doubt_is_settled);
  g_test_add_func("/table/nothing-is-rounded-unasked", test_nothing_is_rounded_unasked);
  g_test_add_func("/table/columns-pair-by-name", test_columns_pair_by_name);
  g_test_add_func("/table/bits", test_bits);
  g_test_add_func("/table/large", test_large);
  g_test_add_func("/table/limits", test_limits);
  return harness_run();
}
