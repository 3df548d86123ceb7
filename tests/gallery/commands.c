/* `riffle info` and `riffle generate`, and formats as they reach `riffle match`. */
#include "files.h"

static void assert_fails(const char *line, int status, const char *message) {
  g_autoptr(Outcome) outcome = harness_shell("%s", line);
  assert_outcome(outcome, status, message);
  g_assert_cmpstr(outcome->out, ==, "");
}

static void test_info(void) {
  harness_write("a.fps", "#FPS1\n#num_bits=12\nab01\tan \"id\"\n", -1);
  assert_prints("riffle info a.fps", "Records  1 of 12 bits");
  assert_prints("riffle info a.fps", "\"an \\\"id\\\"\"");
  assert_prints("riffle info a.fps a.fps --json | tr -d ' \\n'",
                "{\"format\":1,\"file_format\":\"fps\",\"records\":2,\"record_bytes\":2,\"type\":\"bits\","
                "\"dimension\":12,\"has_ids\":true,");
  assert_prints("riffle info <(printf xx12345678) --skip-bytes 2 --record-bytes 4 --type float16", "2 of 2 x float16");
  assert_prints("gzip < a.fps | riffle info -", "1 of 12 bits");
  write_npy("cut.npy", "|u1", FALSE, "9, 2", BYTES("abcde"));
  assert_fails("riffle info cut.npy", 2, "--limit 2");
  assert_prints("riffle info cut.npy --limit 2 --metric hamming", "2 of 16 bits");
  assert_fails("riffle info", 2, "name the file");
  assert_fails("riffle info absent.npy", 2, "absent.npy");
  assert_fails("riffle info a.fps > /dev/full", 1, "No space left");
}

static void test_generate_prints_a_search_that_finds_the_truth(void) {
  assert_prints("next=$(riffle generate \"it's here.npy\" --records 1e3 --probes p.npy --probe-count 20 --truth t.tsv);"
                "eval \"$next -k 1\" | cut -f 1,3 | diff - t.tsv; wc -l < t.tsv",
                "21");
  assert_prints("riffle generate g.npy --records 1K --dim 3 --type int8; riffle info g.npy", "1,024 of 3 x int8");
}

static void test_generate_refusals(void) {
  const char *const cases[][2] = {
      {"", "--records"},
      {"--records many", "--records: 'many'"},
      {"--records 1 --bits 0", "--bits"},
      {"--records 1 --bits 8 --dim 8", "not both"},
      {"--records 1 --type int8", "needs --dim"},
      {"--records 1 --dim 65537", "limit of 65,536"},
      {"--records 1 --seed -1", "--seed"},
      {"--records 1 --truth t.tsv", "needs --probes"},
      {"--records 1 --probes ./new.npy", "two outputs"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *line = g_strconcat("riffle generate new.npy ", cases[i][0], NULL);
    assert_fails(line, 2, cases[i][1]);
  }
  assert_fails("echo kept > old.npy; ulimit -f 8; riffle generate old.npy --records 1e5", 1, "File too large");
  assert_prints("test ! -e new.npy; cat old.npy", "kept\n");
}

static void test_bool_probes_against_fps(void) {
  harness_write("g.fps", "#FPS1\n#num_bits=10\nc000\tmirrored\n0302\tsame\n", -1);
  write_npy("p.npy", "|b1", FALSE, "10,", BYTES("\1\1\0\0\0\0\0\0\0\1"));
  assert_prints("riffle match g.fps p.npy", "score\trecord_id\n0\t1\t1\t1\tsame\n0\t2\t0\t0\tmirrored\n");
}

static void test_md5_beside_perceptual_hash(void) {
  harness_write("g.csv",
                "file,md5,phash\ncat,9e107d9d372bb6826bd81d3542a419d6,ff00ff00ff00ff00\n"
                "dog,e4d909c290d0fb1ca068ffaddf22cbd0,0123456789abcdef\n",
                -1);
  harness_write("p.txt", "0123456789ABCDEC\n", -1);
  assert_fails("riffle match g.csv p.txt", 2, "column 2 (md5), column 3 (phash)");
  assert_prints("riffle match g.csv p.txt --column phash -k 1", "\n0\t1\t1\t2\tdog\n");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/commands/info", test_info);
  g_test_add_func("/commands/generate", test_generate_prints_a_search_that_finds_the_truth);
  g_test_add_func("/commands/generate-refusals", test_generate_refusals);
  g_test_add_func("/commands/bool-probes-against-fps", test_bool_probes_against_fps);
  g_test_add_func("/commands/md5-beside-perceptual-hash", test_md5_beside_perceptual_hash);
  return harness_run();
}
