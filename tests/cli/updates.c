/* The files of --update-rows and --update-records. */
#include "shell-case.h"

#define NUMPY(code) "/usr/bin/python3 -c \"import numpy as np; rows = np.arange(20) * 6 + 7; " code "\"; "
#define UPDATE SEARCH "--threshold 0 --update-records probes.npy --update-rows "
#define FOUND_ROWS "tail -n +2 found | cut -f 3 | cmp - <(seq 7 6 121)"
#define ROWS_FROM(code, file) NUMPY(code) UPDATE file " >found", 0, "", FOUND_ROWS

#define BIRDS                                                                                                          \
  "printf '%s\\n' name,hash wren,a00000000000000f rook,b0000000000000f0 kite,c000000000000f00 >birds.csv; "            \
  "printf '%s\\n' name,hash lark,d00000000000f000 swan,a00000000000000e tern,c000000000000f01 >new.csv; "              \
  "printf '%s\\n' 1 0 1 >rows; "
#define NEAREST(gallery, records)                                                                                      \
  "riffle match " gallery " --self -k 1 --update-rows rows --update-records " records " | cut -f 5,6 >found"
#define FOUND_IDS(ids) "test \"$(tr '\\t\\n' ': ' <found)\" = 'probe_id:record_id " ids " '"

#define VECTORS(gallery_type, update_type, values)                                                                     \
  NUMPY("np.save('g.npy', np.ones((3, 2), '" gallery_type "')); np.save('u.npy', np.array([[" values                   \
        "]], '" update_type "'))")                                                                                     \
  "echo 2 >rows; riffle match g.npy u.npy --metric l2 -k 1 --update-rows rows --update-records u.npy >found"
#define FOUND_ITSELF "test \"$(tail -n 1 found)\" = $'0\\t1\\t2\\t0'"

#define UPDATE_ALL                                                                                                     \
  "seq 9999 -1 0 >rows; " SEARCH "--threshold 256 --host-memory 200K --update-rows rows --update-records other.npy "

static const ShellCase shell_cases[] = {
    {"rows-by-savetxt", ROWS_FROM("np.savetxt('rows.txt', rows, header='row')", "rows.txt")},
    {"rows-by-savetxt-packed", ROWS_FROM("np.savetxt('rows.gz', rows, '%.1f')", "rows.gz")},
    {"rows-by-save", ROWS_FROM("np.save('rows.npy', rows)", "rows.npy")},
    {"rows-in-a-column", ROWS_FROM("np.save('rows.npy', rows.astype('>u2')[:, None])", "<(cat rows.npy)")},
    {"row-with-a-fraction", "(seq 19; echo 2.5) >rows; " UPDATE "rows", 2, "line 20: '2.5' is not a row number"},
    {"two-rows-on-a-line", "echo 1 2 >rows; " UPDATE "rows", 2, "'1 2' is not a row number"},
    {"row-that-is-no-number", "(echo nan; seq 19) >rows; " UPDATE "rows", 2, "names 19 rows"},
    {"too-many-rows", "seq 9000 >rows; " UPDATE "rows", 2, "names 9,000 rows"},
    {"negative-row", NUMPY("np.save('rows.npy', -rows.astype('i1'))") UPDATE "rows.npy", 2, "names row -7"},
    {"mask-for-rows", NUMPY("np.save('rows.npy', rows > 0)") UPDATE "rows.npy", 2, "not a list of row numbers"},

    {"new-ids", BIRDS NEAREST("birds.csv", "new.csv"), 0, "", FOUND_IDS("swan:kite tern:kite kite:tern")},
    {"new-ids-over-labels", BIRDS "seq 3 >ids; " NEAREST("birds.csv --record-ids ids", "new.csv"), 0, "",
     FOUND_IDS("swan:3 tern:3 3:tern")},
    {"new-ids-alone", BIRDS "tail -n +2 birds.csv | cut -d , -f 2 >g.hex; " NEAREST("g.hex", "new.csv"), 0, "",
     FOUND_IDS("swan: tern: :tern")},
    {"no-new-ids", BIRDS "tail -n +2 new.csv | cut -d , -f 2 >new.hex; " NEAREST("birds.csv", "new.hex"), 0, "",
     FOUND_IDS("wren:kite rook:kite kite:rook")},

    {"whole-floats-as-bytes", VECTORS("i1", "f4", "-128, 127"), 0, "", FOUND_ITSELF},
    {"floats-as-halves", VECTORS("f2", "f4", "-65504, 3 * 2**-24"), 0, "", FOUND_ITSELF},
    {"bytes-as-floats", VECTORS("f4", "u1", "0, 255"), 0, "", FOUND_ITSELF},
    {"fraction-as-a-byte", VECTORS("u1", "f4", "3, 4.5"), 2, "holds 4.5, which uint8 cannot hold exactly"},
    {"double-as-a-float", VECTORS("f4", "f8", "0.1, 2"), 2, "holds 0.1, which float32 cannot hold exactly"},
    {"text-as-doubles",
     NUMPY(
         "np.save('g.npy', np.ones((3, 2))); np.save('p.npy', np.array([[0.1, 0.7]]))") "echo 2 >rows; echo 0.1,0.7 "
                                                                                        ">u.csv; "
                                                                                        "riffle match g.npy p.npy -k 1 "
                                                                                        "--update-rows rows "
                                                                                        "--update-records u.csv >found",
     0, "", FOUND_ITSELF},
    {"negative-as-unsigned", VECTORS("u1", "i1", "3, -1"), 2, "holds -1, which"},
    {"long-float-as-a-half", VECTORS("f2", "f4", "2049, 0"), 2, "holds 2049, which"},

    {"beyond-the-budget", UPDATE_ALL "--stats stats.json | cut -f 1,3,4 | sort >found", 0, "",
     "riffle match other.npy probes.npy --metric hamming --threshold 256 | "
     "awk -v OFS='\\t' '{ print $1, (NR > 1 ? 9999 - $3 : $3), $4 }' | sort | cmp - found; "
     "(($(sed -n 's/.*host_bytes_peak\": \\([0-9]*\\).*/\\1/p' stats.json) <= 200 * 1024))"},
    {"beyond-the-budget-with-no-disk", "export TMPDIR=$PWD/none; " UPDATE_ALL, 1, "the updates outgrew"},
};

int main(int argc, char **argv) {
  shell_cases_init(&argc, &argv);
  shell_cases_add("updates", shell_cases, G_N_ELEMENTS(shell_cases));
  return harness_run();
}
