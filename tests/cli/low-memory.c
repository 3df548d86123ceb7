/* Under any `ulimit -v`, a command gives the right result, or fails and names memory. */
#include "shell-case.h"

/* `range` is in MiB. Some limit must be too low, and where the command passes, it has written `expected` to out.tsv.
 * Code 127 is the dynamic loader's, before Riffle starts, and 134 that of a driver that aborts as it loads. */
#define SWEEP(range, command, expected)                                                                                \
  "for limit in $(seq " range ") 1000000; do echo earlier >out.tsv; (ulimit -c 0 -v $((limit * 1024)); " command       \
  ") 2>said; "                                                                                                         \
  "case $? in 0) cmp out.tsv " expected ";; 1) refused=yes; is_earlier out.tsv && grep -qE 'memory|ulimit -v' said;; " \
  "127 | 134) is_earlier out.tsv && test -s said && ! grep -q GLib said;; "                                            \
  "*) false;; esac && is_tidy || { echo \"under $limit MiB: $(<said)\" >&2; exit 9; }; done; "                         \
  "test $refused && cmp out.tsv " expected " && echo earlier >out.tsv"
/* Only a command that succeeds replaces out.tsv. */
#define PRINTED " >printed && mv printed out.tsv"

static const ShellCase shell_cases[] = {
    {"starting", SWEEP("8 2 40", MATCH, "right.tsv"), 0, ""},
    {"match", SWEEP("200 20 700", MATCH, "right.tsv"), 0, ""},
    {"compiling", "use_cold_cache; " SWEEP("300 60 1200", "rm -rf cache; " MATCH, "right.tsv"), 0, ""},
    {"decoding",
     "yes 00ff00ff00ff00ff | head -n 1500000 >long.txt; riffle info long.txt >long; " SWEEP(
         "20 10 80", "riffle info long.txt" PRINTED, "long"),
     0, ""},
    {"generate", SWEEP("8 4 80", "riffle generate out.tsv --records 10000", "gallery.npy"), 0, ""},
    {"diagnose",
     "cp \"$RIFFLE_TEST_DATA\"/trace-format-1.json t.json; riffle diagnose t.json >report; " SWEEP(
         "8 3 80", "riffle diagnose t.json" PRINTED, "report"),
     0, ""},
};

int main(int argc, char **argv) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  const gsize count = 0;
#else
  const gsize count = G_N_ELEMENTS(shell_cases);
#endif
  shell_cases_init(&argc, &argv);
  shell_cases_add("low-memory", shell_cases, count);
  return harness_run();
}
