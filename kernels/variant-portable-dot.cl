/* The portable scan of bytes, with cl_khr_integer_dot_product. A work-item takes one record past TILE probes at a time,
 * and finds their exact inner products from the probes' narrow copies. */

#define PAIRS ((RECORD_BYTES + 7) / 8) /* of words */

#define dot_uu(a, b) (int)dot_4x8packed_uu_uint(a, b)
#define dot_us(a, b) dot_4x8packed_us_int(a, b)
#define dot_su(a, b) dot_4x8packed_su_int(a, b)
#define dot_ss(a, b) dot_4x8packed_ss_int(a, b)

INLINE int product_of_pairs(uint2 record, uint2 probe) {
  return JOIN(dot_, JOIN(RECORD_SIGN, PROBE_SIGN))(record.x, probe.x) +
         JOIN(dot_, JOIN(RECORD_SIGN, PROBE_SIGN))(record.y, probe.y);
}

INLINE int squares_of_pair(uint2 record) {
  return JOIN(dot_, JOIN(RECORD_SIGN, RECORD_SIGN))(record.x, record.x) +
         JOIN(dot_, JOIN(RECORD_SIGN, RECORD_SIGN))(record.y, record.y);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint record = scan.first_record + get_local_id(0);
  if (record >= scan.record_count)
    return;
  global const uchar *bytes = record_at(&scan, record);
  int weight = 0;
  for (uint pair = 0; pair < PAIRS; pair++)
    weight += squares_of_pair(load_pair(bytes, pair));

  for (uint first = 0; first < scan.probe_count; first += TILE) {
    uint probes[TILE];
    int products[TILE];
    EACH_PROBE {
      probes[t] = min(first + t, scan.probe_count - 1);
      products[t] = 0;
    }
    _Pragma("unroll 2") for (uint pair = 0; pair < PAIRS; pair++) {
      uint2 words = load_pair(bytes, pair);
      EACH_PROBE {
        global const uint2 *probe = (global const uint2 *)(scan.probes + probes[t] * PROBE_BYTES + NARROW_OFFSET);
        products[t] += product_of_pairs(words, probe[pair]);
      }
    }
    EACH_PROBE emit(&scan, key_of_count(products[t], weight, scan.probe_limits[probes[t]]), record, first + t);
  }
}
