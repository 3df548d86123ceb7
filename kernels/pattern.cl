/* Writes and checks the benchmarks' test pattern, as pattern.c does on the host: a work-item for each eight bytes. */

static ulong word_at(ulong seed, ulong index) {
  return (seed + index) * 0x9e3779b97f4a7c15UL;
}

kernel void write_pattern(global ulong *words, ulong bytes, ulong seed) {
  ulong index = get_global_id(0), word = word_at(seed, index);
  if (index < bytes / 8) {
    words[index] = word;
    return;
  }
  for (ulong at = 8 * index; at < bytes; at++, word >>= 8)
    ((global uchar *)words)[at] = (uchar)word;
}

kernel void check_pattern(global const ulong *words, ulong bytes, ulong seed, global uint *wrong) {
  ulong index = get_global_id(0), word = word_at(seed, index);
  if (index < bytes / 8) {
    if (words[index] != word)
      *wrong = 1;
    return;
  }
  for (ulong at = 8 * index; at < bytes; at++, word >>= 8) {
    if (((global const uchar *)words)[at] != (uchar)word)
      *wrong = 1;
  }
}
