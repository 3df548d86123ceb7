/* Messages name the window's rows, and offer their choices. */
#include "harness.h"

#include "model/option-words.h"

static void test_flags_become_rows(void) {
  static const char *const cases[][2] = {
      {"a.csv: line 1 could be a header or a record; give --header yes or --header no",
       "a.csv: line 1 could be a header or a record; set Header to yes or Header to no"},
      {"Use --chunk 16M. Lower -k or tighten --threshold.", "Set Chunk to 16 MiB. Lower k or tighten Threshold."},
      {"--chunk 1.5 GiB is more than one buffer can hold", "Chunk 1.5 GiB is more than one buffer can hold"},
      {"name the probes too, or use --self to find duplicates",
       "name the probes too, or turn on Self to find duplicates"},
      {"Check it, or use those with --limit 12", "Check it, or use those with Limit set to 12"},
      {"give --probe-type bits, or a metric such as --metric l2", "set Probe type to bits, or a metric such as l2"},
      {"--device-memory: '--chunk' is not a size", "Device memory: '--chunk' is not a size"},
      {"record with 'riffle match --trace'", "record with 'riffle match --trace'"},
      {"a--self.npy and --self.npy: because --membind=0", "a--self.npy and --self.npy: because --membind=0"},
      {"Run with --transfer pinned --chunk 64M.", "Set Transfer to pinned and Chunk to 64 MiB."},
      {"because --limit", "because Limit"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = message_dup_for_window(cases[i][0]);
    g_assert_cmpstr(text, ==, cases[i][1]);
  }
  g_autofree char *size = option_dup_instruction("chunk", "16M"), *flag = option_dup_instruction("self", "true");
  g_assert_cmpstr(size, ==, "Set Chunk to 16 MiB");
  g_assert_cmpstr(flag, ==, "Turn on Self");
}

static void test_answers_are_found(void) {
  static const char *const cases[][2] = {
      {"may be bits or vectors; give --metric hamming or tanimoto for bits, or l2, dot or cosine for vectors",
       "Metric hamming;Metric tanimoto;Metric l2;Metric dot;Metric cosine;"},
      {"--metric l2 compares vectors, but a holds bits; use hamming or tanimoto", "Metric hamming;Metric tanimoto;"},
      {"could be ids; give --probe-id-column 1 or --probe-id-column none", "Probe id column 1;Probe id column none;"},
      {"is reversed; give --bit-order and --probe-bit-order, each as msb (np.packbits) or lsb (RDKit)",
       "Bit order msb;Probe bit order msb;Bit order lsb;Probe bit order lsb;"},
      {"--transfer pinned needs 2 GiB; --transfer staged would work", "Transfer staged;"},
      {"several columns could hold hashes: column 2 (a), column 4; choose one with --column", "Column 2;Column 4;"},
      {"is binary; give --format, or --record-bytes for raw rows", ""},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GArray) answers = message_find_answers(cases[i][0]);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint j = 0; j < answers->len; j++) {
      const OptionAnswer *answer = &g_array_index(answers, OptionAnswer, j);
      g_autofree char *setting = option_dup_setting(answer->option->choice.name, answer->value);
      g_string_append_printf(list, "%s;", setting);
    }
    g_assert_cmpstr(list->str, ==, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/option-words/flags-become-rows", test_flags_become_rows);
  g_test_add_func("/option-words/answers-are-found", test_answers_are_found);
  return harness_run();
}
