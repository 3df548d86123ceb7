/* Applies packed updates: a work-group for each piece. */

typedef struct {
  ulong to;
  uint from, length;
} Piece;

kernel void scatter(global uchar *target, global const uchar *pack) {
  Piece piece = ((global const Piece *)pack)[get_group_id(0)];
  for (uint i = get_local_id(0); i < piece.length; i += get_local_size(0))
    target[piece.to + i] = pack[piece.from + i];
}
