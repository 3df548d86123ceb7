/* Reaching a record's bytes. A record is aligned as its width is. */

/* An index past the scan's end gives its last record again. */
INLINE uint place_of(const Scan *scan, uint record) {
  record = min(record, scan->record_count - 1);
#if BULK
  /* A sample takes a record at random from each stretch, so that no order of the gallery is likely to mislead it. */
  uint mixed = (record + 1) * 0x9e3779b1U;
  mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
  return record << scan->sample_shift | mixed >> 1 >> (31 - scan->sample_shift);
#else
  return record;
#endif
}

#ifdef HAS_SUBSET
INLINE bool is_in_subset(const Scan *scan, uint record) {
  uint place = place_of(scan, record);
  return scan->subset[place / 32] >> place % 32 & 1;
}
#endif

INLINE global const uchar *record_at(const Scan *scan, uint record) {
  return scan->records + (ulong)place_of(scan, record) * RECORD_BYTES;
}

/* Four bytes of a record, with zeros past its end. */
INLINE uint load_word(global const uchar *record, uint word) {
#if RECORD_BYTES % 4 == 0
  return word < RECORD_BYTES / 4 ? ((global const uint *)record)[word] : 0;
#else
  uint value = 0;
  UNROLL for (uint i = 0; i < 4; i++) {
    if (4 * word + i < RECORD_BYTES)
      value |= (uint)record[4 * word + i] << (8 * i);
  }
  return value;
#endif
}

INLINE uint2 load_pair(global const uchar *record, uint pair) {
#if RECORD_BYTES % 8 == 0
  return RECORD_BYTES % 32 == 0 || pair < RECORD_BYTES / 8 ? ((global const uint2 *)record)[pair] : (uint2)0;
#else
  return (uint2)(load_word(record, 2 * pair), load_word(record, 2 * pair + 1));
#endif
}
