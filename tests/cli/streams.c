/* Standard streams, descriptors and replaced files: no output harms an input, another output or an earlier file. */
#include "shell-case.h"

#define SAVE_GALLERY "cp gallery.npy saved; "
#define GALLERY_IS_WHOLE "cmp gallery.npy saved"
#define FROM_INPUT "riffle match - probes.npy --metric hamming "
#define GIVE_AWAY "chown 701:702 out.tsv 2>/dev/null || skip 'files cannot be given away'; "
#define XATTR "/usr/bin/python3 -c 'import os, struct; "
/* The owner may write; user 705 may read; the group and others may do nothing. */
#define ACL "struct.pack(\"<I\" + \"HHi\" * 5, 2, 1, 6, -1, 2, 4, 705, 4, 0, -1, 16, 4, -1, 32, 0, -1)"

static const ShellCase shell_cases[] = {
    {"output-over-standard-input", SAVE_GALLERY FROM_INPUT "--stats gallery.npy <gallery.npy", 2, "standard input",
     GALLERY_IS_WHOLE},
    {"output-over-ids-on-standard-input", "seq 20 >ids; " MATCH "--probe-ids /dev/stdin --trace ids <ids", 2,
     "would overwrite", "seq 20 | cmp - ids"},
    {"output-over-a-loops-list", "echo 1 >list; while read -r k; do " MATCH "-k $k --stats list; done <list", 2,
     "standard input", "test $(<list) = 1"},
    {"trace-over-standard-input", "riffle trace -o trace.json cat <trace.json", 125, "standard input",
     "is_earlier trace.json"},
    {"results-appended-to-an-input", SAVE_GALLERY SEARCH ">>gallery.npy", 2, "the input gallery.npy", GALLERY_IS_WHOLE},
    {"info-appended-to-its-input", SAVE_GALLERY "riffle info gallery.npy >>gallery.npy", 2, "the input gallery.npy",
     GALLERY_IS_WHOLE},
    {"diagnosis-appended-to-its-input", "riffle diagnose trace.json >>trace.json", 2, "the input trace.json",
     "is_earlier trace.json"},

    {"stats-after-results", SEARCH "--stats - >both", 2, "both be written to standard output", "! test -s both"},
    {"trace-in-the-results-pipe", "set -o pipefail; " SEARCH "--trace /dev/stdout | cat", 2, "two outputs"},
    {"scores-in-the-redirected-file", SEARCH "--scores s.npy >s.npy", 2, "two outputs"},
    {"stats-alone-on-standard-output", MATCH "--stats - >stats.json", 0, "", IS_RIGHT "; is_json stats.json"},
    {"truth-alone-on-standard-output",
     "riffle generate g.npy --records 9 --probes p.npy --probe-count 4 --truth - >truth.tsv", 0, "",
     "test $(wc -l <truth.tsv) = 5"},
    {"array-on-standard-output", "riffle generate - --records 9 1<>out.tsv", 2, "name a file"},
    {"descriptor-that-appends", SEARCH "-o /dev/fd/5 5>>trace.json", 0, "",
     "(echo earlier; cat right.tsv) | cmp - trace.json"},

    {"one-pipe-as-two-inputs", "cat probes.npy | riffle match - /dev/stdin --metric hamming", 2, "read only once"},
    {"standard-input-twice", "gzip probes.npy; riffle info - - <probes.npy.gz", 2, "read only once"},
    {"standard-input-partly-read",
     "(echo title; cat gallery.npy) >titled; { read -r; " FROM_INPUT "-o out.tsv; } <titled", 0, "", IS_RIGHT},
    {"gzip-on-standard-input-partly-read",
     "(echo title; gzip <gallery.npy) >titled; { read -r; " FROM_INPUT "-o out.tsv; } <titled", 0, "", IS_RIGHT},

    {"owner-is-kept", GIVE_AWAY "chmod 604 out.tsv; " MATCH, 0, "",
     IS_RIGHT "; test $(stat -c %a:%u:%g out.tsv) = 604:701:702"},
    {"owner-is-kept-by-one-who-cannot-give-it",
     GIVE_AWAY "chmod 662 out.tsv; seq 9999 >>out.tsv; setpriv --bounding-set=-chown true || skip 'root keeps its "
               "powers'; setpriv --bounding-set=-chown " MATCH,
     0, "", IS_RIGHT "; test $(stat -c %a:%u:%g out.tsv) = 662:701:702"},
    {"acl-is-kept",
     XATTR "os.setxattr(\"out.tsv\", \"system.posix_acl_access\", " ACL ")' 2>/dev/null || skip 'no ACLs'; " MATCH, 0,
     "", IS_RIGHT "; " XATTR "assert os.getxattr(\"out.tsv\", \"system.posix_acl_access\") == " ACL "'"},
    {"attributes-are-kept",
     XATTR "os.setxattr(\"out.tsv\", \"user.tag\", b\"red\")' 2>/dev/null || skip 'no attributes'; " MATCH, 0, "",
     IS_RIGHT "; " XATTR "assert os.getxattr(\"out.tsv\", \"user.tag\") == b\"red\"'"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("streams", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
