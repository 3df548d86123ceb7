/* Any bytes may name a file, in any locale, and every JSON that quotes a name stays valid. */
#include "shell-case.h"

/* One name with each difficulty: a leading dash, spaces, quotes, a format, accents, a newline, and invalid UTF-8. */
#define NAME "N=$'-a b\\'\"%s$x\\\\\\xc3\\xa9\\n\\xe9\\xff'; "
#define IN_EACH_LOCALE(line)                                                                                           \
  NAME "set -e; for locale in C C.UTF-8; do export LC_ALL=$locale; rm -f -- \"$N\"*; " line "; done"

static const ShellCase shell_cases[] = {
    {"generate",
     IN_EACH_LOCALE(
         "next=$(riffle generate --records 10000 --probes \"$N.p\" --probe-count 20 --truth \"$N.t\" -- \"$N.npy\"); "
         "test -s \"./$N.t\"; eval \"$next\" | cmp - right.tsv"),
     0, ""},
    {"match",
     IN_EACH_LOCALE("cp -- gallery.npy \"$N.npy\"; gzip <probes.npy >\"$N.gz\"; "
                    "riffle match --metric hamming -o \"$N.tsv\" --scores \"$N-s.npy\" --stats \"$N.stats\" --trace "
                    "\"$N.json\" -- \"$N.npy\" \"$N.gz\"; "
                    "cmp -- \"$N.tsv\" right.tsv; test -s \"./$N-s.npy\"; is_json \"$N.stats\" \"$N.json\""),
     0, ""},
    {"match-options",
     IN_EACH_LOCALE("cp -- probes.npy \"$N.npy\"; seq 0 19 >\"$N.rows\"; for i in {1..20}; do echo $'\\xe9 \"'$i; done "
                    ">\"$N.ids\"; "
                    "riffle match gallery.npy --metric hamming --probes \"$N.npy\" --update-rows \"$N.rows\" "
                    "--update-records \"$N.npy\" --probe-ids \"$N.ids\" "
                    "--threshold 0 -o \"$N.json\"; is_json \"$N.json\"; test $(grep -c probe_id \"./$N.json\") = 20"),
     0, "is not UTF-8"},
    {"info",
     IN_EACH_LOCALE("printf 'A title\\n\\n1.5,2.5,3\\n' >\"$N.csv\"; riffle info -- \"$N.csv\" | grep 'a b.*é'; "
                    "riffle info --json -- \"$N.csv\" >info.json; is_json info.json; grep 'é.*as a title' info.json"),
     0, ""},
    {"trace-and-diagnose",
     IN_EACH_LOCALE("ln -s \"$RIFFLE_PROGRAM\" \"./$N\"; mkdir -p \"x$N\"; "
                    "TMPDIR=$PWD/x$N riffle trace -o \"$N.json\" \"./$N\" match gallery.npy probes.npy --metric "
                    "hamming -q -o \"$N.tsv\" 2>said; "
                    "cmp -- \"$N.tsv\" right.tsv; is_json \"$N.json\"; said=$(<said); eval \"${said#*next: } --json\" "
                    ">report.json; is_json report.json"),
     0, ""},
    {"bench-and-diagnose",
     IN_EACH_LOCALE("XDG_CACHE_HOME=$PWD/$N.cache riffle bench link --size 64K --repeat 1 --json >\"$N.json\"; rm -r "
                    "\"./$N.cache\"; "
                    "sed -i 's/^{/{\"link\": {\"upload_bytes_per_second\": 1e9, \"download_bytes_per_second\": 1e9},/' "
                    "\"./$N.json\"; "
                    "riffle diagnose --link \"$N.json\" \"$RIFFLE_TEST_DATA\"/trace-format-1.json"),
     0, ""},
    {"messages",
     IN_EACH_LOCALE("for command in 'match --self' info diagnose 'trace -o t.json'; do "
                    "riffle $command -- \"$N\" 2>said && exit 9; grep -q 'a b.*é' said; iconv -f UTF-8 -t UTF-8 said "
                    ">/dev/null; done"),
     0, ""},
    {"a-programs-own-separator", "riffle trace -o trace.json echo a -- b -- -c >said", 0, "",
     "test \"$(<said)\" = 'a -- b -- -c'"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("names", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
