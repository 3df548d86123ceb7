/* A locale with a decimal comma changes nothing, in `riffle` or in a program that has taken its numbers from it. */
#include "shell-case.h"

/* Under LOCPATH, each call of glibc's newlocale leaks. */
#define GERMAN NO_LEAK_CHECK "export LOCPATH=$PWD/../locales LC_ALL=de_DE.ISO-8859-1; "
/* Runs the line in a folder for each of the three, with `riffle` as `$R`. */
#define THREE_WAYS(line)                                                                                               \
  "all() { mkdir $1; cd $1; R=$2; " line "; cd ..; }; set -e; LC_ALL=C all plain riffle; " GERMAN                      \
  "all german riffle; all hosted \"$RIFFLE_LOCALISED\""
#define ALL_AGREE "diff -r plain german; diff -r plain hosted; "
#define HOSTED GERMAN "\"$RIFFLE_LOCALISED\" "
#define NO_COMMA_IN(files) "! grep -E '[0-9],[0-9]+ ?([mnµ]?s|[kMG]i?B|%|times)' " files

static const ShellCase shell_cases[] = {
    {"results",
     THREE_WAYS("for kind in tsv csv json npy ivecs; do $R match ../gallery.npy ../probes.npy --metric tanimoto -k 3 "
                "--threshold 0.45 "
                "--chunk 0.25M -q -o r.$kind --scores $kind.npy; done"),
     0, "", ALL_AGREE "grep -E '\t0\\.[0-9]+$' hosted/r.tsv; is_json hosted/r.json"},
    {"inputs",
     "printf '1.5,2.25\\n0.5,1e-1\\n' >points.csv; printf '1,5;2,25\\n0,5;0,1\\n' >commas.csv; " THREE_WAYS(
         "$R match ../points.csv ../commas.csv -q >r.tsv; $R generate g.npy --records 1.5e3 --dim 2 >next; $R info "
         "g.npy >info; $R info g.npy --json >info.json; "
         "$R devices --json | grep -v bytes >devices"),
     0, "", ALL_AGREE "grep '\t5.622' hosted/r.tsv; grep '11.7 KiB' hosted/info"},
    {"a-comma-in-an-option", HOSTED "match gallery.npy probes.npy --threshold 0,7", 2, "write it with a decimal point"},
    {"build-options",
     "use_cold_cache; " THREE_WAYS(
         "XDG_CACHE_HOME=$PWD/../cache-$1 $R match ../gallery.npy ../probes.npy --metric tanimoto -q >r.tsv; "
         "ls ../cache-$1/riffle/kernels >programs"),
     0, "", ALL_AGREE "test -s hosted/programs"},
    {"stats-and-trace",
     HOSTED "match gallery.npy probes.npy --metric hamming -o out.tsv --stats stats.json --trace trace.json", 0,
     "Verdict",
     IS_RIGHT
     "; is_json stats.json; has_traced '\"dur\":[0-9]*\\.'; grep '\"seconds\": [0-9]\\.' stats.json; " NO_COMMA_IN(
         "errors")},
    {"recording",
     GERMAN "riffle trace -o trace.json \"$RIFFLE_LOCALISED\" match gallery.npy probes.npy --metric hamming -o out.tsv",
     0, "recorded", IS_RIGHT "; has_traced '\"dur\":[0-9]*\\.'"},
    {"bench",
     "use_cold_cache; " HOSTED "bench link --size 0.5M --repeat 1 --json >bench.json && " HOSTED
     "bench link --size 0.5M --repeat 1 >table",
     0, "", "is_json bench.json; grep '\"median_seconds\": [0-9]\\.' bench.json; " NO_COMMA_IN("table")},
    {"diagnose",
     "echo '{\"format\": 1, \"device\": \"A\", \"results\": [], \"link\": {\"upload_bytes_per_second\": 2.5e10, "
     "\"download_bytes_per_second\": 1.5e10}}' >link.json; " THREE_WAYS(
         "for json in '' --json; do $R diagnose \"$RIFFLE_TEST_DATA\"/trace-format-1.json --link ../link.json $json "
         ">report$json; done"),
     0, "", ALL_AGREE "is_json hosted/report--json; grep '\"seconds_lost\": [0-9]\\.' hosted/report--json"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  g_autoptr(Outcome) made = harness_shell("mkdir locales; localedef -i de_DE -f ISO-8859-1 locales/de_DE.ISO-8859-1");
  assert_outcome(made, 0, "");
  shell_cases_add("locale", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
