/* No state of the kernel cache changes a result. */
#include "shell-case.h"

#define WARM "use_cold_cache; " SEARCH ">/dev/null; "
#define EACH_ENTRY(action) WARM "for entry in cache/riffle/kernels/*; do " action "; done; " MATCH
/* The next run builds nothing from source. */
#define IS_MENDED                                                                                                      \
  IS_RIGHT "; use_cold_cache; " SEARCH                                                                                 \
           "--trace trace.json >/dev/null; has_traced '\"cached\"'; ! grep '\"source\"' trace.json"

static const ShellCase shell_cases[] = {
    {"cut-short", EACH_ENTRY("truncate -s -100 $entry"), 0, "", IS_MENDED},
    {"emptied", EACH_ENTRY(": >$entry"), 0, "", IS_MENDED},
    {"overwritten-within", EACH_ENTRY("dd if=other.npy of=$entry bs=100 seek=2 count=9 conv=notrunc status=none"), 0,
     "", IS_MENDED},
    {"no-program-under-a-right-sum", EACH_ENTRY("printf %sjunk $(printf junk | sha256sum | head -c 64) >$entry"), 0, "",
     IS_MENDED},
    {"folder-for-an-entry", EACH_ENTRY("rm $entry; mkdir $entry"), 0, "", IS_RIGHT},
    {"file-for-a-folder", "use_cold_cache; mkdir cache; touch cache/riffle; " MATCH, 0, "", IS_RIGHT},
    {"read-only-and-cold", "use_cold_cache; mkdir -m 555 cache; unprivileged " MATCH, 0, "",
     IS_RIGHT "; test ! -e cache/riffle"},
    {"read-only-and-warm", WARM "chmod -R a-w cache; unprivileged " MATCH "--trace trace.json", 0, "",
     IS_RIGHT "; has_traced '\"cached\"'"},
    /* Both have missed the cache before either fills it. */
    {"shared-while-cold", "use_cold_cache; hold clBuildProgram 1 " MATCH "; " SEARCH "3>&- >second.tsv && release", 0,
     "", "cmp second.tsv right.tsv; " IS_MENDED},
    {"shared-with-the-drivers-cold-too",
     "export XDG_CACHE_HOME=$PWD/cache; " SEARCH ">second.tsv & " MATCH "&& wait $!", 0, "",
     "cmp second.tsv right.tsv; " IS_RIGHT},
    {"drivers-read-only",
     "needs_pocl; mkdir -m 555 cache; OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd XDG_CACHE_HOME=$PWD/cache "
     "unprivileged " MATCH,
     1, "cache: Permission denied; set XDG_CACHE_HOME"},
    {"drivers-read-only-beside-another-driver",
     "use_cold_cache; mkdir -m 555 cache; unprivileged " MATCH "--device vanished", 2,
     "cache: Permission denied; set XDG_CACHE_HOME"},
    {"drivers-damaged",
     "needs_pocl; export XDG_CACHE_HOME=$PWD/cache; " SEARCH
     "--device cpu &>/dev/null; find cache -type f -exec truncate -s 100 {} +; "
     "ulimit -c 0; " MATCH "--device cpu || is_earlier out.tsv",
     0, "", IS_RIGHT " || grep 'delete .*/cache/pocl' errors"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("cache", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
