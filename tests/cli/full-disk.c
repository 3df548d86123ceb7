/* A limit on the size of files stands in for a disk that fills. Where one may be mounted, a small disk does so too. */
#include "shell-case.h"

/* In KiB: room for what a driver writes to its cache. */
#define LIMITED "ulimit -f 1000; "
#define LONG_RESULTS "-k 10000 "
#define LONG_TRACE "--repeat 500 "
#define SPILLED "--threshold 256 --host-memory 256K "
#define NO_SPACE ": No space left on device"
#define DISK_IS_AS_BEFORE                                                                                              \
  "test \"$(ls -A left | xargs)\" = 'out.tsv trace.json'; is_earlier left/out.tsv; is_earlier left/trace.json"

static const ShellCase shell_cases[] = {
    {"results", LIMITED MATCH LONG_RESULTS "--trace trace.json", 1, "cannot write out.tsv",
     "has_traced clEnqueueNDRangeKernel"},
    {"scores", LIMITED SEARCH LONG_RESULTS "-o /dev/null --scores s.npy --stats out.tsv", 1, "cannot write s.npy",
     "test ! -e s.npy"},
    {"standard-output", SEARCH ">/dev/full", 1, "standard output" NO_SPACE},
    {"stats", MATCH "--stats /dev/full", 1, NO_SPACE},
    {"trace", LIMITED MATCH LONG_TRACE "--trace trace.json", 1, "cannot write trace.json", "is_earlier trace.json"},
    {"spill", LIMITED MATCH SPILLED, 1, "set TMPDIR"},
    {"no-folder-to-spill-in", "TMPDIR=none/such " MATCH SPILLED, 1, "set TMPDIR"},
    {"generate", LIMITED "riffle generate out.tsv --records 1e6", 1, "cannot write out.tsv"},
    {"recording",
     "ulimit -S -f 1000; riffle trace -o trace.json bash -c 'ulimit -f hard; " SEARCH LONG_TRACE "-q >/dev/null'", 125,
     "cannot write trace.json", "is_earlier trace.json"},
    {"first-recording",
     "ulimit -S -f 1000; riffle trace -o new.json bash -c 'ulimit -f hard; " SEARCH LONG_TRACE "-q >/dev/null'", 125,
     "cannot write new.json", "riffle diagnose new.json | grep Verdict"},
    {"real/results", "on_small_disk 100k '" SEARCH LONG_RESULTS "-o disk/out.tsv'", 1, "disk/out.tsv" NO_SPACE,
     DISK_IS_AS_BEFORE},
    {"real/trace", "on_small_disk 100k '" SEARCH LONG_TRACE "-o disk/out.tsv --trace disk/trace.json'", 1,
     "disk/trace.json" NO_SPACE, DISK_IS_AS_BEFORE},
    {"real/recording", "on_small_disk 100k 'riffle trace -o disk/trace.json " SEARCH LONG_TRACE "-q'", 125,
     "disk/trace.json" NO_SPACE, DISK_IS_AS_BEFORE},
    {"real/spill", "on_small_disk 100k 'TMPDIR=disk " MATCH SPILLED "'", 1, NO_SPACE "; set TMPDIR", DISK_IS_AS_BEFORE},
    {"real/generate", "on_small_disk 100k 'riffle generate disk/out.tsv --records 1e6'", 1, "its disk has",
     DISK_IS_AS_BEFORE},
    {"real/cache", "use_cold_cache; on_small_disk 8k 'XDG_CACHE_HOME=$PWD/disk " MATCH "'", 0, "",
     IS_RIGHT "; test -z \"$(find left/riffle -type f)\""},
    /* The driver's compiler calls exit in the middle of its work. */
    {"real/drivers-cache",
     NO_LEAK_CHECK "needs_pocl; on_small_disk 64k 'XDG_CACHE_HOME=$PWD/disk " MATCH "--device cpu --kernel portable'",
     1, NO_SPACE "; set XDG_CACHE_HOME"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("full-disk", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
