#!/bin/bash
# Standard streams, descriptors and replaced files: no output harms an input, another output or an earlier file.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

from_input=(riffle match - probes.npy --metric hamming)

gallery_is_whole() {
  cmp gallery.npy "$scratch/start/gallery.npy"
}

into_a_pipe() {
  "$@" | cat
}

give_away() {
  chown 701:702 out.tsv 2>/dev/null || skip 'files cannot be given away'
}

# keeps_attribute NAME HEX
keeps_attribute() {
  /usr/bin/python3 -c 'import os, sys; os.setxattr("out.tsv", sys.argv[1], bytes.fromhex(sys.argv[2]))' "$1" "$2" ||
    skip "$1 cannot be set here"
  succeeds '' "${match[@]}"
  is_right
  assert_equal "$(/usr/bin/python3 -c 'import os, sys; print(os.getxattr("out.tsv", sys.argv[1]).hex())' "$1")" "${2// /}"
}

# shellcheck disable=SC2094 # One file as both input and output is the mistake under test.
{
  test_output_over_standard_input() {
    fails 2 'standard input' "${from_input[@]}" --stats gallery.npy <gallery.npy
    gallery_is_whole
  }

  test_output_over_ids_on_standard_input() {
    seq 20 >ids
    fails 2 'would overwrite' "${match[@]}" --probe-ids /dev/stdin --trace ids <ids
    seq 20 | cmp - ids
  }

  test_output_over_a_loops_list() {
    local k
    echo 1 >list
    {
      read -r k
      fails 2 'standard input' "${match[@]}" -k "$k" --stats list
    } <list
    assert_equal "$(<list)" 1
  }

  test_trace_over_standard_input() {
    fails 125 'standard input' riffle trace -o trace.json cat <trace.json
    is_earlier trace.json
  }

  test_results_appended_to_an_input() {
    fails 2 'the input gallery.npy' "${search[@]}" >>gallery.npy
    gallery_is_whole
  }

  test_info_appended_to_its_input() {
    fails 2 'the input gallery.npy' riffle info gallery.npy >>gallery.npy
    gallery_is_whole
  }

  test_diagnosis_appended_to_its_input() {
    fails 2 'the input trace.json' riffle diagnose trace.json >>trace.json
    is_earlier trace.json
  }

  test_scores_in_the_redirected_file() {
    fails 2 'two outputs' "${search[@]}" --scores s.npy >s.npy
  }
}

test_stats_after_results() {
  fails 2 'both be written to standard output' "${search[@]}" --stats - >both
  test ! -s both
}

test_trace_in_the_results_pipe() {
  fails 2 'two outputs' into_a_pipe "${search[@]}" --trace /dev/stdout
}

test_stats_alone_on_standard_output() {
  succeeds '' "${match[@]}" --stats - >stats.json
  is_right
  is_json stats.json
}

test_truth_alone_on_standard_output() {
  succeeds '' riffle generate g.npy --records 9 --probes p.npy --probe-count 4 --truth - >truth.tsv
  assert_equal "$(wc -l <truth.tsv)" 5
}

test_array_on_standard_output() {
  fails 2 'name a file' riffle generate - --records 9 1<>out.tsv
}

test_descriptor_that_appends() {
  succeeds '' "${search[@]}" -o /dev/fd/5 5>>trace.json
  echo earlier | cat - right.tsv | cmp - trace.json
}

test_one_pipe_as_two_inputs() {
  fails 2 'read only once' riffle match - /dev/stdin --metric hamming < <(cat probes.npy)
}

test_standard_input_twice() {
  gzip probes.npy
  fails 2 'read only once' riffle info - - <probes.npy.gz
}

# Searches what follows the first line of the file `titled`.
search_after_the_title() {
  {
    read -r
    succeeds '' "${from_input[@]}" -o out.tsv
  } <titled
  is_right
}

test_standard_input_partly_read() {
  echo title | cat - gallery.npy >titled
  search_after_the_title
}

test_gzip_on_standard_input_partly_read() {
  echo title >titled
  gzip <gallery.npy >>titled
  search_after_the_title
}

test_owner_is_kept() {
  give_away
  chmod 604 out.tsv
  succeeds '' "${match[@]}"
  is_right
  assert_equal "$(stat -c %a:%u:%g out.tsv)" 604:701:702
}

test_owner_is_kept_by_one_who_cannot_give_it() {
  give_away
  chmod 662 out.tsv
  seq 9999 >>out.tsv
  setpriv --bounding-set=-chown true || skip 'root keeps its powers'
  succeeds '' setpriv --bounding-set=-chown "${match[@]}"
  is_right
  assert_equal "$(stat -c %a:%u:%g out.tsv)" 662:701:702
}

# After its version, an ACL has a tag, permissions and an id for each entry.
test_acl_is_kept() {
  local owner_writes='0100 0600 ffffffff' user_705_reads='0200 0400 c1020000'
  local group='0400 0000 ffffffff' mask='1000 0400 ffffffff' others='2000 0000 ffffffff'
  keeps_attribute system.posix_acl_access "02000000 $owner_writes $user_705_reads $group $mask $others"
}

test_attributes_are_kept() {
  keeps_attribute user.tag 726564
}

run_tests
