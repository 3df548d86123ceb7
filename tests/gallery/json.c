/* JSON and JSON lines: vectors, hashes and iris templates. */
#include "files.h"

static void test_forms(void) {
  static const float rows[] = {0.1F, -2, 1000, 0.25F, 1, 0};
  static const TextCase cases[] = {
      {"{\"id\":\"a\",\"v\":[0.1,-2,1e3]}\n\n{\"v\":[0.25,true,0],\"more\":{\"x\":\"]}\"},\"id\":\"b\"}\n", "a|b"},
      {"{\"id\":7,\"text\":\"face\",\"v\":[0.1,-2,1e3]}{\"id\":null,\"v\":\"[0.25,1,0]\"}", "7|"},
      {"[\n{\"name\":\"a\",\"v\":[0.1,-2,1e3]},\n{\"name\":\"\\u00e9\\\"\",\"v\":[0.25,1,0]}\n]", "a|é\""},
      {"{\"a\":[0.10000000149011612,-2,1e3],\n\"a\":[0.25,1,0]}", "a|a"},
      {"{\"name\":[0.1,-2,1e3],\"id\":[0.25,1,0]}", "name|id"},
      {"{\"a\":{\"n\":1,\"v\":[0.1,-2,1e3]},\"b\":{\"n\":2,\"v\":[0.25,1,0]}}", "a|b"},
      {"{\"0\":{\"v\":[0.1,-2,1e3]},\"1\":{\"v\":[0.25,1,0]}}", "0|1"},
      {"{\"a\":{\"v\":[0.1,-2,1e3]},\"b\":{\"v\":[0.25,1,0]}}", "a|b", .options = {.column = "v"}},
      {"{\"a\":{\"v\":[0.1,-2,1e3]},\"b\":{\"v\":[0.25,1,0]}}", "a|b"},
      {"{\"id\":7.0,\"note\":null,\"v\":[0.1,-2,1e3]}\n{\"id\":null,\"note\":\"x\",\"v\":[0.25,1,0]}", "7.0|"},
      {"{\"v\":{\"0\":[0.1000000015,-2.0,1000.0],\"1\":[0.25,1.0,0.0]},\"id\":{\"0\":\"a\",\"1\":\"b\"}}", "a|b"},
      {"{\"text\":{\"a\":\"x\",\"b\":\"y\"},\"v\":{\"a\":[0.1,-2,1e3],\"b\":[0.25,1,0]}}", "a|b"},
      {"[[0.1,-2,1e3],[0.25,1,0]]"},
      {"[0.1,-2,1e3]\n[0.25,1,0]\n"},
      {"{\"s\":\"x\",\"t\":\"a\",\"u\":[1],\"v\":[0.1,-2,1e3]}\n{\"t\":\"b\",\"v\":[0.25,1,0]}", "a|b",
       .options = {.column = "V", .id_column = "2"}},
      {"{\"a\":[0.1,-2,1e3],\"b\":[0.25,1,0]}", .options = {.id_column = "none"}},
      {"{\"v\":[0.1,-2,1e3]}\n{\"v\":[0.25,1,0]}\n{\"v\":[", .options = {.has_limit = TRUE, .limit = 2}},
  };
  check_text_cases("vectors.json", cases, G_N_ELEMENTS(cases), "3 x float32", rows, sizeof rows);
  /* Objects are known by their start, whatever the file's name. */
  check_text_cases("vectors.txt", cases, 3, "3 x float32", rows, sizeof rows);

  static const TextCase single[] = {
      {"{\"id\":\"a\",\"v\":[0.1,-2,1e3]}", "a"},
      {"{\"v\":[0.1,-2,1e3],\"id\":5,\"meta\":{\"w\":[1]}}", "5"},
      {"{\"u\":[1,2,3],\"v\":[0.1,-2,1e3]}", .options = {.column = "v"}},
      {"{\"faces\":[{\"box\":[1,2]}],\"v\":[0.1,-2,1e3]}", .options = {.column = "v"}},
      {"{\"text\":{\"a\":\"x\"},\"v\":{\"a\":[0.1,-2,1e3]}}", "a"},
  };
  check_text_cases("one.json", single, G_N_ELEMENTS(single), "3 x float32", rows, sizeof rows / 2);
  check_text_cases("one.jsonl", single, G_N_ELEMENTS(single), "3 x float32", rows, sizeof rows / 2);
  harness_write("one.jsonl", single[2].text, -1);
  assert_refused("one.jsonl", NULL, "several keys could hold the record: 'u', 'v'");
}

static void test_types(void) {
  static const double fine[] = {4200000.1, 0.1};
  static const TextCase doubles[] = {{"{\"a\":[4200000.10,0.1]}", "a"}};
  check_text_cases("fine.json", doubles, G_N_ELEMENTS(doubles), "2 x float64", fine, sizeof fine);
  static const TextCase hashes[] = {
      {"{\"a.jpg\":\"c2924c5532bddfc8\",\"b.jpg\":\"0x0123456789012345\"}", "a.jpg|b.jpg"},
      {"{\"file\":\"a\",\"phash\":\"c2924c5532bddfc8\"}\n{\"file\":\"b\",\"phash\":\"0123456789012345\"}", "a|b"},
      {"{\"hash\":{\"0\":\"c2924c5532bddfc8\",\"1\":\"0123456789012345\"}}", "0|1"},
      {"[\"c2924c5532bddfc8\",\"0123456789012345\"]"},
      {"[[194,146,76,85,50,189,223,200],[1,35,69,103,137,1,35,69]]", .options = {.content = CONTENT_BITS}},
  };
  check_text_cases("hashes.json", hashes, G_N_ELEMENTS(hashes), "64 bits",
                   BYTES("\xc2\x92\x4c\x55\x32\xbd\xdf\xc8\x01\x23\x45\x67\x89\x01\x23\x45"));
  static const TextCase empty[] = {{"", .warning = "no records"},
                                   {"[ ]", .warning = "no records"},
                                   {"{}", .warning = "no records"},
                                   {"{\"id\":{},\"v\":{}}", .warning = "no records"}};
  check_text_cases("empty.json", empty, G_N_ELEMENTS(empty), "8 bits", "", 0);
}

static void test_refusals(void) {
  static const TextCase cases[] = {
      {"{\"v\":[1,2]}\n{\"v\":[1,2\n", .refusal = "line 2: the JSON that starts here is cut off"},
      {"[{\"v\":[1,2]},\n", .refusal = "line 2: the JSON is cut off"},
      {"{\"v\":[1,2]}\n\n{\"v\":[1 2]}", .refusal = "line 3: is not valid JSON"},
      {"[{\"v\":[1,2]} {\"v\":[1,2]}]", .refusal = "a comma should stand before"},
      {"{'v': [1, 2]}", .refusal = "a key in double quotes"},
      {"[{\"v\":[1,2]}]\n[{\"v\":[1,2]}]", .refusal = "line 2: more follows"},
      {"{\"v\":[1,2]}\n{\"w\":[1,2]}", .refusal = "line 2: has no key 'v'"},
      {"{\"v\":[1,2]}\n5", .refusal = "line 2: has no key 'v'"},
      {"[[1,2],[1,2,3]]", .refusal = "record 1: the list has a length of 3"},
      {"{\"a\":null,\"b\":[1,2]}", .refusal = "record 'a': 'null' is neither"},
      {"{\"a\":[1,2],\"b\":null}", .refusal = "record 'b': 'null' is not a list"},
      {"{\"a\":[1,null]}", .refusal = "'null', item 2"},
      {"{\"id\":\"a\",\"v\":[\"0.5\",\"1\"]}", .refusal = "item 1 of the list, is not a plain number"},
      {"{\"a\":[123456789012345678901234]}", .refusal = "beyond 2^53"},
      {"{\"id\":123456789012345678901234,\"v\":[1]}", .refusal = "put it in quotes"},
      {"{\"ids\":[1,2],\"v\":[[1,2],[3,4]]}", .refusal = "a list of lists"},
      {"{\"a\":\"abcd\",\"b\":\"abc\"}", .refusal = "record 'b': the hash has 3 hex digits"},
      {"{\"a\":\"abcd\",\"b\":1234}", .refusal = "'1234' is not a hex hash in quotes"},
      {"{\"id\":\"abcd\",\"x\":0.5,\"y\":1.5}", .refusal = "no key of the first JSON record holds"},
      {"{\"columns\":[\"id\",\"v\"],\"index\":[0],\"data\":[[\"a\",[1,2]]]}", .refusal = "orient=\"records\""},
      {"{\"md5\":\"0123456789abcdef\",\"v\":[0.5]}", .refusal = "'md5', 'v'; choose one with --column"},
      {"{\"box\":[1],\"v\":null}\n{\"box\":[2],\"v\":[0.5]}", .refusal = "'box', 'v'; choose one with --column"},
      {"{\"id\":1,\"box\":[1]}\n{\"box\":[2],\"v\":[0.5]}", .refusal = "'box', 'v'; choose one with --column"},
      {"{\"box\":{\"0\":[1],\"1\":[2]},\"v\":{\"0\":[],\"1\":[0.5]}}", .refusal = "'box', 'v'; choose one"},
      {"{\"by\":\"m\",\"shape\":[1,2],\"data\":[{\"v\":[3,4]}]}", .refusal = "its key 'data' holds records"},
      {"{\"by\":\"m\",\"shape\":[2,1],\"data\":{\"a\":[3],\"b\":[4]}}", .refusal = "its key 'data' holds records"},
      {"{\"phash\":{\"a\":\"c2924c5532bddfc8\"},\"dhash\":{\"a\":\"c2924c5532bddfc9\"}}",
       .refusal = "'phash', 'dhash'"},
      {"{\"a\":\"12345678901234567890\"}", .refusal = "64-bit numbers in decimal"},
      {"{\"s\":\"x\",\"t\":\"y\",\"v\":[0.5]}", .refusal = "'s', 't'; choose one with --id-column"},
      {"{\"s\":\"x\",\"v\":[0.5]}", .refusal = "--column w names none", .options = {.column = "w"}},
      {"{\"id\":{\"0\":\"a\",\"2\":\"b\"},\"v\":{\"0\":[1],\"1\":[2]}}", .refusal = "all columns need the same rows"},
      {"{\"id\":{\"0\":\"a\"},\"v\":{\"0\":[1],\"1\":[2]}}", .refusal = "all columns need the same rows"},
  };
  check_text_cases("bad.json", cases, G_N_ELEMENTS(cases), NULL, NULL, 0);
  harness_write("wide.json", "\xff\xfe[\0]\0", 6);
  assert_refused("wide.json", NULL, "UTF-16");
}

static void test_many_hashes_are_never_one_record(void) {
  g_autoptr(GString) text = g_string_new("{\"id\":\"c2924c5532bddfc8\"");
  for (guint i = 1; i < 40; i++)
    g_string_append_printf(text, ",\"hash_%u\":\"%016x\"", i, i);
  harness_write("words.json", g_string_append_c(text, '}')->str, -1);
  g_autoptr(RiffleGallery) gallery = open_file("words.json", NULL);
  g_assert_cmpuint(riffle_gallery_get_records(gallery), ==, 40);
}

/* Values lie across the reader's buffers, and the columns are read side by side from what gzip unpacks. */
static void test_long_files(void) {
  const guint records = 3000;
  g_autofree float *rows = g_new(float, 2 * records);
  g_autoptr(GString) lines = g_string_new(NULL), named = g_string_new(NULL), ids = g_string_new(NULL);
  for (guint i = 0; i < records; i++) {
    rows[(gsize)2 * i] = (float)i + 0.5F;
    rows[2 * i + 1] = -1;
    g_string_append_printf(lines, "{\"id\":\"\\\\%u\",\"v\":[%u.5,-1]}\n", i, i);
    g_string_append_printf(named, "%c\"%u\":[%u.5,-1]", i ? ',' : '{', i, i);
    g_string_append_printf(ids, "%c\"%u\":\"\\\\%u\"", i ? ',' : '{', i, i);
  }
  g_autofree char *columns = g_strdup_printf("{\"id\":%s},\"v\":%s}}", ids->str, named->str);
  harness_write("lines.jsonl", lines->str, -1);
  harness_write("columns.json", columns, -1);
  harness_write("named.json", g_string_append_c(named, '}')->str, -1);
  assert_prints("gzip -k lines.jsonl columns.json named.json; cat columns.json | riffle info -",
                "3,000 of 2 x float32");
  const char *paths[] = {"lines.jsonl", "lines.jsonl.gz", "columns.json", "columns.json.gz", "named.json.gz"};
  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autoptr(RiffleGallery) gallery = open_file(paths[i], NULL);
    assert_rows(gallery, "2 x float32", rows, sizeof *rows * 2 * records);
    g_autofree char *id = riffle_gallery_dup_id(gallery, records - 1);
    g_assert_cmpstr(id, ==, g_str_has_prefix(paths[i], "named") ? "2999" : "\\2999");
  }
}

static void check_templates(gsize bytes, const char *shape) {
  g_autofree guint8 *record = g_malloc(2 * bytes);
  for (gsize i = 0; i < 2 * bytes; i++)
    record[i] = (guint8)g_test_rand_int();
  g_autofree char *code = g_base64_encode(record, bytes), *mask = g_base64_encode(record + bytes, bytes);
  const char *forms[] = {
      "{\"iris_codes\":\"%s\",\"mask_codes\":\"%s\",\"iris_code_version\":\"v0.1\",\"image_id\":\"a\"}",
      "{\"a\":{\"iris_codes\":\"%s\",\"mask_codes\":\"%s\",\"iris_code_version\":\"v0.1\"}}",
      "{\"error\":null,\"iris_template\":{\"iris_codes\":\"%s\",\"mask_codes\":\"%s\"},\"id\":\"a\",\"metadata\":{}}",
      "{\"iris_codes\":{\"a\":\"%s\"},\"mask_codes\":{\"a\":\"%s\"}}",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autofree char *text = g_strdup_printf(forms[i], code, mask);
    harness_write("eyes.json", text, -1);
    g_autoptr(RiffleGallery) gallery = open_file("eyes.json", OPTIONS(.bit_order = BIT_ORDER_LSB));
    g_autoptr(RiffleGallery) probes = open_paired("eyes.json", NULL, gallery);
    assert_rows(gallery, shape, record, 2 * bytes);
    assert_rows(probes, shape, record, 2 * bytes);
    assert_ids(gallery, "a");
    assert_warning(gallery, NULL);
    g_assert_cmpstr(gallery_get_default_metric(gallery), ==, "masked-hamming");
    Rotations rotations = gallery_get_default_rotations(gallery), expected = {15, 4, bytes / 2};
    g_assert_cmpmem(&rotations, sizeof rotations, &expected, sizeof expected);
    g_autofree guint32 *places = gallery_dup_bit_places(probes, NULL);
    g_assert_cmpuint(places[0], ==, 7);
  }
}

static void test_templates(void) {
  check_templates(2048, "16,384 bits with masks");
  check_templates(1600, "12,800 bits with masks");
  static const TextCase cases[] = {
      {"{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUI=\"}\n{\"iris_codes\":\"Y2Q=\",\"mask_codes\":\"Q0Q=\"}",
       .warning = "--row-bits"},
      {"{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUI=\",\"iris_code_version\":\"v1\"}\n"
       "{\"iris_codes\":\"Y2Q=\",\"mask_codes\":\"Q0Q=\",\"iris_code_version\":\"v2\"}",
       .warning = "line 2: the code has version 'v2'"},
      {"{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUI=\",\"weights\":\"\"}{\"iris_codes\":\"Y2Q=\",\"mask_codes\":"
       "\"Q0Q=\"}",
       .warning = "weights"},
      {"{\"iris_codes\":\"YWI=\"}", .refusal = "line 1: has no 'mask_codes'"},
      {"{\"iris_codes\":\"YW*=\",\"mask_codes\":\"QUI=\"}", .refusal = "its 'iris_codes' is not base64"},
      {"{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUJD\"}",
       .refusal = "its 'mask_codes' has 24 bits, but the first code has 16"},
      {"{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUI=\"}\nnull", .refusal = "line 2: has no 'iris_codes'"},
  };
  check_text_cases("eyes.jsonl", cases, G_N_ELEMENTS(cases), "16 bits with masks", BYTES("abABcdCD"));
}

static void test_templates_beside_other_files(void) {
  g_autoptr(GError) error = NULL;
  harness_write("a.jsonl", "{\"iris_codes\":\"YWI=\",\"mask_codes\":\"QUI=\"}", -1);
  harness_write("b.jsonl", "{\"iris_codes\":\"Y2Q=\",\"mask_codes\":\"Q0Q=\"}", -1);
  harness_write("empty.jsonl", "", -1);
  harness_write("bare.hex", "7a79\n", -1);
  g_auto(Inputs) inputs = {.gallery = open_files(PATHS("a.jsonl", "empty.jsonl", "b.jsonl"), NULL),
                           .warnings = g_ptr_array_new_with_free_func(g_free)};
  assert_rows(inputs.gallery, "16 bits with masks", BYTES("abABcdCD"));
  g_autoptr(RiffleGallery) updates = inputs_open_beside(&inputs, "b.jsonl", (ReadOptions){0}, NULL, NULL);
  assert_rows(updates, "16 bits with masks", BYTES("cdCD"));
  g_autoptr(RiffleGallery) remasked = open_file("a.jsonl", OPTIONS(.masks_path = "bare.hex"));
  assert_rows(remasked, "16 bits with masks", BYTES("abzy"));
  g_assert_null(gallery_open(PATHS("a.jsonl", "bare.hex"), &(ReadOptions){0}, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_INPUT, "bare.hex: has no masks, but a.jsonl has");
  assert_refused("a.jsonl", OPTIONS(.masks_path = "a.jsonl"), "holds iris templates");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/json/forms", test_forms);
  g_test_add_func("/json/types", test_types);
  g_test_add_func("/json/refusals", test_refusals);
  g_test_add_func("/json/many-hashes", test_many_hashes_are_never_one_record);
  g_test_add_func("/json/long-files", test_long_files);
  g_test_add_func("/json/templates", test_templates);
  g_test_add_func("/json/templates-beside-other-files", test_templates_beside_other_files);
  return harness_run();
}
